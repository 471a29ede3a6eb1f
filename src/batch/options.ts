import { type OptionTable, omit } from "../core/options.js";
import type { Critic } from "../core/roles.js";
import { COUNT, FUNCTION } from "../core/rules.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../run/options.js";
import type { BatchRow } from "./tasks.js";

/** `budget.trials` is for each task, and the rest of the budget for all together. `runId` names the batch. */
export interface BatchOptions<Output = string>
  extends Omit<SolveOptions<unknown, Output>, "parent" | "draft" | "firstTrial"> {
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
  ...omit(SOLVE_OPTIONS, "parent", "draft", "firstTrial"),
} as const satisfies OptionTable<BatchOptions>;
