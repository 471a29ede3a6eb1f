import { setTimeout as sleep } from "node:timers/promises";
import type { SharedBudget } from "../core/meter.js";
import type { Result } from "../core/result.js";
import type { SolveOptions } from "../run/options.js";
import { runTask, sharedBudgetOf } from "./batch.js";
import type { Order } from "./dispatch.js";

/** The waits before a run that a provider's fault stopped is resumed. A resume repeats no finished call. */
const RESUME_AFTER_MS = [1000, 4000];

/** By batch and budget. A worker's tasks share one, so that each sees what the others have reserved. */
const budgets = new Map<string, SharedBudget>();

/** Runs a queued task in a worker. Tokens and dollars are the whole batch's, across workers. */
export async function runOrder(
  { batchId, ledgerId = batchId, runId, row }: Order<unknown>,
  { budget, ...options }: SolveOptions<unknown, unknown>,
  lease: number,
): Promise<Result<unknown>> {
  const own = { ...options, runId, budget: { trials: budget?.trials } };
  const key = JSON.stringify([ledgerId, budget]);
  const sharedBudget = budgets.get(key) ?? sharedBudgetOf(ledgerId, budget);
  if (sharedBudget) budgets.set(key, sharedBudget);
  const run = (): Promise<Result<unknown>> => runTask(row, own, { lease, sharedBudget });
  let result = await run();
  for (const waitMs of RESUME_AFTER_MS) {
    if (result.errorCode !== "model" && result.errorCode !== "timeout") break;
    await sleep(waitMs);
    result = await run();
  }
  return result;
}
