import { addUsage, NO_USAGE, type Usage } from "../core/budget.js";
import type { Result } from "../core/result.js";
import type { SolveOptions } from "../run/options.js";
import { contentOf, evaluate, type Plan, requireFair, runIdOf } from "../tasks/evaluate.js";
import type { BatchOptions } from "../tasks/options.js";
import type { Row } from "../tasks/row.js";
import type { LearnProgress } from "./options.js";
import type { JournalRow } from "./tasks.js";

/** The budget ran out or the caller aborted. The same call goes on from there. */
export class LearnStopped extends Error {
  constructor(
    readonly reason: "budget" | "aborted",
    message: string,
  ) {
    super(message);
  }
}

interface RunnerSettings extends Pick<Plan<Row>, "sharedBudget" | "memoryFile" | "deadline"> {
  learnId: string;
  options: BatchOptions<unknown>;
  /** Of the memory in use, on which every run that is given a memory depends. */
  memoryVersion: string;
  onProgress?(progress: LearnProgress): void;
}

export interface Stage {
  /** In the ids of its runs, and in words. */
  name: string;
  words: string;
  /** Whatever else its runs depend on, such as the memory that they are shown. */
  variant?: unknown;
}

/** Makes every step of `learn` a stored run under one budget, so that none is paid for twice. */
export class Runner {
  /** Of every run so far, those from the journal included. */
  usage: Usage = NO_USAGE;

  constructor(private readonly settings: RunnerSettings) {}

  /** A result for each row, in their order. */
  async run<Task extends JournalRow>(
    { name, words, variant }: Stage,
    rows: readonly Task[],
    own: (row: Task) => SolveOptions<unknown, unknown>,
  ): Promise<Result<unknown>[]> {
    const { learnId, options, memoryVersion, onProgress, ...shared } = this.settings;
    const plan: Plan<Task> = {
      ...shared,
      runIdOf: (row) =>
        runIdOf(`${learnId}/${name}`, row.id, [contentOf(row), row.answer, variant, memoryVersion]),
      optionsFor: (row) => ({
        ...row.options,
        lessons: false,
        draft: undefined,
        metadata: { learnId },
        ...own(row),
      }),
    };
    const results: Result<unknown>[] = [];
    const tell = (): void =>
      onProgress?.({ learnId, stage: words, done: results.length, total: rows.length });
    if (rows.length > 0) tell();
    for await (const { row, result } of evaluate(rows, options, plan)) {
      this.usage = addUsage(this.usage, result.usage);
      const { stopReason, message } = result;
      if (stopReason === "budget" || stopReason === "aborted")
        throw new LearnStopped(stopReason, message);
      requireFair(row, result);
      results.push(result);
      tell();
    }
    if (results.length < rows.length) throw new LearnStopped("aborted", "Interrupted.");
    return results;
  }
}
