import { NODE_HOST } from "../host.js";
import { runJob } from "../solve/run-job.js";
import { type RunStream, streamJob } from "../solve/run-stream.js";
import { GATE_TASK, type GateOptions, gateJob } from "./gate-job.js";
import { type FixOptions, type FixResult, fixJob } from "./job.js";
import type { Patch } from "./workspace.js";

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
