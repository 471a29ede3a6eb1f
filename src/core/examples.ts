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
