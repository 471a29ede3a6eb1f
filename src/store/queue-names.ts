// How the queue's tables and jobs are named, which the store must know to remove a run's task.
import { hash } from "../core/hash.js";

export const QUEUE_SCHEMA = "reflexion_queue";

export const jobIdOf = (runId: string): string =>
  hash(runId).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
