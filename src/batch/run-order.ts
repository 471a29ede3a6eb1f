import { setTimeout as sleep } from "node:timers/promises";
import type { SharedBudget } from "../core/meter.js";
import type { Result } from "../core/result.js";
import { visibleCritic } from "../tasks/critics.js";
import { runOptionsIn, runTask, sharedBudgetOf, withRow } from "../tasks/evaluate.js";
import type { BatchOptions } from "../tasks/options.js";
import type { Order } from "./dispatch.js";

/** The waits before a run that a provider's fault stopped is resumed. A resume repeats no finished call. */
const RESUME_AFTER_MS = [1000, 4000];

/** By ledger and budget. A worker's tasks share one, so that each sees what the others have reserved. */
const budgets = new Map<string, SharedBudget>();

/** Runs a queued task in a worker. Tokens and dollars are the whole batch's, across workers. */
export async function runOrder(
  { batchId, ledgerId = batchId, runId, row: fields, meaning }: Order<unknown>,
  { budget, ...options }: BatchOptions<unknown>,
  lease: number,
): Promise<Result<unknown>> {
  // Field by field, as whoever can write to the queue must not add a command.
  const { task = fields.task, documents, draft, rubric } = meaning ?? {};
  const row = { id: runId, where: runId, fields, task, documents, draft, rubric };
  const critic = visibleCritic(row, options);
  const own = {
    ...withRow(row, runOptionsIn(options)),
    critic,
    runId,
    budget: { trials: budget?.trials },
  };
  const key = JSON.stringify([ledgerId, budget]);
  const sharedBudget = budgets.get(key) ?? sharedBudgetOf(ledgerId, budget);
  if (sharedBudget) budgets.set(key, sharedBudget);
  const run = (): Promise<Result<unknown>> => runTask(task, own, { lease, sharedBudget });
  let result = await run();
  for (const waitMs of RESUME_AFTER_MS) {
    if (result.errorCode !== "model" && result.errorCode !== "timeout") break;
    await sleep(waitMs);
    result = await run();
  }
  return result;
}
