import type { Result } from "../core/result.js";
import { type AgentStep, describeAction } from "../prompts/trajectory.js";
import type { Job } from "./job.js";
import { SOLVE_OPTIONS, type SolveOptions } from "./options.js";

/** The plain job: the caller brings the roles, or gets the defaults. */
export const solveJob: Job<SolveOptions<unknown, unknown>, Result<unknown>, unknown> = {
  name: "run",
  argument: "task",
  summary: "Do a task (text, @file or -) until its output passes your checks",
  examples: [
    `"Write a bash script that lists the 5 largest files" --check 'bash -n'`,
    `"Extract the invoice" --context invoice.txt --schema invoice.schema.json`,
    `@brief.md --rubric "Under 100 words; no jargon" --model ollama:qwen3`,
    "@brief.md --draft post.md --max-trials 1   # one critique of existing work",
  ],
  options: SOLVE_OPTIONS,
  takes: ["out", "critic", "tools"],
  effects: {
    action: (step: AgentStep) => ({
      mark: "→",
      title: "Action",
      headline: describeAction(step),
      thought: step.thought,
      body: step.observation,
    }),
  },
  load: async () => ({
    prepare: (_, options) => ({
      options,
      ...(!options.actor && { trackedAs: "answers", isReply: true }),
    }),
  }),
};
