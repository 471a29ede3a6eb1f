import { REACT_OPTIONS, type ReactOptions } from "../agents/options.js";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { type OptionTable, omit, under } from "../core/options.js";
import {
  ANYTHING,
  COUNT,
  checked,
  FLAG,
  FUNCTION,
  oneOf,
  oneOrMore,
  POSITIVE,
  TEXT,
  WHOLE,
  WORDS,
} from "../core/rules.js";
import { SEARCH_OPTIONS } from "../documents/options.js";
import { CODE_OPTIONS } from "../jobs/code/options.js";
import { SANDBOX_OPTIONS, type SandboxOptions } from "../jobs/code/sandbox-options.js";
import {
  RUBRIC_OPTION,
  RUN_OPTIONS,
  type RunOptions,
  SOLVE_OPTIONS,
  type SolveOptions,
} from "../run/options.js";
import type { EmbedderLike } from "../search/embedder.js";
import { STRATEGIES, type StrategyName } from "../strategies/named.js";
import type { Strategy } from "../strategies/strategy.js";
import { ALLOW_WRITES, BATCH_OPTIONS, ROW_OPTIONS, type RowOptions } from "../tasks/options.js";

/** What a model gets with a question: all its paragraphs, the two that hold the answer, none, or tools. */
export const QA_MODES = ["context", "supporting", "closed-book", "react"] as const;
export type QaMode = (typeof QA_MODES)[number];

/** A strategy as it is compared. */
export interface Contender {
  name: string;
  strategy: StrategyName | Strategy;
  /** It learns from task to task, in a memory of its own, and so makes its own first attempts. */
  lessons?: boolean;
  /** With `escalateTo`: it uses only the run's own model, or only the stronger. */
  only?: "cheap" | "strong";
}

/** What only some datasets use. */
export interface DatasetOptions
  extends SandboxOptions,
    RowOptions,
    Pick<SolveOptions, "template" | "inputSchema" | "schema">,
    Pick<ReactOptions, "maxSteps" | "protocol"> {
  /** The hidden tests or gold answers decide each retry. No real task allows that. */
  oracle?: boolean;
  /** For your own rows that have none. */
  check?: string | readonly string[];
  rubric?: string;
  stepByStep?: boolean;
  selfTests?: number;
  /** For HotpotQA. Default `context`. */
  qaMode?: QaMode;
  /** For ALFWorld. */
  python?: string;
  /** For FinanceBench: its filings. By default `../pdfs` from the questions. */
  docs?: string | readonly string[];
  embedder?: EmbedderLike;
}

/** `budget` is for one strategy on one task. `runId` names the bench. */
export interface BenchOptions
  extends Omit<RunOptions, "strategy" | "lessons" | "trackRecord" | "metadata" | "parent">,
    DatasetOptions {
  /** Names, where `auto+lessons` also learns; or your own. Default: `single`, `retry` and `auto`; with `escalateTo`, also `auto+cheap-only` and `auto+strong-only`. */
  strategies?: readonly (string | Contender)[];
  /** How many tasks: the first ones or, with a `seed`, a sample. */
  limit?: number;
  /** Tasks at once. Default 4, or 1 for a model in process. */
  concurrency?: number;
  /** What one solved task is worth, in dollars. */
  value?: number;
  /** In dollars, in place of what the rounds did cost. */
  roundCost?: number;
  onProgress?(progress: BenchProgress): void;
}

export interface BenchProgress {
  benchId: string;
  done: number;
  total: number;
  /** Unset until a task has been timed. */
  secondsLeft?: number;
}

export const DATASET_OPTIONS = {
  ...under("Bench", {
    oracle: {
      rule: FLAG,
      flag: "--oracle",
      help: "let the hidden tests or gold answers decide each retry, as the paper did",
      identity: ["bench"],
    },
    check: {
      rule: oneOrMore(TEXT),
      flag: "--check CMD...",
      help: "for rows that have none: a shell command that must exit 0",
      identity: ["bench"],
    },
    qaMode: {
      rule: oneOf(QA_MODES),
      default: "context",
      flag: "--qa-mode MODE",
      help: `for HotpotQA: ${QA_MODES.join(", ")}`,
      identity: ["bench"],
    },
    python: {
      rule: TEXT,
      flag: "--python PATH",
      help: "the Python that has ALFWorld's engine (default: python3)",
    },
    docs: {
      rule: oneOrMore(TEXT),
      flag: "--docs PATH...",
      help: "for FinanceBench: its filings",
      identity: ["bench"],
    },
  }),
  ...SANDBOX_OPTIONS,
  maxSteps: { ...REACT_OPTIONS.maxSteps, default: "6, and 30 in a game" },
  protocol: REACT_OPTIONS.protocol,
  rubric: { ...RUBRIC_OPTION, rule: TEXT },
  ...ROW_OPTIONS,
  template: SOLVE_OPTIONS.template,
  inputSchema: SOLVE_OPTIONS.inputSchema,
  schema: { ...SOLVE_OPTIONS.schema, identity: ["bench"] },
  stepByStep: SOLVE_OPTIONS.stepByStep,
  selfTests: { ...CODE_OPTIONS.selfTests, rule: WHOLE },
  embedder: SEARCH_OPTIONS.embedder,
} as const satisfies OptionTable<DatasetOptions>;

export const BENCH_OPTIONS = {
  ...under("Bench", {
    strategies: {
      rule: ["a list that is not empty", (list) => Array.isArray(list) && list.length > 0],
      default: ["single", "retry", "auto"],
      flag: "--strategies A,B",
      help: "those to compare; NAME+lessons learns as it goes",
      parse: (raw, source) =>
        checked<string>([raw].flat().join(), WORDS, source)
          .split(/[,\s]+/)
          .filter(Boolean),
    },
    limit: { rule: COUNT, flag: "--limit N", help: "the first N tasks or, with --seed, a sample" },
    value: { rule: POSITIVE, flag: "--value USD", help: "what one solved task is worth" },
    roundCost: {
      rule: POSITIVE,
      flag: "--round-cost USD",
      help: "what one round costs (default: from tokens and --price)",
    },
    onProgress: { rule: FUNCTION },
  }),
  concurrency: BATCH_OPTIONS.concurrency,
  ...DATASET_OPTIONS,
  ...omit(RUN_OPTIONS, "strategy", "lessons", "trackRecord", "metadata", "parent"),
  allowWrites: ALLOW_WRITES,
} satisfies OptionTable<BenchOptions>;

export interface GradeOptions extends SandboxOptions {
  /** For one sample. Default 10. */
  timeoutSeconds?: number;
  /** Default: the number of cores. */
  concurrency?: number;
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

export const GRADE_OPTIONS = {
  ...SANDBOX_OPTIONS,
  timeoutSeconds: { ...RUN_OPTIONS.timeoutSeconds, help: "for one sample (default: 10)" },
  concurrency: { ...BATCH_OPTIONS.concurrency, default: "the number of cores" },
  signal: { rule: ANYTHING },
  onProgress: { rule: FUNCTION },
} satisfies OptionTable<GradeOptions>;

function contenderNamed(name: string): Contender {
  const [, strategy, lessons, only] =
    /^(.*?)(\+lessons)?(?:\+(cheap|strong)-only)?$/s.exec(name) ?? [];
  return { name, strategy, lessons: lessons !== undefined, ...(only && { only }) } as Contender;
}

export function contendersOf(given: BenchOptions["strategies"], canEscalate: boolean): Contender[] {
  const names = new Set<string>();
  const alone = canEscalate ? ["auto+cheap-only", "auto+strong-only"] : [];
  return (given ?? [...BENCH_OPTIONS.strategies.default, ...alone]).map((each) => {
    const contender = typeof each === "string" ? contenderNamed(each) : each;
    if (!isRecord(contender) || !RUN_OPTIONS.strategy.rule[1](contender.strategy)) {
      throw usageError(
        `"${contender?.name}" is not a strategy. They are ${Object.keys(STRATEGIES).join(", ")}, each also as NAME+lessons.`,
      );
    }
    const { name } = contender;
    if (contender.only && !canEscalate)
      throw usageError(
        `${name} uses one of two models. Name the stronger with --escalate-to (library: escalateTo).`,
      );
    if (!/^[\w+.-]{1,40}$/.test(name ?? "") || name === "first" || names.has(name)) {
      throw usageError(
        `"${name}" cannot name a strategy here. Give each once, with a name of its own in letters, digits and +.-_.`,
      );
    }
    names.add(name);
    return contender;
  });
}
