import { NODE_HOST } from "../../host.js";
import { runJob } from "../../run/run-job.js";
import { type RunStream, streamJob } from "../../run/run-stream.js";
import { codeJob } from "./job.js";
import type { CodeOptions, CodeResult } from "./options.js";

/**
 * Writes a function or a module, and tests each candidate in a sandbox.
 *
 * @example
 * ```ts
 * import { code } from "reflexion-ts/code";
 *
 * const tests = "assert double(2) == 4";
 * console.log((await code("Write double(n)", { model: "ollama:qwen3", tests })).output);
 * ```
 */
export function code(task: string, options: CodeOptions): Promise<CodeResult> {
  return runJob(codeJob, task, options, NODE_HOST);
}

/** As `code`, with the run's events as they happen. */
export function streamCode(
  task: string,
  options: CodeOptions,
): RunStream<string> & { result: Promise<CodeResult> } {
  return streamJob(codeJob, task, options, NODE_HOST);
}
