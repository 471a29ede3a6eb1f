import { circularDeepEqual } from "fast-equals";
import { defineCritic } from "../core/critic-traits.js";
import { isEqual } from "../core/equality.js";
import { usageError } from "../core/errors.js";
import type { Awaitable, Context, Critic, Submission } from "../core/roles.js";
import { asText, clip } from "../core/text.js";
import { isScore, toVerdict } from "../core/verdict.js";

/**
 * A critic of any task and any output. Factories return a generic `Critic` instead, or inside
 * `allOf` they would make the output of their neighbours `unknown`.
 */
export type AnyCritic = Critic<unknown, unknown>;

export function requireThreshold(threshold: number | undefined): void {
  if (threshold === undefined || isScore(threshold)) return;
  throw usageError(`A threshold is a number from 0 to 10, not ${threshold}.`);
}

export function alwaysPass<Task = unknown, Output = unknown>(): Critic<Task, Output> {
  return defineCritic(() => true, { identity: "alwaysPass" });
}

export function alwaysFail<Task = unknown, Output = unknown>(
  feedback: string = "This critic fails every output.",
): Critic<Task, Output> {
  return defineCritic(() => ({ passed: false, feedback }), { identity: "alwaysFail" });
}

/** Passes when `score`, from 0 to 10, reaches `threshold`; by default the run's, which is 8. */
export function scored<Task = unknown, Output = unknown>(
  score: (submission: Submission<Task, Output>, context: Context) => Awaitable<number>,
  threshold?: number,
): Critic<Task, Output> {
  requireThreshold(threshold);
  const critic: Critic<Task, Output> = async (submission, context) => {
    const value = await score(submission, context);
    const verdict = toVerdict(value, threshold ?? context.threshold, "check");
    return verdict.status === "unjudged" ? verdict : { ...verdict, basis: undefined };
  };
  return defineCritic(critic, { identity: ["scored", threshold] });
}

/**
 * Passes on the expected output, exactly. With `normalise`, JSON is compared as values, and text may
 * differ in case, spacing and a final stop. The feedback never gives the answer away.
 */
export function equals<Task = unknown, Output = unknown>(
  expected: unknown,
  options: { normalise?: boolean } = {},
): Critic<Task, Output> {
  const critic: AnyCritic = ({ output }) =>
    (options.normalise ? isEqual : circularDeepEqual)(output, expected) || {
      passed: false,
      feedback: `This is not the expected answer: ${clip(asText(output), 200)}`,
    };
  return defineCritic(critic, { identity: ["equals", expected, options.normalise] });
}
