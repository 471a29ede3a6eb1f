import { isRecord } from "../core/codec.js";
import { type OptionTable, omit, under } from "../core/options.js";
import type { Critic } from "../core/roles.js";
import { COUNT, checked, FLAG, FUNCTION, WORDS } from "../core/rules.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../run/options.js";

/** A row as it is given: its cells by the names of their columns. */
export interface BatchRow {
  /** By default its place, from 1. */
  id?: string | number;
  task?: unknown;
  [other: string]: unknown;
}

/** The path of a file of CSV, XLSX, JSON or JSON Lines, or the rows themselves. */
export type BatchSource = string | Iterable<BatchRow> | AsyncIterable<BatchRow>;

/** How a field of an output is held against the answer's. A number's tolerance is an amount or a percentage. */
export type Comparison =
  | "date"
  | "date:dmy"
  | "date:mdy"
  | "number"
  | `number:${string}`
  | "set"
  | "ignore"
  | ((output: never, answer: never) => boolean);

/** What the columns of rows mean. */
export interface RowOptions {
  /** The column that holds the task. Default `task`. */
  taskColumn?: string;
  /** The column that holds the right answer. Default `answer`. */
  answerColumn?: string;
  /** Runs a file's `check` and `hiddenCheck` columns as shell commands. */
  runChecks?: boolean;
  /** The file's, if it is not UTF-8 and the guess is wrong. */
  encoding?: string;
  /** By field, with a dot for one within another; `*` is an output that is no record. */
  compare?: Record<string, Comparison>;
  /** Hears of the columns that are not used. */
  onNotice?(message: string): void;
}

const COMPARISON = /^(date(:dmy|:mdy)?|number(:\d*\.?\d+%?)?|set|ignore)$/;
const COMPARISONS = "date, date:dmy, date:mdy, number, number:0.01, number:1%, set or ignore";

export const ROW_OPTIONS = under("Rows", {
  taskColumn: {
    rule: WORDS,
    flag: "--task-column NAME",
    help: "the column that holds the task (default: task)",
    identity: ["batch", "bench"],
  },
  answerColumn: {
    rule: WORDS,
    flag: "--answer-column NAME",
    help: "the column that holds the right answer (default: answer)",
  },
  runChecks: {
    rule: FLAG,
    flag: "--run-checks",
    help: "run the file's check and hiddenCheck columns as shell commands",
    identity: ["batch"],
  },
  encoding: { rule: WORDS },
  compare: {
    rule: [
      `an object that gives each field a function, or ${COMPARISONS}`,
      (given) =>
        isRecord(given) &&
        Object.values(given).every((how) => typeof how === "function" || COMPARISON.test(`${how}`)),
    ],
    flag: "--compare FIELD=HOW...",
    help: `how a field is compared with its answer: ${COMPARISONS}`,
    parse(raw: unknown, source: string): Record<string, unknown> {
      if (isRecord(raw)) return raw;
      const [, field = "*", how] = /^(?:(.+)=)?(.*)$/s.exec(checked(raw, WORDS, source)) ?? [];
      return { [field]: how };
    },
    fromFlag: (given: object[] | undefined) => given && Object.assign({}, ...given),
  },
  onNotice: { rule: FUNCTION },
}) satisfies OptionTable<RowOptions>;

/** For work that only measures. */
export const ALLOW_WRITES = {
  rule: FLAG,
  flag: "--allow-writes",
  heading: "Tools",
  help: "also run the tools that are not read-only",
} as const;

/** `budget.trials` is for each task, and the rest of the budget for all together. `runId` names them all. */
export interface BatchOptions<Output = string>
  extends Omit<SolveOptions<unknown, Output>, "parent" | "draft" | "firstTrial">,
    RowOptions {
  /** Default 4. */
  concurrency?: number;
  /** In place of `critic`, for one that needs the row's other fields. */
  criticFor?(row: BatchRow): Critic<unknown, NoInfer<Output>> | undefined;
}

export const BATCH_OPTIONS = {
  concurrency: {
    rule: COUNT,
    default: 4,
    flag: "--concurrency N",
    heading: "Parallel",
    help: "how many tasks at once",
  },
  criticFor: { rule: FUNCTION },
  ...ROW_OPTIONS,
  ...omit(SOLVE_OPTIONS, "parent", "draft", "firstTrial"),
} as const satisfies OptionTable<BatchOptions>;
