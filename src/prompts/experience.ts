import type { ActorInput } from "../core/roles.js";
import { asText } from "../core/text.js";
import { isUndecided } from "../core/votes.js";
import { bullets, type Prompt, type Section } from "./prompt.js";

/** Whether the actor is shown anything of a trial that failed. */
export function isRetry({
  feedback,
  reflections,
  lastAttempt,
}: ActorInput<unknown, unknown>): boolean {
  return feedback !== undefined || reflections.length > 0 || lastAttempt !== undefined;
}

const elastic = (label: string, text?: string): Section => ({
  label,
  text: text || undefined,
  elastic: true,
});

/** What memory has to say, besides its examples. */
export function advice({
  instruction,
  lessons,
}: Pick<ActorInput<unknown, unknown>, "instruction" | "lessons">): Prompt {
  return [
    elastic("Further instructions", instruction),
    elastic("Lessons from similar tasks", bullets(lessons.map(({ text }) => text))),
    lessons.length > 0 && "Apply every lesson that bears on the task.",
  ];
}

/** What this run's earlier trials have to say. Empty for the first. */
export function failures(
  input: ActorInput<unknown, unknown>,
  again = "Write a corrected answer to the task.",
): Prompt {
  const { reflections, lastAttempt, feedback, sampleNumber } = input;
  return [
    elastic("Failed attempt", lastAttempt === undefined ? undefined : asText(lastAttempt)),
    elastic("Reflections", bullets(reflections)),
    elastic("Feedback", feedback),
    sampleNumber !== undefined && `This is attempt ${sampleNumber}.`,
    isRetry(input) && again,
  ];
}

/** Both, for an actor whose prompt has them after its task. */
export function experience(input: ActorInput<unknown, unknown>, again?: string): Prompt {
  return [...advice(input), ...failures(input, again)];
}

/**
 * Only after `after` trials have failed, and well before the end of the prompt: otherwise it invites
 * a model not to try. An actor that could cheat its tests needs it after one.
 */
export function giveUpOffer(
  { feedback, reflections, trials }: ActorInput<unknown, unknown>,
  after = 2,
): string | false {
  const isTold = feedback !== undefined || reflections.length > 0;
  const attempts = trials.filter(({ repeatOf, verdict }) => !repeatOf && !isUndecided(verdict));
  return (
    isTold &&
    attempts.length >= after &&
    "If the task proves impossible, say so as CANNOT BE DONE: reason."
  );
}
