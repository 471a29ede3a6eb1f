import type { Judged, Verdict } from "./verdict.js";

/** What an actor made. */
export interface Attempt<Output> {
  output: Output;
  /** How it got there, such as tool steps. The reflector sees it. */
  trace?: unknown;
  /** What it left behind, such as gathered evidence. Another state makes another attempt. */
  state?: unknown;
  /** Its own diagnosis, which saves the reflector's call. */
  reflection?: string;
  /** Why it cannot pass. It then fails with score 0, reaches no critic, and ranks last. */
  failure?: string;
}

/** One attempt, with its verdict. */
export interface Trial<Output> extends Attempt<Output> {
  /** Counts from 1. */
  number: number;
  verdict: Verdict;
  /** The earlier trial with the same output and state, whose verdict this one reuses. */
  repeatOf?: number;
}

export type JudgedTrial<Output> = Trial<Output> & { verdict: Judged };

// Registered, so that marks made by another copy of this package are understood.
const MARK: unique symbol = Symbol.for("reflexion-ts.act");

/** What `attempt` and `giveUp` return: an actor's answer that is more than an output. */
export type Act<Output> = { readonly [MARK]: true } & (
  | { attempt: Attempt<Output> }
  | { gaveUp: string }
);

/** Lets an actor return more than its output. */
export function attempt<Output>(
  output: Output,
  details: Omit<Attempt<Output>, "output"> = {},
): Act<Output> {
  return { [MARK]: true, attempt: { output, ...details } };
}

/** Lets an actor say that the task cannot be done. The run stops with `gave-up`. */
export function giveUp(reason: string): Act<never> {
  return { [MARK]: true, gaveUp: reason };
}

export function toAct<Output>(value: Output | Act<Output>): Act<Output> {
  const marked = typeof value === "object" && value !== null && MARK in value;
  return marked ? (value as Act<Output>) : attempt(value as Output);
}

function merits({ verdict, failure }: Trial<unknown>): number[] {
  if (verdict.status === "unjudged") return [0];
  const status = verdict.status === "passed" ? 2 : 1;
  const sound = failure === undefined && !verdict.provisional;
  return [status, Number(sound), verdict.stagesPassed ?? 0, verdict.score, verdict.tiebreak ?? 0];
}

/** By status, then soundness, stages passed, score and tiebreak; the earlier trial wins a tie. */
export function bestTrial<Output>(trials: readonly Trial<Output>[]): Trial<Output> | undefined {
  const beats = (a: number[], b: number[]): boolean =>
    (a.map((merit, index) => merit - (b[index] ?? 0)).find((lead) => lead !== 0) ?? 0) > 0;
  let best = trials[0];
  for (const trial of trials) if (best && beats(merits(trial), merits(best))) best = trial;
  return best;
}
