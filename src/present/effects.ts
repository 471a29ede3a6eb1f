import { SAMPLE } from "../confidence/opinions.js";
import { GUESS } from "../confidence/remembering.js";
import type { EventOf, RunEvent } from "../core/events.js";
import { isAnswer } from "../core/review.js";
import * as JOBS from "../jobs/registry.js";
import type { EffectSummary } from "../run/job.js";
import { describeDecision } from "./words.js";

/** For a review, or an effect of a kind that some job knows how to show: a search, an action, a plan or its step. */
export function describeEffect(event: RunEvent): EffectSummary | undefined {
  if (event.type !== "effect") return undefined;
  if (isAnswer(event)) return { mark: "☞", title: "Review", ...describeDecision(event.value) };
  const { kind = "", value } = event as EventOf<"effect">;
  if (kind === GUESS && Object(value).answer !== undefined)
    return { mark: "◆", title: "Memory", headline: "Memory is sure, so no model is asked." };
  if (kind === SAMPLE && "isSame" in Object(value))
    return {
      mark: "◆",
      title: "Sample",
      headline: `A further answer ${Object(value).isSame ? "is the same" : "differs"}. The first stays.`,
    };
  const job = Object.values(JOBS).find(({ effects = {} }) => Object.hasOwn(effects, kind));
  try {
    return job?.effects?.[kind]?.(value as never);
  } catch {
    return undefined; // a user's role gave the kind to a value of another shape
  }
}

export type ShownEvent = RunEvent & { summary?: EffectSummary };

/** Gives each effect its summary, and leaves out a trace that only lists those effects again. */
export function withSummaries(events: readonly RunEvent[]): ShownEvent[] {
  const shown: ShownEvent[] = events.map((event) => ({ ...event, summary: describeEffect(event) }));
  return shown.map((event) => {
    if (event.type !== "attempt" || !Array.isArray(event.attempt.trace)) return event;
    const isShown =
      event.attempt.trace.length === 0 ||
      shown.some(({ key, summary }) => summary && key.startsWith(`${event.key}/`));
    return isShown ? { ...event, attempt: { ...event.attempt, trace: undefined } } : event;
  });
}
