import { usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import { hash } from "../core/hash.js";
import { isResumable, returnedTrial } from "../core/result.js";
import { type Answer, isAnswer, REVIEW_KEY, reviewedResult } from "../core/review.js";
import { requireAdvice } from "../memory/lessons/lesson.js";
import { type Teaching, teachFrom } from "../memory/review.js";
import { type FinishedRun, finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";

import { alreadyAnswered, decisionOn, movedOn, type ReviewOptions } from "./decision.js";

/** Follows a review in the journal once its memory has been taught. */
const TAUGHT_KEY = `${REVIEW_KEY}/taught`;

/** The answer that a draft of the run itself has had, while it waited or after its end. */
const answerOn = (events: readonly RunEvent[], trial: number): Answer | undefined =>
  events
    .filter(isAnswer)
    .findLast(
      (answer) =>
        !answer.parentId &&
        answer.role === "critic" &&
        (answer.trial === trial || answer.key === REVIEW_KEY),
    );

/** Writes a review into a finished run, with the result that follows from it. */
async function recordReview(store: Store, run: FinishedRun, options: ReviewOptions): Promise<void> {
  const { start, result } = run;
  const { runId, stopReason } = result;
  const seen = returnedTrial(result);
  const trial = seen?.number ?? 0;
  if ((options.trial ?? trial) !== trial || options.call !== undefined) throw movedOn(runId);
  if (seen?.output === undefined && options.correct === undefined)
    throw usageError(`Run ${runId} has no output to judge. Give the right one as a correction.`);
  const isDelivered =
    !("report" in result) || (result.status === "passed" && !isResumable(stopReason));
  if (options.accept && !isDelivered)
    throw usageError(
      `Run ${runId} delivers its work only when its checks pass, and a review cannot take their place.`,
    );
  if (options.reject !== undefined) requireAdvice(options.reject);
  const hasState =
    seen?.state !== undefined && start.job !== undefined && typeof seen.output !== "string";
  const value = await decisionOn(
    { output: seen?.output, hasState },
    options,
    options.schema ?? start.schema,
  );
  await store.runs.amend(runId, (events) => {
    const earlier = answerOn(events, trial);
    if (earlier) throw alreadyAnswered(runId, earlier);
    const end = events.findLast(({ key }) => key === "end");
    if (end?.type !== "run-end" || hash(end.result.trials) !== hash(result.trials))
      throw movedOn(runId);
    const header = { runId, at: value.at, elapsedMs: end.elapsedMs };
    return [
      {
        type: "effect",
        trial,
        role: "critic",
        kind: "approval",
        value,
        key: REVIEW_KEY,
        ...header,
      },
      { ...end, result: reviewedResult(result, value) },
    ];
  });
}

/** Has the memory follow the review that the run holds. */
async function teach(store: Store, runId: string): Promise<Teaching> {
  const run = finishedRun(await store.runs.get(runId));
  const review = run && answerOn(run.events, 0);
  if (!run || !review) throw usageError(`Run ${runId} has been removed.`);
  const taught = await teachFrom(store, run, review.value, review.trial);
  await store.runs.amend(runId, () => [{ ...review, key: TAUGHT_KEY, kind: "other", value: null }]);
  return taught;
}

export async function reviewFinished(
  store: Store,
  run: FinishedRun,
  options: ReviewOptions,
): Promise<Teaching> {
  const { events, result } = run;
  const earlier = answerOn(events, options.trial ?? result.bestTrial ?? 0);
  // A kill may have come between a review and its teaching.
  if (earlier?.key === REVIEW_KEY && !events.some(({ key }) => key === TAUGHT_KEY))
    await teach(store, result.runId);
  if (earlier) throw alreadyAnswered(result.runId, earlier);
  await recordReview(store, run, options);
  return teach(store, result.runId);
}
