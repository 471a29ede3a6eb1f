// How much of a program's work needs a person or a model, and how often its passes are wrong.
import { standingIn } from "../confidence/standings.js";
import { LEVEL } from "../confidence/threshold.js";
import { percent, unearned } from "../confidence/wording.js";
import { checkFields } from "../core/rules.js";
import { type Owner, ownerKey, ownerOf } from "../core/scope.js";
import { plural } from "../core/text.js";
import { type Estimate, proportion, sum } from "../measure/statistics.js";
import type { AssessedRun } from "../store/assessment-store.js";
import type { Store } from "../store/store.js";
import { REVIEWING_RULES, type Reviewing, withReviewedStore } from "./list.js";

const MAX_PERIODS = 10;

export interface Period {
  /** When its first task began, in milliseconds since 1970. */
  from: number;
  tasks: number;
  /** The shares of the tasks that passed by themselves, and that called no model. */
  noPerson: number;
  noCall: number;
  /** Those that have been answered. */
  audits: number;
  /** Of the passes, by those audits. Null without any. */
  auditedError: Estimate | null;
  tokens: number;
  /** Null if a model's price is unknown. */
  usd: number | null;
}

/** Of one program's runs under `maxError`. The first four fields hold for its latest model and instruction. */
export interface ReviewReport extends Owner {
  maxError: number | null;
  /** The confidence at which an output passes. Null while the reviews support none. */
  threshold: number | null;
  reviews: number;
  /** The fewest further reviews that could support a threshold. */
  needed: number;
  /** The promise in words. */
  message: string;
  waiting: number;
  total: Period;
  /** Oldest first, each with the same number of tasks but the last. */
  periods: Period[];
}

/** An audit stands for as many passes as its chance of being drawn says. The interval is that of Kish's effective number. */
function auditedErrorOf(audits: readonly AssessedRun[]): Estimate | null {
  if (audits.length === 0) return null;
  const weights = audits.map(({ auditShare = 1 }) => 1 / auditShare);
  const wrong = sum(weights.filter((_, at) => !audits[at]?.ruling?.isRight)) / sum(weights);
  const count = sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2));
  return proportion(wrong * count, count);
}

function periodOf(runs: readonly AssessedRun[]): Period {
  const audits = runs.filter(({ route, ruling }) => route === "audit" && ruling);
  const called = runs.filter(({ calls }) => calls > 0);
  return {
    from: runs[0]?.at ?? 0,
    tasks: runs.length,
    noPerson: runs.filter(({ route }) => route === "passed").length / runs.length,
    noCall: 1 - called.length / runs.length,
    audits: audits.length,
    auditedError: auditedErrorOf(audits),
    tokens: sum(runs.map(({ tokens }) => tokens)),
    usd: called.some(({ usd }) => usd === undefined) ? null : sum(called.map(({ usd = 0 }) => usd)),
  };
}

/** Each has a round number of tasks: 50, 100, 200, 500 and so on. */
function periodsOf(runs: readonly AssessedRun[]): Period[] {
  let size = 50;
  while (size * MAX_PERIODS < runs.length) size *= `${size}`.startsWith("2") ? 2.5 : 2;
  return Array.from({ length: Math.ceil(runs.length / size) }, (_, at) =>
    periodOf(runs.slice(at * size, (at + 1) * size)),
  );
}

async function reportOf(store: Store, runs: readonly AssessedRun[]): Promise<ReviewReport> {
  const owner = ownerOf(runs[0] as AssessedRun);
  const { setUp, maxError } = runs.findLast((run) => run.setUp) ?? {};
  const standing =
    setUp && maxError ? await standingIn(store.assessments, setUp, maxError) : undefined;
  const { threshold = null, reviews = 0, needed = 0 } = standing ?? {};
  const message =
    !standing || !maxError
      ? "No output has passed the other critics yet."
      : threshold === null
        ? `Everything waits. ${unearned(standing, maxError)}`
        : `Outputs pass from a confidence of ${percent(threshold)}. By ${plural(reviews, "review")}, it is ${percent(LEVEL)} sure that at most ${percent(maxError)} of those are wrong.`;
  return {
    ...owner,
    ...{ maxError: maxError ?? null, threshold, reviews, needed, message },
    waiting: runs.filter(({ isOpen }) => isOpen).length,
    total: periodOf(runs),
    periods: periodsOf(runs),
  };
}

/** One report for each program that has runs under `maxError`. */
export async function reviewReport(options: Reviewing): Promise<ReviewReport[]> {
  checkFields(options, REVIEWING_RULES);
  const { scope, program } = options;
  return withReviewedStore(options, async (store) => {
    const byOwner = new Map<string, AssessedRun[]>();
    for (const run of await store.assessments.list({ scope, program })) {
      const key = JSON.stringify(ownerKey(run));
      if (!byOwner.get(key)?.push(run)) byOwner.set(key, [run]);
    }
    return Promise.all(Array.from(byOwner.values(), (runs) => reportOf(store, runs)));
  });
}
