import type { Usage } from "./budget.js";
import type { Awaitable, Context } from "./roles.js";
import type { JudgedTrial, Trial } from "./trial.js";

/** How the next trial is made. */
export interface Move {
  /** What the actor sees. A reflection is paid for only if it will be shown. */
  show: readonly ("last-attempt" | "feedback" | "reflections")[];
  temperature?: number;
  /** The prompt gives the trial's number, so that a model that takes no temperature may still answer anew. */
  varyPrompt?: boolean;
  /** A model's name, or `escalateTo`, in place of the run's model. */
  model?: string;
  /** Go on although the last trial was a repeat, which otherwise stops the run as `stalled`. */
  allowRepeat?: boolean;
  /** Why, in a few words, for a person who follows the run. */
  reason?: string;
}

export interface Stop {
  stop: "max-trials" | "stalled" | "gave-up";
  message?: string;
}

/** What the loop knows when a strategy is to decide. */
export interface RunSoFar {
  /** At least one, oldest first. */
  trials: readonly JudgedTrial<unknown>[];
  usage: Usage;
  /** The id of the stronger model, if the user named one. */
  escalateTo?: string;
  /** The move that made each trial. */
  moves: readonly Move[];
  maxTrials: number;
}

/** A trial with the move that made it, and what that cost. */
export interface MoveMade {
  move: Move;
  trial: Trial<unknown>;
  /** Of the actor, the critic and any reflection that was written for this trial. */
  tokens: number;
  actorTokens: number;
}

/** A strategy as the loop uses it. */
export interface StrategyRole {
  /** After each trial that did not end the run. The cap on trials and the budget outrank it. */
  decide(run: RunSoFar, context: Context): Awaitable<Move | Stop>;
  /** When the run has ended for good. It never throws. */
  learn?(moves: readonly MoveMade[], context: Context): Promise<void>;
}

export const SAMPLE_TEMPERATURE = 0.8;

/** A sample that sees nothing of earlier trials. */
export function freshSample({ temperature = SAMPLE_TEMPERATURE, ...move }: Partial<Move>): Move {
  return { ...move, show: [], temperature, varyPrompt: true, allowRepeat: true };
}
