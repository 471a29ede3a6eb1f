import { usageError } from "../../core/errors.js";
import type { RunEvent } from "../../core/events.js";
import type { Result } from "../../core/result.js";
import type { RunOptions, SolveOptions } from "../../run/options.js";
import type { Cells } from "../../system/rows.js";

export type TaskOptions = RunOptions & Pick<SolveOptions<string, never>, "firstTrial">;

export interface Truth {
  /** Null if the hidden check could not judge. */
  correct: boolean | null;
  /** HotpotQA's. */
  f1?: number;
}

export interface BenchTask {
  id: string;
  /** All that its runs depend on: a task whose content changes is run anew. */
  content: unknown;
  /** `first` is the journal of the shared first attempt, once it is made. */
  run(options: TaskOptions, first?: readonly RunEvent[]): Promise<Result<unknown>>;
  /** The hidden truth about an output. Without it, the visible verdict counts. */
  truth?(output: unknown, signal?: AbortSignal): Promise<Truth>;
}

export interface Dataset {
  format: string;
  tasks: BenchTask[];
  /** In words: what decides a retry, and what counts as solved. */
  visible: string;
  solvedBy: string;
  /** What a reader of its scores must know. */
  caveat?: string;
  close?(): Promise<void>;
}

export function textField({ fields, where }: Cells, name: string): string {
  const value = fields[name];
  if (typeof value === "number" || (typeof value === "string" && value.trim())) return `${value}`;
  throw usageError(`${where} has no "${name}". Correct or remove it.`);
}

/** Reads every row, so that a bad one is named before anything is spent. */
export function tasksOf<Task extends { id: string }>(
  rows: readonly Cells[],
  toTask: (row: Cells, index: number) => Task,
): Task[] {
  const ids = new Set<string>();
  return rows.map((row, index) => {
    const task = toTask(row, index);
    if (ids.has(task.id))
      throw usageError(`${row.where} has the id ${task.id} of an earlier task. Give each its own.`);
    ids.add(task.id);
    return task;
  });
}
