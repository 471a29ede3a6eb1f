import { usageError } from "../core/errors.js";
import type { Result } from "../core/result.js";
import { openRequest } from "../core/review.js";
import { ANYTHING, COUNT, checkFields, FLAG, WORDS } from "../core/rules.js";
import { NODE_HOST } from "../host.js";
import type { Teaching } from "../memory/review.js";
import { SOLVE_OPTIONS } from "../run/options.js";
import { callOf } from "../run/resume.js";
import { runJob, withResources } from "../run/run-job.js";
import { scopeNamedIn } from "../run/scope.js";
import { solveJob } from "../run/solve-job.js";
import { finishedRun } from "../store/finished-run.js";

import type { ReviewOptions } from "./decision.js";
import { reviewFinished } from "./finished.js";
import { answerRequest } from "./waiting.js";

export interface Review extends Teaching {
  runId: string;
  decision: "accept" | "reject" | "correct";
  scope: string;
  /** Set if the run was waiting. Under `approval` it then learns when it ends, and not from the review itself. */
  wasWaiting?: true;
  /** Set if the run went on, or was ended by the review. It may be waiting again, with a new draft. */
  result?: Result<unknown>;
}

const OWN_RULES = { accept: FLAG, reject: WORDS, correct: ANYTHING, trial: COUNT, call: WORDS };

/**
 * A person's word on a run. A run that waits for `approval()` takes it as its verdict: it goes on now
 * if its options are given, and otherwise when it is next run with its `runId`. A finished run takes
 * it into its result and teaches its memory, and no model is called. A draft is reviewed only once.
 *
 * @example
 * ```ts
 * import { review } from "reflexion-ts";
 *
 * await review("3f9c2a71b0de", { store: ".reflexion", correct: "card_arrival" });
 * ```
 */
export async function review(runId: string, options: ReviewOptions): Promise<Review> {
  checkFields(options, { ...SOLVE_OPTIONS, ...OWN_RULES }, "");
  const {
    accept,
    reject,
    correct,
    trial: _trial,
    call: _call,
    store: location,
    ...runOptions
  } = options;
  const given = { accept: accept || undefined, reject, correct };
  const [decision, ...more] = (["accept", "reject", "correct"] as const).filter(
    (name) => given[name] !== undefined,
  );
  if (!decision || more.length > 0)
    throw usageError(
      "A review takes one of accept, reject (with the reason) and correct (with the right output).",
    );
  if (!location) throw usageError("A review needs the `store` that has the run.");
  const named = scopeNamedIn(runOptions);

  return withResources(NODE_HOST, async ({ useStore }): Promise<Review> => {
    const store = await useStore(location);
    const stored = await store.runs.get(runId);
    if (!stored || (named ?? stored.scope) !== stored.scope)
      throw usageError(
        `There is no run ${runId} in ${named ? `the scope ${named}` : "this store"}. See \`reflexion runs list\`.`,
      );
    const run = finishedRun(stored);
    if (!run)
      throw usageError(`Run ${runId} has not ended. Wait for it or resume it, and then review it.`);
    if (runOptions.program !== undefined && runOptions.program !== run.start.program)
      throw usageError(`Run ${runId} is no run of the program ${runOptions.program}.`);
    if (run.start.job === "hook")
      throw usageError(
        `Run ${runId} is a coding agent's turn, which has no draft to review. Tell the agent what to change, or add a lesson with \`reflexion lessons add\`.`,
      );
    const { scope, events, metadata } = stored;
    const about = { runId, decision, scope };

    const request = openRequest(events);
    const { doubt, isLast } = (!request?.parentId && request?.value) || {};
    if (doubt && (isLast || decision !== "reject")) {
      // Nothing is left for the run to do, so the review itself ends it.
      const taught = await reviewFinished(store, run, options);
      const { result } = finishedRun(await store.runs.get(runId)) ?? {};
      return { ...about, ...taught, wasWaiting: true, result };
    }
    if (request) {
      await answerRequest(store, run, request, options);
      const done: Review = { ...about, example: null, lesson: null, demoted: [], wasWaiting: true };
      if (!runOptions.critic && !runOptions.actor && !(doubt && runOptions.model)) return done;
      const [task, begun] = callOf(run.start);
      const resumed = { metadata, ...runOptions, ...begun, scope, store };
      return { ...done, result: await runJob(solveJob, task, resumed, NODE_HOST) };
    }
    if (run.result.stopReason === "waiting")
      throw usageError(
        `Run ${runId} has had its answer, and the first review stands. It goes on when it is resumed.`,
      );
    return { ...about, ...(await reviewFinished(store, run, options)) };
  });
}
