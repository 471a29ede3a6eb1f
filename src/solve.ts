import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "./core/model.js";
import type { Result } from "./core/result.js";
import { NODE_HOST } from "./host.js";
import type { RunOptions, SolveOptions } from "./run/options.js";
import { runJob } from "./run/run-job.js";
import { type RunStream, streamJob } from "./run/run-stream.js";
import { solveJob } from "./run/solve-job.js";

/** With a schema, an actor may return anything: the schema decides the output's type. */
export type TypedOptions<Task, Output, Schema> = Omit<
  SolveOptions<Task, Output>,
  "schema" | "actor" | "reflector"
> &
  Pick<SolveOptions<Task, unknown>, "actor" | "reflector"> & { schema: Schema };

/** With neither a schema nor an actor, a model gives text. */
type TextOptions<Task> = SolveOptions<Task, string> & { actor?: undefined };

/**
 * Acts, critiques, reflects and retries until the output passes or a limit is reached. Every
 * outcome is returned, with the best trial so far; only a mistake in the call is thrown.
 *
 * @example
 * ```ts
 * import { command, solve } from "reflexion-ts";
 *
 * const result = await solve("Write a bash script that lists the 5 largest files", {
 *   model: "ollama:qwen3",
 *   critic: command("bash -n"),
 * });
 * console.log(result.status, result.output);
 * ```
 */
export function solve<Task, Output>(
  task: Task,
  options: TypedOptions<Task, NoInfer<Output>, StandardSchemaV1<unknown, Output>>,
): Promise<Result<Output, unknown>>;
export function solve<Task>(
  task: Task,
  options: TypedOptions<Task, unknown, JsonSchema>,
): Promise<Result<unknown>>;
export function solve<Task>(task: Task, options: TextOptions<Task>): Promise<Result<string>>;
export function solve<Task, Output = string>(
  task: Task,
  options: SolveOptions<Task, Output>,
): Promise<Result<Output>>;
export function solve<Task>(task: Task, options: RunOptions<Task>): Promise<Result<unknown>> {
  return runJob(solveJob, task, options as RunOptions<unknown>, NODE_HOST);
}

/**
 * As `solve`, with the run's events as they happen.
 *
 * @example
 * ```ts
 * import { stream } from "reflexion-ts";
 *
 * const run = stream("Write a haiku", { model: "ollama:qwen3" });
 * for await (const event of run) if (event.type === "verdict") console.log(event.verdict.status);
 * console.log((await run.result).output);
 * ```
 */
export function stream<Task, Output>(
  task: Task,
  options: TypedOptions<Task, NoInfer<Output>, StandardSchemaV1<unknown, Output>>,
): RunStream<Output, unknown>;
export function stream<Task>(
  task: Task,
  options: TypedOptions<Task, unknown, JsonSchema>,
): RunStream<unknown>;
export function stream<Task>(task: Task, options: TextOptions<Task>): RunStream<string>;
export function stream<Task, Output = string>(
  task: Task,
  options: SolveOptions<Task, Output>,
): RunStream<Output>;
export function stream<Task>(task: Task, options: RunOptions<Task>): RunStream<unknown> {
  return streamJob(solveJob, task, options as RunOptions<unknown>, NODE_HOST);
}
