import type { Document, FileDocument } from "../core/brief.js";
import type { Budget } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import type { RunEvent } from "../core/events.js";
import type { ModelLike } from "../core/model.js";
import { type OptionTable, SHAPES_WORK, under } from "../core/options.js";
import type { Actor, Context, Critic, Memory, Reflector } from "../core/roles.js";
import {
  ANYTHING,
  COUNT,
  FLAG,
  FUNCTION,
  oneOf,
  POSITIVE,
  RUN_ID,
  SCORE,
  TEMPERATURE,
  TEXT,
  WHOLE,
  WORDS,
} from "../core/rules.js";
import type { Attempt } from "../core/trial.js";
import type { Verdict } from "../core/verdict.js";
import type { Schema } from "../critics/schema.js";
import type { LessonOptions } from "../memory/options.js";
import { LESSON_OPTIONS } from "../memory/options.js";
import type { ModelOptions } from "../models/options.js";
import { MODEL_OPTIONS } from "../models/options.js";
import type { Store } from "../store/store.js";
import { STRATEGIES, type StrategyName } from "../strategies/named.js";
import type { Strategy } from "../strategies/strategy.js";

/** What `solve`, `stream` and every job take. */
export interface RunOptions<Task = string> extends ModelOptions {
  /** The actor's model, and the default for the other roles. */
  model?: ModelLike;
  criticModel?: ModelLike;
  reflectorModel?: ModelLike;
  /** A stronger model, to which `auto` turns when that is worth its price. */
  escalateTo?: ModelLike;
  /** What to do with every task, or a persona: a model actor's system prompt. */
  instructions?: string;
  /** Texts, pictures and PDFs that the actor, the critic and the reflector see. */
  documents?: readonly (string | Document | FileDocument)[];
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
  /** False ends the run at a call of a tool that is not read-only. That is the default of `learn` and `bench`. */
  allowWrites?: boolean;
  /** Whose data the run is. Nothing crosses from one scope to another. Default `default`. */
  scope?: string;
  /** The name of the program that it is a run of. Within the scope, each has its own memory. */
  program?: string;
  /** @internal */
  isMeasurement?: boolean;
  /** Settings for the built-in memory, which is on if there is a store; your own memory; or false. */
  lessons?: LessonOptions | Memory<Task> | boolean;
  /**
   * The name of the track record from which `auto` learns which moves pay; or
   * false. By default the scope's, if lessons are being learned into the `store`.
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
  /** What a task must fit. One that does not is refused. */
  inputSchema?: Schema;
  /** Makes the task of a record of inputs, with `{{name}}` for each. Memory goes by the inputs alone. */
  template?: string;
  /** A model actor reasons before it answers. The reasoning is the trial's `trace`. */
  stepByStep?: boolean;
  /** A model actor's whole reply is the output, also where it only presents one code block. */
  wholeReply?: boolean;
  /**
   * The share of wrong outputs that you can bear among those that pass with no person. Any other
   * waits for a review. It needs a `store`, keeps reviewed examples, and lets memory answer.
   */
  maxError?: number;
  /** @internal With `maxError`: the right answer is at hand, so the run waits for it in any case. */
  isLabelled?: boolean;
  /** Existing work, judged as the first trial. */
  draft?: NoInfer<Output> | string;
  /** A trial of another run, taken as the first with its verdict and at no cost. */
  firstTrial?: Attempt<NoInfer<Output>> & { verdict: Verdict };
}

const [strategyNames, isStrategyName] = oneOf(Object.keys(STRATEGIES));

/** What the three other models' rows have in common with the actor's. */
const MODEL = { rule: ANYTHING, identity: ["run", "batch", "bench"], portable: true } as const;

export const BUDGET_OPTIONS = under("Limits", {
  trials: {
    rule: COUNT,
    default: 3,
    flag: "--max-trials N",
    help: "the cap on trials",
    portable: true,
  },
  tokens: {
    rule: COUNT,
    flag: "--budget-tokens N",
    help: "stop once all roles have used this many tokens",
    portable: true,
  },
  usd: {
    rule: POSITIVE,
    flag: "--budget-usd N",
    help: "stop once they have cost this many dollars",
    portable: true,
  },
  seconds: { rule: POSITIVE, flag: "--budget-seconds N", help: "stop after this many seconds" },
}) satisfies OptionTable<Budget>;

/** Read by `settingsOf`. */
export const SETTING_OPTIONS = {
  ...under("Models", {
    model: {
      ...MODEL,
      flag: "--model MODEL",
      help: "ollama:, openai:, anthropic:, google:, deepseek:, openrouter:, compat: or local:NAME (default: what is available)",
    },
    criticModel: {
      ...MODEL,
      flag: "--critic-model MODEL",
      help: "the critic's model (default: --model)",
    },
    reflectorModel: {
      ...MODEL,
      flag: "--reflector-model MODEL",
      help: "the reflector's model (default: --model)",
    },
    escalateTo: {
      ...MODEL,
      flag: "--escalate-to MODEL",
      help: "a stronger model, for when the auto strategy finds it worth its price",
    },
    maxOutputTokens: {
      rule: COUNT,
      flag: "--max-output-tokens N",
      help: "the cap on one reply",
      identity: ["bench"],
      portable: true,
    },
    temperature: {
      rule: TEMPERATURE,
      flag: "--temperature N",
      help: "the actor's temperature, unless the strategy sets one",
      ...SHAPES_WORK,
    },
    seed: {
      rule: WHOLE,
      flag: "--seed N",
      help: "make sampling repeatable, where the provider can",
      ...SHAPES_WORK,
    },
  }),
  ...MODEL_OPTIONS,
  budget: { rule: ["an object", isRecord], fields: BUDGET_OPTIONS },
  timeoutSeconds: {
    rule: POSITIVE,
    flag: "--timeout SECONDS",
    heading: "Limits",
    help: "for one model call or check",
    portable: true,
  },
  threshold: {
    rule: SCORE,
    default: 8,
    flag: "--threshold N",
    heading: "Judging",
    help: "the model critic's passing score, 0 to 10",
    identity: ["run", "batch", "bench"],
    portable: true,
  },
  allowWrites: { rule: FLAG },
  scope: { ...LESSON_OPTIONS.scope, heading: "Store" },
  program: { ...LESSON_OPTIONS.program, heading: "Task" },
  isMeasurement: { rule: FLAG },
  runId: {
    rule: RUN_ID,
    flag: "--run-id ID",
    heading: "Store",
    help: "name the run; the same command with the same id resumes it",
  },
  parent: { rule: ["the context that a role was given", (given) => "nest" in Object(given)] },
  signal: { rule: ["an AbortSignal", (signal) => isRecord(signal) && "aborted" in signal] },
} as const satisfies OptionTable;

/** Read by `resolveRoles`. */
export const ROLE_OPTIONS = {
  ...under("Task", {
    instructions: {
      rule: TEXT,
      flag: "--instructions TEXT",
      help: "what to do with every task, or a persona: text or @file",
      input: "text",
      identity: ["run", "bench"],
    },
    documents: {
      rule: [
        "a list of texts, of { name, text } or of { name, data }",
        (list) =>
          Array.isArray(list) &&
          list.every((item) => item?.data || typeof (item?.text ?? item) === "string"),
      ],
      flag: "--context FILE...",
      help: "a text, picture or PDF that every role sees",
      input: "documents",
      identity: ["run", "bench"],
    },
  }),
  ...under("Loop", {
    strategy: {
      rule: [
        `${strategyNames} (in the library, also a function)`,
        (s) => typeof s === "function" || isStrategyName(s),
      ],
      default: "auto",
      flag: "--strategy NAME",
      help: Object.keys(STRATEGIES).join(", "),
      identity: ["run", "batch"],
      portable: true,
    },
    reflectionWindow: {
      rule: COUNT,
      default: 3,
      flag: "--reflection-window N",
      help: "how many reflections the actor sees",
      ...SHAPES_WORK,
    },
  }),
} as const satisfies OptionTable;

/** Also read by `resolveRoles`. A job that makes its own actor and critic has only some of them. */
export const OWN_ROLE_OPTIONS = {
  ...under("Task", {
    actor: { rule: FUNCTION },
    critic: { rule: ["a function; join several with allOf", FUNCTION[1]], identity: ["run"] },
    reflector: { rule: FUNCTION },
    schema: {
      rule: ANYTHING,
      flag: "--schema FILE",
      help: "a JSON Schema that the output must match",
      input: "schema",
      identity: ["run"],
    },
    inputSchema: {
      rule: ANYTHING,
      flag: "--input-schema FILE",
      help: "a JSON Schema that a task must match; its properties are a row's columns",
      input: "schema",
    },
    template: {
      rule: WORDS,
      flag: "--template TEXT",
      help: "the task, with {{name}} for each input or column: text or @file",
      input: "text",
      identity: ["run", "bench"],
    },
    stepByStep: {
      rule: FLAG,
      flag: "--step-by-step",
      help: "reason before answering; the reasoning stays out of the output",
      identity: ["run", "batch", "bench"],
      portable: true,
    },
    wholeReply: {
      rule: FLAG,
      flag: "--whole-reply",
      help: "keep the fence and the remarks around a code block",
      identity: ["run", "batch", "bench"],
      portable: true,
    },
    draft: {
      rule: ANYTHING,
      flag: "--draft FILE",
      help: "existing work, judged as the first trial",
      input: "file",
      identity: ["run"],
    },
    isLabelled: { rule: FLAG },
    firstTrial: {
      rule: ["a trial of a result", (trial) => isRecord(trial) && isRecord(trial.verdict)],
      identity: ["run"],
    },
  }),
  maxError: {
    rule: [
      "a share from 0.001 to 0.5, such as 0.05 for 5%",
      (share: unknown) => typeof share === "number" && share >= 0.001 && share <= 0.5,
    ],
    flag: "--max-error SHARE",
    heading: "Judging",
    help: "pass only what reviews show to be wrong at most this often; the rest waits for `reflexion review`",
    identity: ["run", "batch"],
    portable: true,
  },
} as const satisfies OptionTable;

/** Read by `runJob`. */
export const JOURNAL_OPTIONS = {
  lessons: {
    rule: [
      "true, false, settings or a memory",
      (value) => typeof value === "boolean" || isRecord(value),
    ],
    fields: LESSON_OPTIONS,
    flag: "--no-lessons",
    heading: "Lessons",
    help: "use and keep no lessons, and no track record",
    identity: ["batch"],
    portable: true,
  },
  trackRecord: {
    rule: ["the name of a scope, or false", (scope) => scope === false || RUN_ID[1](scope)],
  },
  store: {
    rule: [
      "a path or a store",
      (store) => typeof store === "string" || (isRecord(store) && "runs" in store),
    ],
    flag: "--store PATH",
    heading: "Store",
    help: "where runs and lessons are kept, or a postgres:// URL (default: .reflexion/)",
  },
  metadata: { rule: ANYTHING },
  onEvent: { rule: FUNCTION },
} as const satisfies OptionTable;

export const RUN_OPTIONS = {
  ...ROLE_OPTIONS,
  ...SETTING_OPTIONS,
  ...JOURNAL_OPTIONS,
} satisfies OptionTable<RunOptions>;
export const SOLVE_OPTIONS = {
  ...OWN_ROLE_OPTIONS,
  ...RUN_OPTIONS,
} satisfies OptionTable<SolveOptions>;

/** The options that have a row in `Table`. */
export type OptionsIn<
  Table extends { [Name in keyof Table]: Name extends keyof SolveOptions ? unknown : never },
  Task,
> = Pick<SolveOptions<Task, unknown>, keyof Table & keyof SolveOptions>;

/** For the jobs whose output a model can also review. */
export const RUBRIC_OPTION = {
  rule: ANYTHING,
  flag: "--rubric TEXT",
  heading: "Judging",
  help: "criteria for a model critic: text, @file or -",
  input: "text",
  identity: ["critic", "bench"],
} as const;
