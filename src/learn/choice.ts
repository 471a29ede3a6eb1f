import { tokensOf } from "../core/budget.js";
import type { Result } from "../core/result.js";
import { type Estimate, holm, mcNemar, pairedDifference, sum } from "../measure/statistics.js";
import type { Change } from "../tasks/changes.js";
import type { Method } from "./options.js";

/** The chance of adopting a memory that does nothing is below this, however many are tried. */
const SIGNIFICANCE = 0.05;

/** First trials on the held-out tasks. */
export interface HeldOutScore {
  passes: number;
  /** The mean for a task. */
  tokens: number;
}

export interface Candidate extends HeldOutScore {
  name: Method | "union";
  /** The tasks that passed only with it, and only with the memory in use. */
  wins: number;
  losses: number;
  /** Its share of passes less that of the memory in use. */
  gain: Estimate;
  /** McNemar's, with Holm's correction for the number of candidates. */
  p: number;
  /** The held-out tasks that went otherwise than with the memory in use. A stored report may have none. */
  changes?: Change[];
}

type Results = readonly Pick<Result<unknown>, "status" | "usage">[];

export const passesIn = (results: Results): boolean[] =>
  results.map(({ status }) => status === "passed");

export function scoreOf(results: Results): HeldOutScore {
  const tokens = sum(results.map(({ usage }) => tokensOf(usage))) / results.length;
  return { passes: sum(passesIn(results).map(Number)), tokens: Math.round(tokens) };
}

export function compare(
  baseline: Results,
  tried: ReadonlyMap<Candidate["name"], Results>,
): Candidate[] {
  const without = passesIn(baseline);
  const candidates = Array.from(tried, ([name, results]) => {
    const passed = passesIn(results);
    const wins = passed.filter((pass, at) => pass && !without[at]).length;
    const losses = passed.filter((pass, at) => !pass && without[at]).length;
    return { name, ...scoreOf(results), wins, losses, gain: pairedDifference(passed, without) };
  });
  const ps = holm(candidates.map(({ wins, losses }) => mcNemar(wins, losses)));
  return candidates.map((candidate, at) => ({ ...candidate, p: ps[at] as number }));
}

/** Of those whose gain is no chance, the one with the most passes, and then the fewest tokens. */
export function choose(candidates: readonly Candidate[]): Candidate | undefined {
  return candidates
    .filter(({ wins, losses, p }) => wins > losses && p < SIGNIFICANCE)
    .sort((a, b) => b.passes - a.passes || a.tokens - b.tokens)[0];
}
