import { REACT_OPTIONS, type ReactOptions } from "../../agents/options.js";
import { type OptionTable, omit, under } from "../../core/options.js";
import { COUNT, FUNCTION, WHOLE } from "../../core/rules.js";
import { asText } from "../../core/text.js";
import type { Job } from "../../run/job.js";
import { SOLVE_OPTIONS, type SolveOptions } from "../../run/options.js";
import type { Executor, Planner, PlanStep, StepResult } from "./planner.js";

export interface PlanOptions<Output = string>
  extends Omit<SolveOptions<string, Output>, "actor">,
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
  ...omit(SOLVE_OPTIONS, "actor"),
} satisfies OptionTable<PlanOptions>;

export const planJob: Job<PlanOptions<unknown>> = {
  name: "plan",
  argument: "goal",
  summary: "Split a goal into steps, take each through the loop, and check the final output",
  examples: [
    '"Write release notes from the open tickets" --mcp-config mcp.json --rubric @style.md',
  ],
  options: PLAN_OPTIONS,
  takes: ["out", "critic", "tools"],
  effects: {
    plan: ({ plan }: { plan: PlanStep[] }) => ({
      mark: "☰",
      title: "Plan",
      headline: plan.map(({ task }, index) => `${index + 1}. ${task}`).join("\n"),
    }),
    "plan-step": ({ task, passed, output, feedback }: StepResult) => ({
      mark: passed ? "✓" : "✗",
      title: passed ? "Step passed" : "Step failed",
      headline: task,
      body: passed ? asText(output) : feedback,
    }),
  },
  load: () => import("./prepare.js"),
};
