import type { Budget } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import type { ModelLike } from "../core/model.js";
import type { Actor, Context, Critic, Document, Memory, Reflector } from "../core/roles.js";
import {
  ANYTHING,
  COUNT,
  checkFields,
  FLAG,
  FUNCTION,
  oneOf,
  POSITIVE,
  RUN_ID,
  type Rule,
  SCORE,
  TEMPERATURE,
  TEXT,
  WHOLE,
} from "../core/rules.js";
import { Step } from "../core/step.js";
import { STRATEGIES, type Strategy, type StrategyName } from "../core/strategies.js";
import { asText } from "../core/text.js";
import type { Attempt } from "../core/trial.js";
import type { Verdict } from "../core/verdict.js";
import type { Schema } from "../critics/schema.js";
import type { LessonOptions } from "../lessons/options.js";
import { type ModelOptions, THINKING_LEVELS } from "../models/options.js";
import { isPrice } from "../models/prices.js";
import type { Store } from "../store/store.js";

/** What `solve`, `stream` and every job take. */
export interface RunOptions<Task = string> extends ModelOptions {
  /** The actor's model, and the default for the other roles. */
  model?: ModelLike;
  criticModel?: ModelLike;
  reflectorModel?: ModelLike;
  /** Where `auto` moves when a failure comes back. */
  escalateTo?: ModelLike;
  /** A model actor's persona: its system prompt. */
  instructions?: string;
  /** Reference text that the actor, the critic and the reflector see. */
  documents?: readonly (string | Document)[];
  /** Default `auto`. */
  strategy?: StrategyName | Strategy;
  budget?: Budget;
  /** The score that passes. Default 8. */
  threshold?: number;
  /** How many of the latest reflections an actor sees. Default 3. */
  reflectionWindow?: number;
  /** The actor's, unless the strategy sets one. Unset leaves it to the provider. */
  temperature?: number;
  /** Makes sampling repeatable, where the provider can. */
  seed?: number;
  maxOutputTokens?: number;
  /** For one model call or check. */
  timeoutSeconds?: number;
  /** Settings for the built-in memory, which is on if there is a store; your own memory; or false. */
  lessons?: LessonOptions | Memory<Task> | boolean;
  /**
   * The scope of the track record from which `auto` learns whether the model copies its drafts; or
   * false. By default that of the lessons, if they are being learned into the `store`.
   */
  trackRecord?: string | false;
  /** A store, or the path of one. Without it nothing is written to disk. */
  store?: Store | string;
  /** With a store, the same id resumes the run. In a nested run, its name within the parent's role. */
  runId?: string;
  /** Anything of yours, kept with a stored run. */
  metadata?: unknown;
  /** A role's context, to nest this run in its run: they share budget, signal, journal and models. */
  parent?: Context;
  signal?: AbortSignal;
  /** Hears each event, nested runs' included. If it throws, the run goes on. */
  onEvent?(event: RunEvent): void;
}

export interface SolveOptions<Task = string, Output = string> extends RunOptions<Task> {
  /** In place of a model actor. */
  actor?: Actor<Task, Output>;
  /** By default the schema alone or, without one, a model that judges by the task. */
  critic?: Critic<Task, NoInfer<Output>>;
  reflector?: Reflector<Task, NoInfer<Output>>;
  /** Types the output. One that does not match fails, and reaches no critic. */
  schema?: Schema;
  /** A model actor reasons before it answers. The reasoning is the trial's `trace`. */
  stepByStep?: boolean;
  /** Existing work, judged as the first trial. */
  draft?: NoInfer<Output> | string;
  /** A trial of another run, taken as the first with its verdict and at no cost. */
  firstTrial?: Attempt<NoInfer<Output>> & { verdict: Verdict };
}

const [strategyNames, isStrategyName] = oneOf(Object.keys(STRATEGIES));

export const RUN_RULES: Record<keyof RunOptions, Rule> = {
  model: ANYTHING,
  criticModel: ANYTHING,
  reflectorModel: ANYTHING,
  escalateTo: ANYTHING,
  baseUrl: TEXT,
  contextWindow: COUNT,
  thinking: oneOf(THINKING_LEVELS),
  price: [
    "{ input, output } in dollars per million tokens, or one for each model id",
    (price) => isPrice(price) || (isRecord(price) && Object.values(price).every(isPrice)),
  ],
  instructions: TEXT,
  documents: [
    "a list of texts or of { name, text }",
    (list) => Array.isArray(list) && list.every((item) => typeof (item?.text ?? item) === "string"),
  ],
  strategy: [`a function or ${strategyNames}`, (s) => typeof s === "function" || isStrategyName(s)],
  budget: ["an object", isRecord],
  threshold: SCORE,
  reflectionWindow: COUNT,
  temperature: TEMPERATURE,
  seed: WHOLE,
  maxOutputTokens: COUNT,
  timeoutSeconds: POSITIVE,
  lessons: [
    "true, false, settings or a memory",
    (value) => typeof value === "boolean" || isRecord(value),
  ],
  trackRecord: ["the name of a scope, or false", (scope) => scope === false || RUN_ID[1](scope)],
  store: [
    "a path or a store",
    (store) => typeof store === "string" || (isRecord(store) && "runs" in store),
  ],
  runId: RUN_ID,
  metadata: ANYTHING,
  parent: ["the context that a role was given", (context) => context instanceof Step],
  signal: ["an AbortSignal", (signal) => isRecord(signal) && "aborted" in signal],
  onEvent: FUNCTION,
};

export const SOLVE_RULES: Record<keyof SolveOptions, Rule> = {
  ...RUN_RULES,
  actor: FUNCTION,
  critic: ["a function; join several with allOf", FUNCTION[1]],
  reflector: FUNCTION,
  schema: ANYTHING,
  stepByStep: FLAG,
  draft: ANYTHING,
  firstTrial: ["a trial of a result", (trial) => isRecord(trial) && isRecord(trial.verdict)],
};

const BUDGET_RULES: Record<keyof Budget, Rule> = {
  trials: COUNT,
  tokens: COUNT,
  usd: POSITIVE,
  seconds: POSITIVE,
};

export function checkCall<Task>(task: Task, options: SolveOptions<Task, unknown>): void {
  if (task == null || !asText(task).trim())
    throw usageError("The task is empty. Say what is to be done.");
  if (!isRecord(options))
    throw usageError("Options are needed, with at least a `model` or an `actor`.");
  checkFields(options, SOLVE_RULES);
  checkFields(options.budget ?? {}, BUDGET_RULES, "budget.");
  if (options.parent && options.store) {
    throw usageError("A nested run is kept in its parent's store. Leave out `store`.");
  }
  if (options.trackRecord && options.store === undefined) {
    throw usageError("A track record needs somewhere to be kept. Pass a `store`.");
  }
  if (options.draft !== undefined && options.firstTrial) {
    throw usageError("`draft` and `firstTrial` are both the first trial. Give one of them.");
  }
}
