// Connects a strategy to the loop and to its track record.
import { messageOf } from "../core/errors.js";
import { drawFrom } from "../core/hash.js";
import type { Model } from "../core/model.js";
import { omit } from "../core/options.js";
import type { Context } from "../core/roles.js";
import type { Settings } from "../core/run-frame.js";
import type { StrategyRole } from "../core/strategy.js";
import { LEAST_RUNS } from "./auto.js";
import { STRATEGIES } from "./named.js";
import type { Strategy } from "./strategy.js";
import { type Tracker, trackedRun } from "./track-record.js";

/** Beside a model that is free, one that is not would never be worth its price. */
const MAX_PRICE_RATIO = 50;

/** These read no record, but their runs still add to it. */
const FIXED: readonly Strategy[] = Object.values(omit(STRATEGIES, "auto"));

function priceRatioOf(own: Model | undefined, stronger: Model | undefined): number | undefined {
  // A call reads about three tokens for each that it writes.
  const [cheap, dear] = [own?.price, stronger?.price].map(
    (price) => price && 3 * price.input + price.output,
  );
  return cheap === undefined || !dear ? undefined : Math.min(MAX_PRICE_RATIO, dear / cheap);
}

/** If the track record fails, the run says so and goes on without it. */
function noticeIn(context: Context): (error: unknown) => undefined {
  return (error) => void context.notice(`The track record is out of reach: ${messageOf(error)}`);
}

export function strategyRole(
  strategy: Strategy,
  task: unknown,
  { models, seed }: Settings,
  { tracker, isReply }: { tracker?: Tracker; isReply: boolean },
): StrategyRole {
  const priceRatio = priceRatioOf(models.actor, models.escalateTo);
  const drawFor = (trial: number, runs: unknown): number =>
    seed === undefined ? Math.random() : drawFrom([seed, task, trial, runs]);
  return {
    async decide(run, context) {
      if (FIXED.includes(strategy)) return strategy(run);
      const runs = (await tracker?.read().catch(noticeIn(context))) ?? [];
      const draw =
        runs.length > LEAST_RUNS
          ? await context.effect("draw", undefined, () => drawFor(context.trial, runs[0]), "draw")
          : undefined;
      return strategy({ ...run, background: { runs, draw, isReply, priceRatio } });
    },
    learn:
      tracker &&
      (async (moves, context) => {
        const run = trackedRun(moves, task);
        if (run) await tracker.add(run).catch(noticeIn(context));
      }),
  };
}
