import type { Model, ModelLike } from "../core/model.js";
import type { OptionTable, WithDefaults } from "../core/options.js";
import type { Result } from "../core/result.js";
import type { Awaitable, Memory } from "../core/roles.js";
import type { Roles } from "../core/run.js";
import type { Hooks } from "../core/run-to-end.js";
import type { Stop } from "../core/strategy.js";
import type { JudgedTrial } from "../core/trial.js";
import type { LessonOptions } from "../memory/options.js";
import type { ModelOptions } from "../models/options.js";
import type { Store } from "../store/store.js";
import type { Circumstances } from "./confident.js";
import type { SolveOptions } from "./options.js";

/** What a run needs of its platform. It is handed in, so that the loop itself runs anywhere. */
export interface Host {
  /** `named` lists the run's models, the actor's first. */
  modelResolver(
    options: ModelOptions,
    named: readonly (ModelLike | undefined)[],
  ): (model: ModelLike) => Model;
  openStore(location: string): Promise<Store>;
  openMemory(store: Store | undefined, options: LessonOptions): Promise<Memory<unknown>>;
  /** The roles with what memory answers and `maxError` add to them. Both need a store or a file. */
  withConfidence?<Task>(
    roles: Roles<Task, unknown>,
    circumstances: Circumstances<Task>,
  ): Promise<Roles<Task, unknown>>;
  warn(message: string): void;
}

/** An effect as a person who follows the run reads it. */
export interface EffectSummary {
  mark: string;
  title: string;
  headline: string;
  thought?: string;
  /** What came of it. */
  body?: string;
}

/** One kind of work. This part imports nothing heavy, as `--help` reads it for every job. */
export interface Job<Options = never, Outcome = Result<unknown>, Task = string> {
  /** Its command, which is also stored with each run that the command starts. */
  name: string;
  /** What the help calls the task. */
  argument: string;
  /** Makes the argument optional. */
  defaultTask?: string;
  summary: string;
  examples: string[];
  options: OptionTable;
  /** Flags of the command that are no options: `--out`, and those that make a critic and tools. */
  takes?: ("out" | "critic" | "tools")[];
  /** How to show its effects, by their kind. */
  effects?: Record<string, (value: never) => EffectSummary>;
  load(): Promise<JobCode<Options, Outcome, Task>>;
}

/** A job as the registry has it. The command checks its options when it runs. */
// biome-ignore lint/suspicious/noExplicitAny: each job has types of its own
export type AnyJob = Job<any, any, any>;

export interface JobCode<Options = never, Outcome = Result<unknown>, Task = string> {
  /** Turns a checked call, with the defaults of the job's own options, into roles for the loop. */
  prepare(task: Task, options: Options, resources: Resources): Awaitable<Prepared<Options, Task>>;
  /** Adds what can be worked out from a result, also from a stored one. */
  finish?(result: Result<unknown>): Outcome;

  // For the command.

  /** Before anything is stored: may refuse to start, or work out flags that were not given. */
  completeFlags?(flags: never, argument: string): Awaitable<object>;
  /** Whether to look for a model if none is named. By default, unless a draft is only to be checked. */
  needsModel?(flags: never): boolean;
  /** It adds to a store that exists or is named, but makes none of its own accord. */
  changesNothing?: boolean;
  /** It judges work that is already done, so there are no trials to tell of. */
  isOnlyVerdict?: boolean;
  /** Whether its own checks can judge a draft. */
  judgesWithoutModel?(flags: never): boolean;
  /** An output as a person reads it. By default text as it is, and anything else as JSON. */
  format?(output: never): string;
  /** Lines for after the summary, such as the evidence. */
  report?(result: Outcome): string[];
}

/** What `prepare` is given, for a job with this table. */
export type JobOptions<Options, Table> = WithDefaults<Options, Omit<Table, keyof SolveOptions>>;

export interface Resources {
  host: Host;
  /** Opens the store if it is a path, and then closes it when the run ends. */
  useStore(store: Store | string): Promise<Store>;
  /** Has `cleanUp` called when the run ends, however it ends. */
  onEnd(cleanUp: () => Promise<void>): void;
}

/** What is left of `Options` for the loop. One that the loop does not know, and nobody took, does not compile. */
export type LoopOptions<Options, Task, Output = unknown> = Omit<
  SolveOptions<Task, unknown>,
  "critic" | "reflector"
> &
  Pick<SolveOptions<Task, Output>, "critic" | "reflector"> &
  Partial<Record<Exclude<keyof Options, keyof SolveOptions>, never>>;

export interface Prepared<Options, Task = string> extends Hooks<unknown> {
  options: LoopOptions<Options, Task, never>;
  /** Ends the run after a trial, whatever the strategy would do. */
  stopAfter?(trial: JudgedTrial<unknown>): Stop | undefined;
  /** For the built-in memory. The user's settings outrank them. */
  lessonDefaults?: LessonOptions;
  /** The scope of the repository that is worked on, for a store that is not that repository's own. */
  repositoryScope?: string;
  /** The kind of work that its model's track record is kept for. Unset: none is kept. */
  trackedAs?: string;
  /** Each output is one reply of the model, and making it changes nothing else. */
  isReply?: boolean;
}
