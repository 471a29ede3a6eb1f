import { messageOf, ReflexionError, RunStopped } from "./errors.js";
import type { Execution } from "./execution.js";
import { loop } from "./loop.js";
import { type Ending, isResumable, type Result, toResult } from "./result.js";
import type { Brief } from "./roles.js";
import { type Roles, Run } from "./run.js";

/**
 * Takes a run from `run-start` to `run-end`, turning every fault into a result. It throws only in
 * a nested run that an outer one stopped.
 */
export async function execute<Task, Output>(
  brief: Brief<Task>,
  roles: Roles<Task, Output>,
  execution: Execution,
): Promise<Result<Output>> {
  const { journal, path, settings } = execution;
  const run = new Run(brief, roles, execution);
  await execution.record(`${path}start`, {
    type: "run-start",
    task: brief.task,
    model: settings.models.actor?.id,
    maxTrials: run.maxTrials,
    resumed: journal.recorded(`${path}start`) !== undefined,
  });

  let outerStop: RunStopped | undefined;
  const ending = await loop(run).catch((error: unknown): Ending => {
    if (error instanceof RunStopped && error.runId !== settings.runId) outerStop = error;
    return endingOf(error);
  });
  if (!isResumable(ending.stopReason)) await run.learn();

  const { trials } = run;
  const usage = { ...execution.meter.usage };
  const result = toResult(settings.runId, ending, { trials, lessons: run.lessons.shown, usage });
  await execution.record(`${path}end`, { type: "run-end", result });
  if (outerStop) throw outerStop;
  if (journal.fault && ending.errorCode !== "journal")
    result.message += ` ${journal.fault.message}`;
  return result;
}

function endingOf(error: unknown): Ending {
  if (error instanceof RunStopped) return { stopReason: error.reason, message: error.message };
  const errorCode = error instanceof ReflexionError ? error.code : "role";
  return { stopReason: "error", message: messageOf(error), errorCode };
}
