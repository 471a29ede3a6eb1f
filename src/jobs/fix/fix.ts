import type { FixResult } from "../../gate/result.js";
import { NODE_HOST } from "../../host.js";
import type { Patch } from "../../repo/workspace.js";
import { runJob } from "../../run/run-job.js";
import { type RunStream, streamJob } from "../../run/run-stream.js";
import { fixJob } from "./job.js";
import type { FixOptions } from "./options.js";

/**
 * Patches a git repository until its checks pass. The user's files change only if they do.
 *
 * @example
 * ```ts
 * import { fix } from "reflexion-ts/patch";
 *
 * const { report } = await fix("Accept empty input", { check: "npm test", preset: "codex" });
 * console.log(report.applied, report.findings);
 * ```
 */
export function fix(goal: string, options: FixOptions): Promise<FixResult> {
  return runJob(fixJob, goal, options, NODE_HOST);
}

/** As `fix`, with the run's events as they happen. */
export function streamFix(
  goal: string,
  options: FixOptions,
): RunStream<Patch> & { result: Promise<FixResult> } {
  return streamJob(fixJob, goal, options, NODE_HOST);
}
