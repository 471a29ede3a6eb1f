import { isRecord } from "../core/codec.js";
import { type OptionTable, under } from "../core/options.js";
import { FUNCTION, SHARE, WORDS } from "../core/rules.js";
import { ALLOW_WRITES, BATCH_OPTIONS, type BatchOptions } from "../tasks/options.js";

/** A report of an earlier `eval`. With its rows, the two are compared row by row. */
export interface Baseline {
  total: number;
  right: number;
  rows?: readonly { key: string; right: boolean }[];
}

/** Each call runs the rows afresh, unless it has the `runId` of an earlier one. */
export interface EvalOptions<Output = string> extends BatchOptions<Output> {
  /** The share of whole answers, from 0 to 1, below which the report has not `passed`. */
  min?: number;
  /** An earlier report, or the path of one as JSON. Clearly below it, this one has not `passed`. */
  baseline?: Baseline | string;
  onProgress?(progress: { done: number; total: number }): void;
}

export const EVAL_OPTIONS = {
  ...under("Scoring", {
    min: {
      rule: SHARE,
      flag: "--min SHARE",
      help: "exit 1 if a smaller share of the answers is right",
    },
    baseline: {
      rule: ["a report, or the path of one", (given) => isRecord(given) || WORDS[1](given)],
      flag: "--baseline FILE",
      help: "exit 1 if it is clearly worse than this, which eval --json wrote",
    },
    onProgress: { rule: FUNCTION },
  }),
  ...BATCH_OPTIONS,
  allowWrites: ALLOW_WRITES,
} as const satisfies OptionTable<EvalOptions>;
