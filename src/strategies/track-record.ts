// What is kept of a model's earlier runs.
import type { MoveMade } from "../core/strategy.js";
import { asText, estimateTokens } from "../core/text.js";
import { votesIn } from "../core/votes.js";
import { type MoveResult, nameOf, outcomesOf } from "./moves.js";

export interface TrackedMove extends MoveResult {
  /** Its tokens, divided by those of the task and the first output, so that long and short tasks compare. */
  cost?: number;
  /** The stronger model, if the move went to one. */
  model?: string;
}

/** A run's moves after its first trial. */
export type TrackedRun = readonly TrackedMove[];

/** Where a run finds its model's earlier runs, and adds itself. */
export interface Tracker {
  /** The latest `TRACKED_RUNS`, newest first. */
  read(): Promise<TrackedRun[]>;
  /** A run counts once, however often it is resumed. */
  add(run: TrackedRun): Promise<void>;
}

export const TRACKED_RUNS = 200;
/** What any prompt has besides its task. */
const PROMPT_TOKENS = 50;

/** Undefined if the run says nothing about its model's retries. */
export function trackedRun(made: readonly MoveMade[], task: unknown): TrackedRun | undefined {
  const trials = made.map(({ trial }) => trial);
  const [first, ...retries] = made;
  const isEvidence =
    first?.trial.verdict.status === "failed" &&
    retries.length > 0 &&
    retries.every(({ actorTokens }) => actorTokens > 0) &&
    !trials.some(({ verdict }) => votesIn(verdict) || Object(verdict).basis === "confidence");
  if (!isEvidence) return undefined;

  const size =
    PROMPT_TOKENS + estimateTokens(asText(task)) + estimateTokens(asText(first.trial.output));
  const outcomes = outcomesOf(trials);
  return retries.map(
    ({ move, tokens }, at): TrackedMove => ({
      move: nameOf(move),
      outcome: outcomes[at] ?? "other",
      cost: Number((tokens / size).toPrecision(3)),
      model: move.model,
    }),
  );
}
