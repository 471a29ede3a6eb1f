// The loop for runtimes without Node: workers, edge functions and browsers.
import type { SolveOptions } from "../run/options.js";
import { runJob } from "../run/run-job.js";
import { streamJob } from "../run/run-stream.js";
import { solveJob } from "../run/solve-job.js";
import type * as OnNode from "../solve.js";
import { EDGE_HOST } from "./host.js";

export * from "../run/exports.js";
export type { TypedOptions } from "../solve.js";

type AnyOptions = SolveOptions<unknown, unknown>;

/** As the main entry's `solve`, with a model that is an object, and no store. */
export const solve = ((task: unknown, options: AnyOptions): unknown =>
  runJob(solveJob, task, options, EDGE_HOST)) as typeof OnNode.solve;

/** As `solve`, with the run's events as they happen. */
export const stream = ((task: unknown, options: AnyOptions): unknown =>
  streamJob(solveJob, task, options, EDGE_HOST)) as typeof OnNode.stream;
