import type { Usage } from "./budget.js";
import type { Move } from "./move.js";
import type { Awaitable, Context } from "./roles.js";
import type { JudgedTrial, Trial } from "./trial.js";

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
