import type { Trial } from "./trial.js";
import type { Verdict, Vote } from "./verdict.js";

export function votesIn(verdict: Verdict): Vote[] | undefined {
  return verdict.status === "unjudged" ? undefined : verdict.votes;
}

/** Its confidence was too low, and another answer was asked for. */
export function isDoubted(verdict: Verdict): boolean {
  return verdict.status === "failed" && verdict.basis === "confidence";
}

/** The output was doubted, or counted as a vote while none leads by enough. Nothing is known to be wrong with it. */
export function isUndecided(verdict: Verdict): boolean {
  return isDoubted(verdict) || (verdict.status === "failed" && verdict.votes !== undefined);
}

/** Undefined if no trial has voted. */
export function latestVotes(trials: readonly Trial<unknown>[]): Vote[] | undefined {
  return trials.map(({ verdict }) => votesIn(verdict)).findLast(Boolean);
}

/** How many more votes the first answer has than the second. */
export function leadIn([first, second]: readonly Vote[] = []): number {
  return (first?.count ?? 0) - (second?.count ?? 0);
}
