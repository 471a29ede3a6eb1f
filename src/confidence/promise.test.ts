// A simulation: made-up streams, whose true errors are known, through the product's own statistics.
import { expect, test } from "vitest";
import { seeded } from "../../benchmarks/support.js";
import { findingsOf } from "./audit.js";
import { fit } from "./fit.js";
import { KEPT, standingOf } from "./standing.js";
import { LEVEL, thresholdFor } from "./threshold.js";

const [TASKS, ROUND] = [2000, 100];

/** Each gives the chance of an error, from a signal between 0 and 1 and how far the stream has come. */
const KINDS = {
  telling: (signal, _, bound) => 10 * bound * (1 - signal) ** 4,
  weak: (signal, _, bound) => bound * (2.5 - 2 * signal),
  "useless, and a little too often wrong": (_, __, bound) => 1.2 * bound,
  "useless, and seldom wrong": (_, __, bound) => 0.3 * bound,
  "harder inputs from midway": (signal, _, bound) => 10 * bound * (1 - signal) ** 4,
  "more errors from midway": (signal, time, bound) =>
    bound * (8 * (1 - signal) ** 4 + (time > 0.6 ? 1.5 : 0)),
  "errors that creep up": (signal, time, bound) =>
    bound * (8 * (1 - signal) ** 4 + 1.5 * time ** 2),
};

function simulate(errorOf, maxError, seed) {
  const random = seeded(seed);
  const all = [];
  let [passes, expectedErrors] = [0, 0];
  for (let start = 0; start < TASKS; start += ROUND) {
    const isHarder = errorOf === KINDS["harder inputs from midway"] && start >= TASKS / 2;
    const reviewed = all.filter(({ ruling }) => ruling);
    const standing = standingOf({ reviewed, recent: all.slice(-KEPT.tasks) }, maxError);
    for (let number = start + 1; number <= start + ROUND; number++) {
      const signals = {
        signal: random() ** (isHarder ? 2.5 : 1),
        noise: random(),
        more: random() < 0.5 ? 1 : -1,
      };
      const candidate = { from: "actor", key: "", signals };
      const chance = errorOf(signals.signal, number / TASKS, maxError);
      const isSure = standing.confidenceOf(candidate) >= (standing.threshold ?? 2);
      const route = !isSure ? "low" : random() < standing.auditShare ? "audit" : "passed";
      const ruling = route === "passed" ? undefined : { isRight: random() >= chance };
      all.push({
        number,
        candidates: [candidate],
        route,
        maxError,
        ruling,
        auditShare: standing.auditShare,
      });
      if (!ruling) [passes, expectedErrors] = [passes + 1, expectedErrors + chance];
    }
  }
  return { all, passed: passes / TASKS, ofBound: expectedErrors / (maxError * passes || 1) };
}

test("over 200 streams, the promise is broken no more often than its level allows", () => {
  const rows = Object.entries(KINDS).map(([kind, errorOf], at) => {
    const length = kind.includes("errors") ? 10 : 36;
    const streams = Array.from({ length }, (_, seed) =>
      simulate(errorOf, seed % 2 ? 0.05 : 0.1, 7919 * (1 + seed) + at),
    );
    const mean = (name) =>
      Number((streams.reduce((sum, each) => sum + each[name], 0) / length).toFixed(2));
    const broken = streams.filter(({ ofBound }) => ofBound > 1).length;
    return { kind, length, broken, passed: mean("passed"), ofBound: mean("ofBound") };
  });
  console.table(rows);
  expect(rows.reduce((sum, { broken }) => sum + broken, 0)).toBeLessThanOrEqual((1 - LEVEL) * 200);
  // Errors that grow with no sign are seen only by audits, and so late. The excess stays small.
  for (const { ofBound } of rows) expect(ofBound).toBeLessThan(1.25);
  // To pass nothing would keep the promise too.
  const passedOf = (name) => rows.find(({ kind }) => kind === name).passed;
  expect(passedOf("telling")).toBeGreaterThan(0.4);
  expect(passedOf("useless, and seldom wrong")).toBeGreaterThan(0.6);
});

test("no bound can foresee a sudden collapse, but the audits soon end its passes", () => {
  const collapsing = (signal, time, bound) =>
    time <= 0.5 ? KINDS.telling(signal, time, bound) : 0.5;
  const rounds = Array.from({ length: 20 }, (_, seed) => {
    const { all } = simulate(collapsing, 0.05, 104_729 * (1 + seed));
    return Math.ceil((all.findLast(({ route }) => route === "passed").number - TASKS / 2) / ROUND);
  });
  expect(rounds.toSorted((a, b) => a - b)[10]).toBeLessThanOrEqual(2);
  expect(Math.max(...rounds)).toBeLessThanOrEqual(6);
});

const rights = (count, confidence = 0.9) =>
  Array.from({ length: count }, () => ({ confidence, leftOut: confidence, isRight: true }));

test.each([0.01, 0.05, 0.1, 0.5])(
  "at %s, the reviews that are said to be needed are just enough",
  (bound) => {
    const { threshold, needed } = thresholdFor([], [], bound);
    expect(threshold).toBeNull();
    // No valid test can do with fewer.
    expect((1 - bound) ** needed).toBeLessThanOrEqual(1 - LEVEL);
    expect(thresholdFor(rights(needed - 1), [], bound)).toEqual({ threshold: null, needed: 1 });
    expect(thresholdFor(rights(needed), [], bound)).toEqual({ threshold: 0.9, needed: 0 });
  },
);

test("reviews count by how many of today's tasks are like them", () => {
  const doubtful = rights(300, 0.8).map((each, at) => ({ ...each, isRight: at % 12 > 0 }));
  const reviews = [...rights(1000, 0.99), ...doubtful];
  const tasks = (sure) => Array.from({ length: 500 }, (_, at) => (at < sure ? 0.99 : 0.8));
  expect(thresholdFor(reviews, tasks(400), 0.05).threshold).toBe(0.8);
  expect(thresholdFor(reviews, tasks(100), 0.05).threshold).toBe(0.99);
});

test("the fit finds a signal's worth, and a left-out case's chance is near that of a true refit", () => {
  const random = seeded(3);
  const cases = Array.from({ length: 600 }, () => {
    const signals = { real: 2 * random() - 1, noise: random() };
    return { signals, isRight: random() < 1 / (1 + Math.exp(-1 - 3 * signals.real)) };
  });
  const whole = fit(cases);
  expect(whole.chanceOf({ real: 0.5, noise: 0.5 })).toBeCloseTo(0.924, 1);
  for (const at of [0, 1, 2, cases.findIndex(({ isRight }) => !isRight)])
    expect(whole.leftOut(cases[at])).toBeCloseTo(
      fit(cases.toSpliced(at, 1)).chanceOf(cases[at].signals),
      3,
    );
  expect(fit([]).chanceOf({ real: 1 })).toBe(0.5);
});

test("audits raise the alarm for a run of errors, and not for those that are allowed", () => {
  const after = (marks) =>
    findingsOf(
      Array.from(marks, (mark, at) => ({
        number: at + 1,
        isRight: mark === ".",
        auditShare: 0.1,
        maxError: 0.05,
      })),
    );
  expect(after(`${".".repeat(19)}x`.repeat(20)).change).toBe(0);
  expect(after(`x${".".repeat(30)}x.x..xx...`).change).toBe(32);
  const calm = ".".repeat(300);
  expect(["", calm].map((marks) => after(marks).auditShare)).toEqual([0.25, 0.03]);
  expect(after(`${calm}xx`).auditShare).toBeGreaterThan(0.1);
});
