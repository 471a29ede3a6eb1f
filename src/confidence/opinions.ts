// What the gate needs to know of how an output was made, and a critic cannot see.
import { keyOf } from "../core/assessment.js";
import type { Actor } from "../core/roles.js";
import { type JudgedTrial, type Trial, toAct } from "../core/trial.js";
import { isDoubted } from "../core/votes.js";

/** The kinds of the effects: the probability of the model's choice, and what a further sample said. */
export const PROBABILITY = "probability";
export const SAMPLE = "second-opinion";

export interface Sample {
  isSame: boolean;
}

/** The last trial, if the gate has asked for a further sample after it. */
export function sampled(trials: readonly Trial<unknown>[]): JudgedTrial<unknown> | undefined {
  const last = trials.at(-1) as JudgedTrial<unknown> | undefined;
  return last && isDoubted(last.verdict) && last.verdict.details?.from === "sample"
    ? last
    : undefined;
}

/** A further sample is drawn more freely than the first answer, and is more often wrong. So it only votes. */
export function noting<Task>(actor: Actor<Task, unknown>): Actor<Task, unknown> {
  return async (input, context) => {
    const act = toAct(await actor(input, context));
    const doubted = sampled(input.trials);
    if (doubted) {
      const isSame = "attempt" in act && keyOf(act.attempt.output) === keyOf(doubted.output);
      await context.effect(SAMPLE, undefined, (): Sample => ({ isSame }), SAMPLE);
      return doubted.output;
    }
    const { probability } = context.replies.at(-1) ?? {};
    if (probability !== undefined)
      await context.effect(PROBABILITY, undefined, () => probability, PROBABILITY);
    return act;
  };
}
