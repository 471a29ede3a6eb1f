import { setTimeout as sleep } from "node:timers/promises";
import { NO_USAGE } from "../core/budget.js";
import { hash } from "../core/hash.js";
import { isResumable, type Result, toResult } from "../core/result.js";
import { anotherRun } from "../store/claims.js";
import { refusal } from "../tasks/evaluate.js";
import type { BatchRow } from "../tasks/options.js";
import type { Unreadable } from "../tasks/read.js";
import type { Row } from "../tasks/row.js";
import { type BatchOutcome, batchRunId } from "./batch.js";
import { MAX_LOSSES, type Queue } from "./queue.js";

const POLL_MS = 200;
const JOBS_AT_ONCE = 200;

/** A task in the queue, with the batch's settings. */
export interface Order<Settings> {
  batchId: string;
  runId: string;
  row: BatchRow;
  /** What the row means. Unset, its `task` is the task. It never has a command. */
  meaning?: Pick<Row, "task" | "documents" | "draft" | "rubric">;
  settings: Settings;
  /** Where the spending of its file's rows is counted. Unset: under the batch's id. */
  ledgerId?: string;
  /** Of the checks' scripts, as the process that queued it saw them. */
  checkVersion?: string;
}

interface Dispatch<Settings> {
  /** Reads them anew each time. */
  rows(): AsyncIterable<Row | Unreadable>;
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
): AsyncGenerator<BatchOutcome> {
  const { rows, batchId, settings, ledgerId, checkVersion, reviewed } = given;
  const { differences, leaseSeconds, signal } = given;
  const jobOf = (row: Row): { runId: string; payload: Order<Settings> } => {
    const { fields, task, documents, draft, rubric } = row;
    const [runId, meaning] = [batchRunId(batchId, row), { task, documents, draft, rubric }];
    return {
      runId,
      payload: { batchId, runId, row: fields, meaning, settings, ledgerId, checkVersion },
    };
  };
  const finished = new Set<string>();
  let jobs: ReturnType<typeof jobOf>[] = [];
  for await (const row of rows()) {
    if (signal.aborted) return;
    if ("problem" in row) continue;
    const runId = batchRunId(batchId, row);
    const before = await queue.stateOf(runId);
    if (before.state !== "missing" && differences(before.payload.settings).length > 0) continue;
    const isDue =
      before.state === "done"
        ? (isResumable(before.outcome.stopReason) && !reviewed.has(runId)) ||
          (checkVersion !== undefined && checkVersion !== before.payload.checkVersion)
        : before.state === "waiting" && hash(before.payload.settings) !== hash(settings);
    if (isDue) await queue.forget(runId);
    if (isDue || before.state === "missing") jobs.push(jobOf(row));
    else if (before.state === "done") finished.add(runId);
    if (jobs.length < JOBS_AT_ONCE) continue;
    await queue.put(jobs, leaseSeconds);
    jobs = [];
  }
  await queue.put(jobs, leaseSeconds);

  for await (const row of rows()) {
    if ("problem" in row) {
      yield { row, result: refusal("", "usage", row.problem), isReplayed: false };
      continue;
    }
    const runId = batchRunId(batchId, row);
    let result: Result<unknown> | undefined;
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
        if (job.state === "missing") await queue.put([jobOf(row)], leaseSeconds);
        await sleep(POLL_MS);
      }
    }
    yield { row, result, isReplayed: finished.delete(runId) };
  }
}

/** Ends the tasks of a file that no worker has taken, and says how many. They go on if they are queued again. */
export async function cancel(
  queue: Queue<unknown, Result<unknown>>,
  all: AsyncIterable<string>,
): Promise<number> {
  const ending = { stopReason: "aborted", message: "The batch was cancelled." } as const;
  const outcome = toResult("", ending, { trials: [], lessons: [], usage: NO_USAGE });
  let count = 0;
  const runIds: string[] = [];
  for await (const runId of all)
    if (runIds.push(runId) >= 10 * JOBS_AT_ONCE)
      count += await queue.cancel(runIds.splice(0), outcome);
  return count + (await queue.cancel(runIds, outcome));
}
