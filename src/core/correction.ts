import type { Trial } from "./trial.js";

/** Set if a person answered the last of these trials with the right output, which is then the next trial. */
export function correctionAfter(
  trials: readonly Trial<unknown>[] = [],
): { output: unknown } | undefined {
  const verdict = trials.at(-1)?.verdict;
  const details = verdict?.status === "failed" && verdict.basis === "human" && verdict.details;
  return details && "correction" in details ? { output: details.correction } : undefined;
}
