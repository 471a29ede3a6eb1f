import { setTimeout as sleep } from "node:timers/promises";
import { NO_USAGE } from "../core/budget.js";
import { hash } from "../core/hash.js";
import { isResumable, type Result, toResult } from "../core/result.js";
import { anotherRun } from "../store/claims.js";
import { MAX_LOSSES, type Queue } from "./queue.js";
import {
  type BatchResult,
  type BatchRow,
  refusal,
  replayedResults,
  tasksIn,
  withId,
} from "./tasks.js";

const POLL_MS = 200;
const JOBS_AT_ONCE = 200;

/** A task in the queue, with the batch's settings. */
export interface Order<Settings> {
  batchId: string;
  runId: string;
  row: BatchRow;
  settings: Settings;
  /** Where the spending of its file's rows is counted. Unset: under the batch's id. */
  ledgerId?: string;
  /** Of the checks' scripts, as the process that queued it saw them. */
  checkVersion?: string;
}

interface Dispatch<Settings> {
  path: string;
  batchId: string;
  settings: Settings;
  ledgerId?: string;
  checkVersion?: string;
  /** The results of runs that a person has reviewed since, by their ids. */
  reviewed: ReadonlyMap<string, Result<unknown>>;
  /** The names of the settings that are not as they were, among those that a run may not change. */
  differences(queued: Settings): string[];
  leaseSeconds: number;
  signal: AbortSignal;
}

/**
 * Queues a file's tasks, and yields their results in order as workers finish them. Those that an
 * error or a budget had stopped, or whose check has changed, are queued again, and those that wait
 * get the new budget. An abort ends the waiting, and not the work.
 */
export async function* dispatch<Settings>(
  queue: Queue<Order<Settings>, Result<unknown>>,
  given: Dispatch<Settings>,
): AsyncGenerator<BatchResult<unknown>> {
  const { path, batchId, settings, ledgerId, checkVersion, reviewed } = given;
  const { differences, leaseSeconds, signal } = given;
  const jobOf = (runId: string, row: BatchRow): { runId: string; payload: Order<Settings> } => ({
    runId,
    payload: { batchId, runId, row, settings, ledgerId, checkVersion },
  });
  const finished = new Set<string>();
  let jobs: ReturnType<typeof jobOf>[] = [];
  for await (const task of tasksIn(path, batchId)) {
    if (signal.aborted) return;
    if ("problem" in task) continue;
    const before = await queue.stateOf(task.runId);
    if (before.state !== "missing" && differences(before.payload.settings).length > 0) continue;
    const isDue =
      before.state === "done"
        ? isResumable(before.outcome.stopReason) ||
          (checkVersion !== undefined && checkVersion !== before.payload.checkVersion)
        : before.state === "waiting" && hash(before.payload.settings) !== hash(settings);
    if (isDue) await queue.forget(task.runId);
    if (isDue || before.state === "missing") jobs.push(jobOf(task.runId, task.row));
    else if (before.state === "done") finished.add(task.runId);
    if (jobs.length < JOBS_AT_ONCE) continue;
    await queue.put(jobs, leaseSeconds);
    jobs = [];
  }
  await queue.put(jobs, leaseSeconds);

  for await (const task of tasksIn(path, batchId)) {
    const { id, runId } = task;
    let result: Result<unknown> | undefined =
      "problem" in task ? refusal(runId, "usage", task.problem) : undefined;
    while (!result) {
      if (signal.aborted) return;
      const job = await queue.stateOf(runId);
      const differing = job.state === "missing" ? [] : differences(job.payload.settings);
      if (differing.length > 0) result = refusal(runId, "usage", anotherRun(runId, differing));
      else if (job.state === "done") result = reviewed.get(runId) ?? { ...job.outcome, runId };
      else if (job.state === "set-aside") {
        const message = `Set aside: ${MAX_LOSSES} workers died or went silent while they ran it, the last two with no other task. See how far it came with \`reflexion runs show\`. To try it again, change its row or the batch's --run-id.`;
        result = refusal(runId, "role", message);
      } else {
        // pg-boss clears away old jobs. A worker finds the finished run, and calls nothing.
        if (job.state === "missing" && "row" in task)
          await queue.put([jobOf(runId, task.row)], leaseSeconds);
        await sleep(POLL_MS);
      }
    }
    if (finished.delete(runId)) replayedResults.add(result);
    yield withId(id, result);
  }
}

/** Ends the tasks of a file that no worker has taken, and says how many. They go on if they are queued again. */
export async function cancel(
  queue: Queue<unknown, Result<unknown>>,
  path: string,
  batchId: string,
): Promise<number> {
  const ending = { stopReason: "aborted", message: "The batch was cancelled." } as const;
  const outcome = toResult("", ending, { trials: [], lessons: [], usage: NO_USAGE });
  let count = 0;
  const runIds: string[] = [];
  for await (const { runId } of tasksIn(path, batchId))
    if (runIds.push(runId) >= 10 * JOBS_AT_ONCE)
      count += await queue.cancel(runIds.splice(0), outcome);
  return count + (await queue.cancel(runIds, outcome));
}
