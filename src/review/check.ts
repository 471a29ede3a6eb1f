import { usageError } from "../core/errors.js";
import { isAnswer, openRequest } from "../core/review.js";
import { finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";
import { alreadyAnswered, decisionOn, movedOn, type ReviewOptions } from "./decision.js";
import { askingStart } from "./list.js";

/** Throws what `review` would for a decision on a run that needed a person, and changes nothing. */
export async function checkReview(
  runId: string,
  options: ReviewOptions & { store: Store },
): Promise<void> {
  const stored = await options.store.runs.get(runId);
  if (!stored) throw usageError(`Run ${runId} has been removed.`);
  const run = finishedRun(stored);
  // One that is being resumed may wait again with the same draft.
  if (!run) return;
  const request = openRequest(run.events);
  const earlier = run.events.filter(isAnswer).at(-1);
  if (!request && earlier) throw alreadyAnswered(runId, earlier);
  const trial = request?.trial ?? run.result.bestTrial ?? undefined;
  if (options.trial !== trial || options.call !== request?.value.call?.key) throw movedOn(runId);
  const asked = request?.value ?? { output: run.result.output, hasState: false };
  await decisionOn(asked, options, asked.call ? undefined : askingStart(run).schema);
}
