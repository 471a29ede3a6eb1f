import type { Asked, Brief } from "./brief.js";
import type { Usage } from "./budget.js";
import type { EventOf } from "./events.js";
import type { Example, Guess, RecalledExample } from "./examples.js";
import type { Lesson, RecalledLesson } from "./lessons.js";
import type { Model, ModelControls, ModelLike, ModelRequest, Reply } from "./model.js";
import type { Nesting } from "./run-frame.js";
import type { Act, Attempt, JudgedTrial, Trial } from "./trial.js";
import type { Basis, Judgement } from "./verdict.js";

export type Awaitable<T> = T | Promise<T>;

/** Besides the brief and what memory gives, the strategy decides which of these an actor is given. */
export interface ActorInput<Task, Output> extends Brief<Task> {
  lessons: readonly Lesson[];
  /** Like tasks with their right outputs, nearest first. Set if there are any. */
  examples?: readonly Example[];
  /** @internal The values of an enum among which memory expects the right one. */
  shortlist?: readonly string[];
  /** What `learn` added to the user's instructions. */
  instruction?: string;
  /** The sliding window, oldest first. */
  reflections: readonly string[];
  /** The output of the trial before. */
  lastAttempt?: Output;
  /** The feedback on the trial before. */
  feedback?: string;
  /** The trial's number, if the prompt is to give it so that it differs from the earlier prompts. */
  sampleNumber?: number;
  /** Every earlier trial, whatever the strategy: for carrying `state` forward. */
  trials: readonly Trial<Output>[];
}

export type Actor<Task = string, Output = string> = (
  input: ActorInput<Task, unknown>,
  context: Context,
) => Awaitable<Output | Act<Output>>;

/**
 * @internal Gives the actions of a win that mattered. An actor that has one, as its `shorten`,
 * takes its examples as procedures.
 */
export type Shorten = (
  asked: Asked<unknown>,
  trial: Trial<unknown>,
  context: Context,
) => Promise<readonly string[]>;

export interface Submission<Task, Output> extends Brief<Task>, Attempt<Output> {
  /** The earlier trials. */
  trials: readonly Trial<unknown>[];
  /** @internal */
  recallPrecedents?: Memory<Task>["recallPrecedents"];
}

/** Judges an output. A throw makes the trial unjudged. */
export type Critic<Task = string, Output = string> = (
  submission: Submission<Task, Output>,
  context: Context,
) => Awaitable<Judgement>;

/** What a run knows of a critic without calling it. Give them with `defineCritic`. */
export interface CriticTraits {
  /** What its pass rests on. Unset: `model` if it calls one, else `check`. */
  basis?: Basis;
  /** Data that tells it from other critics. A stored run resumes only with the same. */
  identity?: unknown;
  /** Once this changes, a stored run's outputs are judged afresh. It is asked for once a run. */
  version?(): string | undefined;
  /** `allOf` and `anyOf` run the lowest first. Unset: 1 for the basis `model`, 2 for `human`, else 0. */
  order?: number;
  /** It counts votes, and passes the answer that leads by this many. */
  lead?: number;
  /** It may stop the run to wait, so the run must have a store. */
  waits?: boolean;
  /** @internal It joins several critics, of which one is a program. */
  hasCheck?: boolean;
}

export interface ReflectorInput<Task, Output> extends Brief<Task> {
  trial: JudgedTrial<Output>;
  /** Earlier reflections, oldest first. */
  reflections: readonly string[];
}

/** Says what went wrong and what to do next. */
export type Reflector<Task = string, Output = string> = (
  input: ReflectorInput<Task, Output>,
  context: Context,
) => Awaitable<string>;

export interface Outcome<Task> extends Asked<Task> {
  trials: readonly Trial<unknown>[];
  /** Each with the trial that it was first recalled for. */
  lessons: readonly (RecalledLesson & { trial: number })[];
  /** Those recalled before the first trial. */
  examples?: readonly RecalledExample[];
  /** The model that made the last trial, if the strategy chose another than the run's own. */
  escalatedTo?: string;
  /** @internal The actor's, if it has one. */
  shorten?: Shorten;
}

/** @internal */
export interface GuessingRun {
  /** The outputs that its schema allows, if it lists them. */
  labels?: readonly string[];
  /** It is held to `maxError`, so that only a person teaches. */
  isGated?: boolean;
  /** Its own example is hidden from it. */
  isLabelled?: boolean;
}

/** Lessons and examples across runs. If a method throws, the run says so in a notice and goes on. */
export interface Memory<Task = string> {
  /** Whose memory it is. A run that is given it has that scope, and one of another scope refuses it. */
  readonly scope?: string;
  /** Shown to every trial, after the task. */
  readonly instruction?: string;
  /** The examples for all of a run's trials, nearest first. */
  recallExamples?(brief: Brief<Task>, context: Context): Awaitable<readonly RecalledExample[]>;
  /** @internal In its place, for an actor that follows procedures. */
  recallProcedures?: Memory<Task>["recallExamples"];
  /** @internal For a model critic: like outputs, with people's verdicts on them. */
  recallPrecedents?(
    judged: Asked<Task> & { output: unknown; criteria: string },
    context: Context,
  ): Promise<readonly Example[]>;
  /** @internal The same memory for one run, with `guess`. */
  guessing?(run: GuessingRun): Memory<Task>;
  /** @internal */
  guess?(asked: Asked<Task>, context: Pick<Context, "notice" | "controls">): Promise<Guess>;
  /** @internal The lead at which it answers by itself, if `learn` has found one. */
  readonly sure?: number;
  /**
   * The lessons for the next trial: before the first, and with `feedback` after each failure.
   * They take the place of `recalled`, those of the trial before; an empty answer keeps those.
   */
  recall(
    query: Asked<Task> & { feedback?: string; recalled: readonly RecalledLesson[] },
    context: Context,
  ): Awaitable<readonly RecalledLesson[]>;
  /**
   * When a run has ended for good; after a crash it may be called again for the same run. It may
   * return the lessons that it kept, for the user to see.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a function with no return must fit
  learn?(outcome: Outcome<Task>, context: Context): Awaitable<readonly Lesson[] | void>;
}

export interface ModelCall extends ModelRequest {
  /** Defaults to the role's model. */
  model?: ModelLike;
  /** Receives the answer as it is written; `undefined` voids the text so far. */
  onText?(text: string | undefined): void;
}

/** What a run has done so far. Traces would not tell: a trial that gives up or is killed leaves none. */
export interface RunEffects {
  /** Those of its scope in the outermost run and all runs within it, oldest first, from before a resume too. */
  all(): EventOf<"effect">[];
  /** Whether it was done within this context. */
  isOwn(effect: EventOf<"effect">): boolean;
}

/**
 * All that a role has of its run; the built-in roles use nothing else. It may be destructured or
 * copied with `{ ...context }`. What goes through `generate`, `effect` and `random` is journaled
 * under its name, which must be unique within one call of the role, and is not done again on resume.
 */
export interface Context {
  readonly runId: string;
  /** @internal The outermost run's id, under which this one is stored too. */
  readonly storedRunId: string;
  /** The trial's number. */
  readonly trial: number;
  /** Fires when the caller aborts or the run's time is up. */
  readonly signal: AbortSignal;
  /** The score that passes. */
  readonly threshold: number;
  /** For one call or check, if the user set it. */
  readonly timeoutSeconds: number | undefined;
  /** A model call that counts toward the budget. `replayed` marks an answer from the journal. */
  generate(name: string, call: ModelCall): Promise<Reply & { replayed: boolean }>;
  /** The tokens that a prompt may take, leaving room for the reply; Infinity if unknown. */
  promptRoom(model?: ModelLike): Promise<number>;
  /**
   * Does `work` once. On resume another `input` is an error. A throw records nothing. `kind` tells
   * readers of the journal what the value is.
   */
  effect<T>(
    name: string,
    input: unknown,
    work: (context: Context) => Awaitable<T>,
    kind?: string,
  ): Promise<T>;
  /** Does `work` once for the whole run, whichever role asks first. Its model is the critic's. */
  oncePerRun<T>(name: string, work: (context: Context) => Awaitable<T>, kind?: string): Promise<T>;
  /** From 0 up to 1. */
  random(name: string): Promise<number>;
  /** Emits an `output-delta`; `undefined` voids the text so far. */
  preview(text: string | undefined): void;
  /** Tells the user something that is no result. */
  notice(message: string): void;
  /** The role's model, if it has one. */
  readonly model?: Model;
  /** Whose data the run is. */
  readonly scope: string;
  readonly effects: RunEffects;
  /** Whether the run has a store, and so can wait for a person. */
  readonly isStored: boolean;
  /** False under `learn` and `bench`, unless they are told otherwise: nothing outside the run may be changed. */
  readonly allowWrites: boolean;
  /** For a model's own methods, or an embedder: the signal, the timeout and where to report. */
  readonly controls: ModelControls;
  /** The replies to this role's model calls so far, those within its effects included. */
  readonly replies: readonly Reply[];
  /** Counts what the role spent outside `generate`, such as in another program, and tells the user. */
  charge(usage: Usage, message: string): void;
  /** Stops the run if its tokens or dollars are spent. Call it before work that is to be charged. */
  requireBudget(): void;
  /** Reserves a place for a nested run. `solve` calls it when it is given this context as `parent`. */
  nest(name: string): Nesting;
}
