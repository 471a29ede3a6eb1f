import type { FixResult } from "../../gate/result.js";
import { NODE_HOST } from "../../host.js";
import { runJob } from "../../run/run-job.js";
import { GATE_TASK, gateJob } from "./job.js";
import type { GateOptions } from "./options.js";

/**
 * Judges the working tree against a commit as `fix` judges a patch, and changes nothing.
 *
 * @example
 * ```ts
 * import { gate } from "reflexion-ts/patch";
 *
 * console.log((await gate({ check: "npm test", base: "origin/main" })).status);
 * ```
 */
export function gate(options: GateOptions): Promise<FixResult> {
  return runJob(gateJob, GATE_TASK, options, NODE_HOST);
}
