// An actor that asks memory first. It answers if it is sure, and otherwise narrows the model's choice.
import type { Guess } from "../core/examples.js";
import type { Actor, Context } from "../core/roles.js";

export const GUESS = "guess";

/** What memory made of the task when the run began. */
export interface Consulted {
  /** Set if memory answered. */
  answer?: string;
  shortlist?: string[];
}

export interface Remembering<Task> {
  guess(context: Context): Promise<Guess | undefined>;
  isSure(guess: Guess, label: string): Promise<boolean>;
  /** Makes an output of an example's. */
  answering(label: string): Actor<Task, unknown>;
}

export function remembering<Task>(
  actor: Actor<Task, unknown>,
  { guess, isSure, answering }: Remembering<Task>,
): Actor<Task, unknown> {
  const consult = async (context: Context): Promise<Consulted> => {
    const made = await guess(context);
    const [label] = made?.ranked[0] ?? [];
    if (!made || label === undefined || made.isUnfamiliar) return {};
    return (await isSure(made, label)) ? { answer: label } : { shortlist: made.shortlist };
  };
  return async (input, context) => {
    const { answer, shortlist } = await context.oncePerRun(GUESS, consult, GUESS);
    if (context.trial === 1 && answer !== undefined) return answering(answer)(input, context);
    return actor({ ...input, ...(shortlist && { shortlist }) }, context);
  };
}
