import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { exampleBook, openStore, program, ReflexionError } from "../index.js";
import { scriptedModel } from "../testing/index.js";

/** Its output is what the task says. */
const echo = (options) =>
  program({ name: "echo", actor: ({ task }) => task, critic: () => true, ...options });
const isRight = async (output, answer, how) =>
  (
    await echo().evaluate([{ task: { v: output }, answer: { v: answer } }], {
      compare: how && { v: how },
    })
  ).right === 1;

test("it counts whole answers and fields, and names the confusions and the worst rows", async () => {
  const report = await echo().evaluate([
    { id: "right", task: { team: "A", note: null }, answer: { team: "a" } },
    {
      id: "one",
      task: { team: "a", at: { city: "Rome" } },
      answer: { team: "b", at: { city: "Rome" } },
    },
    { id: "two", task: { team: "a", note: "x" }, answer: { team: "b" } },
  ]);
  expect(report).toMatchObject({
    right: 1,
    total: 3,
    wrongPasses: 2,
    filled: { right: 2, total: 4 },
    fields: {
      team: { right: 1, total: 3 },
      "at.city": { right: 3, filled: { right: 1, total: 1 } },
      note: { right: 2, filled: { total: 0 } },
    },
    confusions: [{ field: "team", answer: "b", output: "a", count: 2 }, { field: "note" }],
    worst: ["two", "one"],
  });
  expect([report.share.low, report.share.high]).toEqual([
    expect.closeTo(0.061, 2),
    expect.closeTo(0.792, 2),
  ]);
});

test.each([
  ["March 1st, 2026", "2026-03-01", "date", true],
  ["2026-03-01T23:00:00", "1 Mar 2026", "date", true],
  ["2026-04-03", "03/04/2026", "date:dmy", true],
  ["2026-04-03", "03/04/2026", "date:mdy", false],
  ["March 2026", "2026-03-01", "date", false],
  ["$1,234.50", "1234.5", "number", true],
  ["1.234,50 €", 1234.5, "number", true],
  ["(12)", -12, "number", true],
  [12.51, 12.5, "number:0.01", true],
  [12.52, 12.5, "number:0.01", false],
  [101, 100, "number:1%", true],
  ["12 or 13", 12, "number", false],
  [["b", "A"], "a; b", "set", true],
  [["a"], ["a", "b"], "set", false],
  [["b", "a"], ["a", "b"], undefined, false],
  ["card", "ｃａｒｄ", undefined, true],
  ["x2", "x²", undefined, false],
  ["x", "y", "ignore", true],
  ["abc", "a", (output, answer) => output.startsWith(answer), true],
  ["abc", "a", async () => false, false],
])("%j against %j as %s is %s", async (output, answer, how, right) => {
  expect(await isRight(output, answer, how)).toBe(right);
});

test.each([
  [[{ task: "a", answer: { on: "03/04/2026" } }], { compare: { on: "date" } }, /on=date:dmy/],
  [[{ task: "a", answer: { on: "x" } }], { compare: { no: "set" } }, /No answer has a field "no"/],
  [[{ task: "a", label: "b" }], { critic: undefined }, /no answer to score by.*label/],
  [[{ task: "a", answer: "b" }], { baseline: {} }, /is no report/],
])("a mistake is named before anything is spent: %j", async (rows, options, message) => {
  const model = scriptedModel(() => "a");
  await expect(program({ name: "p", model }).evaluate(rows, options)).rejects.toThrow(message);
  expect(model.calls).toEqual([]);
});

test("it fails below the minimum, or clearly below a baseline, whose rows it knows in any order", async () => {
  const rows = Array.from({ length: 20 }, (_, at) => ({ task: `${at}`, answer: `${at}` }));
  const baseline = JSON.parse(JSON.stringify(await echo().evaluate(rows)));
  const losing = (count, options) =>
    echo({ actor: ({ task }) => (Number(task) < count ? "x" : task) }).evaluate(
      rows.toReversed(),
      options,
    );
  expect(await losing(2, { baseline })).toMatchObject({
    passed: true,
    baseline: { worse: [19, 20] },
  });
  expect(await losing(5, { baseline })).toMatchObject({
    passed: false,
    baseline: { isBelow: true },
  });
  expect([(await losing(2, { min: 0.9 })).passed, (await losing(3, { min: 0.9 })).passed]).toEqual([
    true,
    false,
  ]);
});

test("it has the retries and the memory that ship, shows no answer, and teaches nothing", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  await exampleBook(store, { program: "sums" }).add("Add 2 and 2", "4");
  const model = scriptedModel(['"many"', "4711"]);
  const sums = program({
    name: "sums",
    output: z.number(),
    critic: () => true,
    model,
    store,
    strategy: "retry",
    lessons: { examples: 1 },
  });
  const before = await exampleBook(store).list();
  expect(await sums.evaluate([{ task: "Add 4700 and 11", answer: "4711" }])).toMatchObject({
    right: 1,
    usage: { calls: 2 },
  });
  expect(JSON.stringify(model.calls)).toContain("Add 2 and 2");
  expect(JSON.stringify(model.calls.map(({ messages }) => messages))).not.toContain("4711");
  expect(await exampleBook(store).list()).toEqual(before);
});

test("an outage or a spent budget gives no score", async () => {
  const rows = ["a", "b", "c"].map((task) => ({ task, answer: "a" }));
  const down = scriptedModel(() => {
    throw new ReflexionError("model", "Down.");
  });
  const score = (options) =>
    program({ name: "p", critic: () => true }).evaluate(rows, { concurrency: 1, ...options });
  await expect(score({ model: down })).rejects.toThrow(/Task 1: .*Down/);
  await expect(score({ model: scriptedModel(() => "a"), budget: { tokens: 1 } })).rejects.toThrow(
    /no score/,
  );
});
