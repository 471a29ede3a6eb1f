import { runIdOf } from "../batch/tasks.js";
import { addUsage, NO_USAGE, type Usage } from "../core/budget.js";
import { ReflexionError } from "../core/errors.js";
import type { SharedBudget } from "../core/meter.js";
import type { Result } from "../core/result.js";
import { NODE_HOST } from "../host.js";
import type { SolveOptions } from "../run/options.js";
import { runJob } from "../run/run-job.js";
import { solveJob } from "../run/solve-job.js";
import { inParallel } from "../system/parallel.js";
import type { LearnProgress } from "./options.js";
import type { LearnTask } from "./tasks.js";

type Options = SolveOptions<unknown, unknown>;

/** The budget ran out or the caller aborted. The same call goes on from there. */
export class LearnStopped extends Error {
  constructor(
    readonly reason: "budget" | "aborted",
    message: string,
  ) {
    super(message);
  }
}

interface RunnerSettings {
  learnId: string;
  options: Options;
  concurrency: number;
  sharedBudget?: SharedBudget;
  memoryFile: string;
  /** Of the memory in use, on which every run that is given a memory depends. */
  memoryVersion: string;
  onProgress?(progress: LearnProgress): void;
}

/** Makes every step of `learn` a stored run under one budget, so that none is paid for twice. */
export class Runner {
  /** Of every run so far, those from the journal included. */
  usage: Usage = NO_USAGE;
  private readonly deadline: number | undefined;

  constructor(private readonly settings: RunnerSettings) {
    const { seconds } = settings.options.budget ?? {};
    this.deadline = seconds && performance.now() + 1000 * seconds;
  }

  /** `variant` is whatever else the run depends on, such as the memory that it is shown. */
  async run(
    stage: string,
    task: Pick<LearnTask, "id" | "task" | "content" | "options">,
    own: Options,
    variant?: unknown,
  ): Promise<Result<unknown>> {
    const { learnId, options, sharedBudget, memoryFile, memoryVersion } = this.settings;
    const seconds = this.deadline && Math.max(1e-9, (this.deadline - performance.now()) / 1000);
    const all: Options = {
      ...options,
      ...task.options,
      lessons: false,
      ...own,
      runId: runIdOf(`${learnId}/${stage}`, task.id, [
        task.content,
        variant,
        ...(own.lessons ? [memoryVersion] : []),
      ]),
      budget: { trials: options.budget?.trials, seconds },
      metadata: { learnId },
    };
    const result = await runJob(solveJob, task.task, all, NODE_HOST, { sharedBudget, memoryFile });
    this.usage = addUsage(this.usage, result.usage);
    const { stopReason, message, errorCode = "role" } = result;
    if (stopReason === "budget" || stopReason === "aborted")
      throw new LearnStopped(stopReason, message);
    // A reply that cannot be read is the model's failure at the task. Any other error would skew the choice.
    if (stopReason === "error" && errorCode !== "unreadable" && errorCode !== "context-overflow")
      throw new ReflexionError(errorCode, `Task ${task.id}: ${message}`);
    return result;
  }

  /** Does a stage's work on each item, and tells of its progress. */
  async each<Item, Value>(
    stage: string,
    items: readonly Item[],
    work: (item: Item) => Promise<Value>,
  ): Promise<Value[]> {
    const { learnId, concurrency, onProgress } = this.settings;
    const values: Value[] = [];
    let done = 0;
    const tell = (): void => onProgress?.({ learnId, stage, done, total: items.length });
    if (items.length > 0) tell();
    await inParallel(items, concurrency, async (item, index) => {
      values[index] = await work(item);
      done++;
      tell();
    });
    return values;
  }
}
