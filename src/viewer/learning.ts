import { tokensOf } from "../core/budget.js";
import { isResumable } from "../core/result.js";
import { proportion, sum } from "../measure/statistics.js";
import type { RunSummary, Store } from "../store/store.js";
import { LEARNING_RUNS, type LearningCurve, type Point } from "./protocol.js";

const MOST_POINTS = 12;
const FEWEST_RUNS = 5;

function pointOf(runs: readonly RunSummary[], upTo: number): Point {
  const passes = runs.filter(({ status, trials }) => status === "passed" && trials === 1).length;
  const usages = runs.flatMap(({ usage }) => usage ?? []);
  return {
    upTo,
    at: runs.at(-1)?.startedAt ?? 0,
    firstTrialPasses: proportion(passes, runs.length),
    tokens: sum(usages.map(tokensOf)) / runs.length,
    usd: usages.some(({ usd }) => usd === null)
      ? null
      : sum(usages.map(({ usd }) => usd ?? 0)) / runs.length,
  };
}

/** For each scope, its finished runs in groups of even size, oldest first. Experiments do not count. */
export async function learningCurves(store: Store): Promise<LearningCurve[]> {
  const experiments = (await store.benches.list()).map(({ benchId }) => `${benchId}/`);
  const byScope = new Map<string, RunSummary[]>();
  for (const run of (await store.runs.list({ limit: LEARNING_RUNS })).reverse()) {
    const { scope, hasMemory, stopReason, trials, runId } = run;
    if (!hasMemory || !trials || !stopReason || isResumable(stopReason)) continue;
    if (experiments.some((start) => runId.startsWith(start))) continue;
    if (!byScope.get(scope)?.push(run)) byScope.set(scope, [run]);
  }
  return Array.from(byScope, ([scope, runs]) => {
    const count = Math.max(1, Math.min(MOST_POINTS, Math.floor(runs.length / FEWEST_RUNS)));
    const edge = (group: number): number => Math.round((group * runs.length) / count);
    const points = Array.from({ length: count }, (_, group) =>
      pointOf(runs.slice(edge(group), edge(group + 1)), edge(group + 1)),
    );
    const overruled = runs.filter(({ review = "accept" }) => review !== "accept").length;
    return { scope, runs: runs.length, overruled, points };
  });
}
