import { PROTOCOLS, type ReactOptions } from "../agents/react.js";
import { SANDBOX_RULES, type SandboxOptions } from "../code/sandbox-options.js";
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import {
  ANYTHING,
  COUNT,
  FLAG,
  FUNCTION,
  oneOf,
  POSITIVE,
  type Rule,
  TEXT,
  WHOLE,
} from "../core/rules.js";
import { STRATEGIES, type Strategy, type StrategyName } from "../core/strategies.js";
import type { EmbedderLike } from "../search/embedder.js";
import { RUN_RULES, type RunOptions } from "../solve/options.js";
import { QA_MODES, type QaMode } from "./qa-modes.js";

/** A strategy as it is compared. */
export interface Contender {
  name: string;
  strategy: StrategyName | Strategy;
  /** It learns from task to task, in a scope of its own, and so makes its own first attempts. */
  lessons?: boolean;
}

/** What only some datasets use. */
export interface DatasetOptions
  extends SandboxOptions,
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
  /** Names, where `auto+lessons` also learns; or your own. Default: `single`, `retry` and `auto`. */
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

const TEXTS: Rule = ["text, or a list of texts", (given) => [given].flat().every(TEXT[1])];

export const DATASET_RULES: Record<keyof DatasetOptions, Rule> = {
  ...SANDBOX_RULES,
  maxSteps: COUNT,
  protocol: oneOf(PROTOCOLS),
  oracle: FLAG,
  check: TEXTS,
  rubric: TEXT,
  stepByStep: FLAG,
  selfTests: WHOLE,
  qaMode: oneOf(QA_MODES),
  python: TEXT,
  docs: TEXTS,
  embedder: ANYTHING,
};

const {
  strategy: _s,
  lessons: _l,
  trackRecord: _t,
  metadata: _m,
  parent: _p,
  ...SHARED_RULES
} = RUN_RULES;
export const BENCH_RULES: Record<keyof BenchOptions, Rule> = {
  ...SHARED_RULES,
  ...DATASET_RULES,
  strategies: ["a list that is not empty", (list) => Array.isArray(list) && list.length > 0],
  limit: COUNT,
  concurrency: COUNT,
  value: POSITIVE,
  roundCost: POSITIVE,
  onProgress: FUNCTION,
};

export function contendersOf(
  given: BenchOptions["strategies"] = ["single", "retry", "auto"],
): Contender[] {
  const names = new Set<string>();
  return given.map((each) => {
    const contender = (
      typeof each === "string"
        ? {
            name: each,
            strategy: each.replace(/\+lessons$/, ""),
            lessons: each.endsWith("+lessons"),
          }
        : each
    ) as Contender;
    if (!isRecord(contender) || !RUN_RULES.strategy[1](contender.strategy)) {
      throw usageError(
        `"${contender?.name}" is not a strategy. They are ${Object.keys(STRATEGIES).join(", ")}, each also as NAME+lessons.`,
      );
    }
    const { name } = contender;
    if (!/^[\w+.-]{1,40}$/.test(name ?? "") || name === "first" || names.has(name)) {
      throw usageError(
        `"${name}" cannot name a strategy here. Give each once, with a name of its own in letters, digits and +.-_.`,
      );
    }
    names.add(name);
    return contender;
  });
}
