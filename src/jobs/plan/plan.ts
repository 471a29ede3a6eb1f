import type { Result } from "../../core/result.js";
import { NODE_HOST } from "../../host.js";
import { runJob } from "../../run/run-job.js";
import { type RunStream, streamJob } from "../../run/run-stream.js";
import { planJob } from "./job.js";
import type { PlanOptions } from "./options.js";

/**
 * Plans, takes each step through the loop, and has your critics judge the last step's output. A
 * trial's trace is its steps' results. `Output` is for a `schema` or an `executor` of yours.
 *
 * @example
 * ```ts
 * import { command } from "reflexion-ts";
 * import { plan } from "reflexion-ts/agents";
 *
 * await plan("Write the release notes", { model: "ollama:qwen3", critic: command("./lint-notes") });
 * ```
 */
export function plan<Output = string>(
  goal: string,
  options: PlanOptions<Output>,
): Promise<Result<Output>> {
  return runJob(planJob, goal, options as PlanOptions<unknown>, NODE_HOST) as Promise<never>;
}

/** As `plan`, with the events of the run and its steps as they happen. */
export function streamPlan<Output = string>(
  goal: string,
  options: PlanOptions<Output>,
): RunStream<Output> {
  return streamJob(planJob, goal, options as PlanOptions<unknown>, NODE_HOST);
}
