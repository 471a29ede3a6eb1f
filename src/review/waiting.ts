import { type ApprovalRequest, answerTo, openRequest } from "../core/review.js";
import type { FinishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";

import { decisionOn, movedOn, type ReviewOptions } from "./decision.js";

/** Gives a waiting run its answer. It goes on when it is next run. */
export async function answerRequest(
  store: Store,
  { events, result: { runId } }: FinishedRun,
  request: ApprovalRequest,
  options: ReviewOptions,
): Promise<void> {
  const { trial = request.trial, call = request.value.call?.key } = options;
  if (trial !== request.trial || call !== request.value.call?.key) throw movedOn(runId);
  // The request may be a nested run's, which has a schema of its own.
  const start = events.findLast(
    (event) => event.type === "run-start" && event.runId === request.runId,
  );
  const stored = start?.type === "run-start" ? start.schema : undefined;
  const schema = request.value.call
    ? undefined
    : request.parentId
      ? stored
      : (options.schema ?? stored);
  const decision = await decisionOn(request.value, options, schema);
  await store.runs.amend(runId, (now) => {
    if (openRequest(now)?.key !== request.key) throw movedOn(runId);
    return [answerTo(request, decision)];
  });
}
