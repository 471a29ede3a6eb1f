import type { Document } from "./brief.js";
import { hash, hashAttachment } from "./hash.js";
import { clip } from "./text.js";

/** A longer document is kept without its middle. */
const MAX_DOCUMENT_CHARS = 20_000;

/** A task with an output that a check or a person confirmed. */
export interface Example {
  id: string;
  /** With the documents that it had and the current task lacks. */
  task: string;
  output: string;
  /** An agent's way to the output, in short. */
  steps?: string;
  /** Every task is shown it, and not only those that are like it. Such come last in a list. */
  isStanding?: boolean;
}

export interface RecalledExample extends Example {
  /** Set if a random draw decided whether to keep it from the actor. */
  withheld?: boolean;
}

/** A document of an example's task. Without `text`, the example serves only tasks that have it too. */
export interface ExampleDocument {
  hash: string;
  text?: string;
}

export function toExampleDocument({ text, attachment }: Document): ExampleDocument {
  const digest = hash(attachment ? hashAttachment(attachment) : text).slice(0, 16);
  return attachment ? { hash: digest } : { hash: digest, text: clip(text, MAX_DOCUMENT_CHARS) };
}

/** What the examples alone make of a task. */
export interface Guess {
  /** Each output with its score, the highest first. Empty unless the outputs come from a set. */
  ranked: readonly (readonly [output: string, score: number])[];
  /** The few outputs among which the right one very likely is. Unset if that cannot be said. */
  shortlist?: string[];
  /** Nearest first. A task here is the text that was matched. */
  neighbours: readonly Pick<Example, "id" | "task" | "output">[];
  /** The cosine of the task and its nearest example. */
  likeness: number;
  /** It is far less like its nearest example than the examples are like each other. */
  isUnfamiliar: boolean;
  /** The embedder's id, or `words`. */
  by: string;
}

/** How far an output's score is above that of every other. It is below 0 unless it is the first. */
export function leadOf({ ranked }: Pick<Guess, "ranked">, output: string): number {
  const own = ranked.find(([each]) => each === output)?.[1] ?? 0;
  return own - (ranked.find(([each]) => each !== output)?.[1] ?? 0);
}

/** The kind of the effect in which a model critic recalls people's verdicts on like outputs. */
export const PRECEDENTS = "precedents";
