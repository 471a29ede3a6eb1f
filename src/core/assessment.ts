// What is known of an unchecked output before a person sees it. Part of the store's format.
import { comparable } from "./equality.js";
import { hash } from "./hash.js";

/** What hints at whether an output is right, each from -1 to 1. One that is not at hand is left out. */
export type Signals = Record<string, number>;

/** One of a run's answers. It holds no text of the task or the output. */
export interface Candidate {
  /** The memory's own answer, the first of the actor, a further sample, or the stronger model's. */
  from: "memory" | "actor" | "sample" | "stronger";
  /** `keyOf` its output. */
  key: string;
  signals: Signals;
}

/**
 * What became of the output. It `passed`; or it waits, as an `audit`, because the threshold is
 * `unearned`, because its confidence is `low`, or because its input is `unfamiliar`.
 */
export type Route = "passed" | "audit" | "unearned" | "low" | "unfamiliar";

export interface Assessment {
  /** A hash of all that the reviews hold for: models, instruction, schema, critics and embedder. */
  setUp: string;
  maxError: number;
  /** In the order in which they were made. The last is the output. */
  candidates: Candidate[];
  confidence: number;
  /** Null while the reviews support none. */
  threshold: number | null;
  route: Route;
  /** The chance of an audit, if it would have passed. */
  auditShare?: number;
  /** Why it waits, in words. */
  doubt?: string;
}

/** A person's word on an assessed output. */
export interface Ruling {
  isRight: boolean;
  /** `keyOf` the right output, unless it was only rejected. */
  key?: string;
}

export const ASSESSMENT = "assessment";

export const keyOf = (output: unknown): string => hash(comparable(output) ?? null).slice(0, 10);
