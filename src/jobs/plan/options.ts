import { REACT_OPTIONS, type ReactOptions } from "../../agents/options.js";
import { type OptionTable, omit, under } from "../../core/options.js";
import { COUNT, FUNCTION, WHOLE } from "../../core/rules.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../../run/options.js";
import type { Executor, Planner } from "./planner.js";

export interface PlanOptions<Output = string>
  extends Omit<SolveOptions<string, Output>, "actor" | "maxError">,
    Partial<Pick<ReactOptions, "tools" | "protocol" | "maxSteps">> {
  planner?: Planner;
  executor?: Executor;
  /** The most steps in one plan. Default 6. */
  maxPlanSteps?: number;
  /** How often a trial may plan again after a failed step. Default 1. */
  maxReplans?: number;
  /** The cap on one step's trials. Default 2. */
  stepTrials?: number;
}

export const PLAN_OPTIONS = {
  ...under("Plan", {
    planner: { rule: FUNCTION },
    executor: { rule: FUNCTION },
    maxPlanSteps: {
      rule: COUNT,
      default: 6,
      flag: "--max-plan-steps N",
      help: "the most steps in a plan",
    },
    stepTrials: {
      rule: COUNT,
      default: 2,
      flag: "--step-trials N",
      help: "the cap on one step's trials",
    },
    maxReplans: {
      rule: WHOLE,
      default: 1,
      flag: "--max-replans N",
      help: "how often to plan again after a failed step",
    },
  }),
  tools: REACT_OPTIONS.tools,
  protocol: REACT_OPTIONS.protocol,
  maxSteps: REACT_OPTIONS.maxSteps,
  ...omit(SOLVE_OPTIONS, "actor", "maxError"),
} satisfies OptionTable<PlanOptions>;
