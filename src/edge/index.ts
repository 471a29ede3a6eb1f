// The loop for runtimes without Node: workers, edge functions and browsers.
import type { SolveOptions } from "../solve/options.js";
import { runJob } from "../solve/run-job.js";
import { streamJob } from "../solve/run-stream.js";
import { solveJob } from "../solve/solve-job.js";
import type * as OnNode from "../solve.js";
import { EDGE_HOST } from "./host.js";

export * from "../solve/exports.js";
export type { TypedOptions } from "../solve.js";

type AnyOptions = SolveOptions<unknown, unknown>;

/** As the main entry's `solve`, with a model that is an object, and no store. */
export const solve = ((task: unknown, options: AnyOptions): unknown =>
  runJob(solveJob, task, options, EDGE_HOST)) as typeof OnNode.solve;

/** As `solve`, with the run's events as they happen. */
export const stream = ((task: unknown, options: AnyOptions): unknown =>
  streamJob(solveJob, task, options, EDGE_HOST)) as typeof OnNode.stream;
