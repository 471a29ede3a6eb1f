import { NO_USAGE } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import type { ErrorCode } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { type Result, toResult } from "../core/result.js";
import { asText } from "../core/text.js";
import type { BadRow, Row } from "../system/row.js";
import { streamRows, toRow, withNames } from "../system/rows.js";

export interface BatchRow {
  /** By default its place, from 1. */
  id?: string | number;
  task: unknown;
  [other: string]: unknown;
}

/** The path of a file of JSON Lines or CSV, or the rows themselves. */
export type BatchSource = string | Iterable<BatchRow> | AsyncIterable<BatchRow>;

export type BatchResult<Output = string> = { id: string | number } & Result<Output>;

/** The results that an earlier run of their batch had finished. They are otherwise just as they were then. */
export const replayedResults = new WeakSet<object>();

/** A row with its id and its run's, or with why it cannot be run. */
export type BatchTask = { id: string | number; runId: string } & ({ row: BatchRow } | BadRow);

async function* rowsOf(source: BatchSource): AsyncGenerator<Row | BadRow> {
  if (typeof source === "string") return yield* streamRows(source);
  let number = 0;
  for await (const fields of source) {
    const where = `Task ${++number}`;
    yield isRecord(fields)
      ? toRow(fields, where)
      : { problem: `${where} must be an object, such as { id, task }.` };
  }
}

/** The id of a task's run in a batch or a bench. A task whose content changes is run anew. */
export function runIdOf(prefix: string, id: string | number, content: unknown): string {
  return `${prefix}/${`${id}`.slice(0, 80).replace(/\p{C}/gu, "")}.${hash([id, content]).slice(0, 8)}`;
}

export async function* tasksIn(source: BatchSource, batchId: string): AsyncGenerator<BatchTask> {
  let number = 0;
  for await (const read of rowsOf(source)) {
    number++;
    if ("problem" in read) {
      yield { id: number, runId: "", ...read };
      continue;
    }
    const row = withNames(read.fields, ["id", "task"]) as BatchRow;
    const given = typeof row.id === "bigint" ? `${row.id}` : row.id;
    const id = typeof given === "number" || (typeof given === "string" && given) ? given : number;
    if (row.task != null && asText(row.task).trim())
      yield { id, runId: runIdOf(batchId, id, row), row };
    else {
      const problem = `${read.where} has no "task". Its fields are: ${Object.keys(row).join(", ")}.`;
      yield { id, runId: "", problem };
    }
  }
}

/** The result of a task that could not be run. */
export function refusal(runId: string, errorCode: ErrorCode, message: string): Result<never> {
  return toResult(
    runId,
    { stopReason: "error", message, errorCode },
    { trials: [], lessons: [], usage: NO_USAGE },
  );
}

export function withId<Output>(id: string | number, result: Result<Output>): BatchResult<Output> {
  const named = { id, ...result };
  if (replayedResults.has(result)) replayedResults.add(named);
  return named;
}
