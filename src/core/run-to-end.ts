import { ASSESSMENT, type Assessment } from "./assessment.js";
import type { Brief } from "./brief.js";
import { messageOf, ReflexionError, RunStopped } from "./errors.js";
import { hash } from "./hash.js";
import { loop } from "./loop.js";
import { type Ending, isResumable, type Result, toResult } from "./result.js";
import type { Context } from "./roles.js";
import { type Roles, Run } from "./run.js";
import type { RunFrame } from "./run-frame.js";
import { DEFAULT_SCOPE } from "./scope.js";
import { Step } from "./step.js";
import type { Trial } from "./trial.js";

/** What a job does around the loop, within the run and its journal. */
export interface Hooks<Output> {
  /** Before the first trial. An outcome ends the run without one. */
  before?(
    context: Context,
  ): Promise<(Ending & Pick<Trial<Output>, "output" | "verdict">) | undefined>;
  /**
   * However the run ended, so it must be safe to repeat, and it never throws. The `report` goes into
   * the result; an `error` makes the run end as one, which leaves it resumable.
   */
  after?(result: Result<Output>): Promise<{ report: unknown; error?: string }>;
}

/**
 * Takes a run from `run-start` to `run-end`, turning every fault into a result. It throws only in
 * a nested run that an outer one stopped.
 */
export async function runToEnd<Task, Output>(
  brief: Brief<Task>,
  roles: Roles<Task, Output>,
  frame: RunFrame,
  hooks: Hooks<Output> = {},
): Promise<Result<Output>> {
  const { journal, path, settings } = frame;
  const run = new Run(brief, roles, frame);
  await replaceIfAnotherTask(frame, brief.task);
  await frame.record(`${path}start`, {
    type: "run-start",
    task: brief.task,
    ...(brief.documents.length > 0 && { documents: brief.documents }),
    ...(settings.scope !== DEFAULT_SCOPE && { scope: settings.scope }),
    ...roles.setUp,
    model: settings.models.actor?.id,
    ...(roles.criticVersion && { criticVersion: roles.criticVersion }),
    maxTrials: run.maxTrials,
    resumed: journal.recorded(`${path}start`) !== undefined,
  });

  let outerStop: RunStopped | undefined;
  let given: Pick<Trial<Output>, "output" | "verdict"> | undefined;
  const proceed = async (): Promise<Ending> => {
    const step = new Step(frame, `${path}before`, {
      trial: 0,
      role: "critic",
      model: settings.models.critic,
    });
    const outcome = hooks.before && (await hooks.before(step));
    if (!outcome) return loop(run);
    const { output, verdict, ...early } = outcome;
    given = { output, verdict };
    return early;
  };
  const ending = await proceed().catch((error: unknown): Ending => {
    // A nested run can be resumed only through the outermost, so they all wait.
    if (
      error instanceof RunStopped &&
      (error.reason === "waiting" ? path : error.runId !== settings.runId)
    )
      outerStop = error;
    return endingOf(error);
  });
  if (!isResumable(ending.stopReason)) await run.learn();

  const { trials } = run;
  const usage = { ...frame.meter.usage };
  const result = toResult(settings.runId, ending, { trials, ...run.memory.shown, usage }, given);
  const assessed = journal
    .effectsBeside(settings.runId)
    .findLast(({ key }) => key === `${path}${result.bestTrial}/critic/${ASSESSMENT}`);
  if (assessed) result.confidence = (assessed.value as Assessment).confidence;
  if (hooks.after) {
    const { report, error } = await hooks.after(result);
    Object.assign(result, { report }, error && endingOf(new Error(error)));
  }
  await frame.record(`${path}end`, { type: "run-end", result });
  if (outerStop) throw outerStop;
  if (journal.fault && ending.errorCode !== "journal")
    result.message += ` ${journal.fault.message}`;
  return result;
}

/** A nested run's task may come from a reply that was asked for again. Its old trials are then void. */
async function replaceIfAnotherTask(frame: RunFrame, task: unknown): Promise<void> {
  const { journal, path } = frame;
  const start = journal.recorded(`${path}start`);
  if (!path || start?.type !== "run-start" || hash(start.task) === hash(task)) return;
  const message = "The task of a nested run has changed, so that run starts again.";
  await frame.notice(path.slice(0, -1), { message, replaces: journal.keysFrom(start.key, path) });
}

function endingOf(error: unknown): Ending {
  if (error instanceof RunStopped) return { stopReason: error.reason, message: error.message };
  const errorCode = error instanceof ReflexionError ? error.code : "role";
  return { stopReason: "error", message: messageOf(error), errorCode };
}
