import type { Move } from "../core/move.js";
import type { Awaitable } from "../core/roles.js";
import type { RunSoFar, Stop } from "../core/strategy.js";
import type { TrackedRun } from "./track-record.js";

/** What `auto` knows beyond the run itself. */
export interface Background {
  runs: readonly TrackedRun[];
  /** From 0 up to 1, for exploring. */
  draw?: number;
  /** Each output is one reply of the model. */
  isReply: boolean;
  /** The price of `escalateTo`, as a multiple of the actor's, if both are known. */
  priceRatio?: number;
}

export interface StrategyInput extends RunSoFar {
  /** @internal */
  background?: Background;
}

/** Decides after each trial that did not end the run. The cap on trials and the budget outrank it. */
export type Strategy = (input: StrategyInput) => Awaitable<Move | Stop>;
