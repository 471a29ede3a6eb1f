import { asText } from "../../core/text.js";
import type { Job } from "../../run/job.js";
import { PLAN_OPTIONS, type PlanOptions } from "./options.js";
import type { PlanStep, StepResult } from "./planner.js";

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
