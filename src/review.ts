import { usageError } from "./core/errors.js";
import type { Result } from "./core/result.js";
import { ANYTHING, COUNT, checkFields, FLAG, WORDS } from "./core/rules.js";
import { type ApprovalRequest, answerTo, type Decision, openRequest } from "./critics/approval.js";
import { NODE_HOST } from "./host.js";
import { type ReviewDecision, readCorrection, type Taught, teachFrom } from "./lessons/review.js";
import { SOLVE_OPTIONS, type SolveOptions } from "./solve/options.js";
import { runJob, withResources } from "./solve/run-job.js";
import { solveJob } from "./solve/solve-job.js";
import { finishedRun } from "./store/finished-run.js";
import type { Store } from "./store/store.js";

/** The store that has the run, and a decision. With the other options that `solve` was given, a waiting run goes on at once. */
// biome-ignore lint/suspicious/noExplicitAny: the run's own roles, whatever their task and output
export interface ReviewOptions extends ReviewDecision, SolveOptions<any, any> {
  store: Store | string;
  /** The trial that the person saw. The review is refused if the run now waits at another. */
  trial?: number;
}

export interface Review extends Taught {
  /** Set if the run was waiting. It then learns when it ends, and not from the review itself. */
  wasWaiting?: true;
  /** Set if the run went on. It may be waiting again, with a new draft. */
  result?: Result<unknown>;
}

const DECISIONS = ["accept", "reject", "correct"] as const;
const OWN_RULES = { accept: FLAG, reject: WORDS, correct: ANYTHING, trial: COUNT };

function decisionOn({ value }: ApprovalRequest, { reject, correct }: ReviewDecision): Decision {
  const at = Date.now();
  if (reject !== undefined) return { at, decision: "reject", reason: reject };
  if (correct === undefined) return { at, decision: "accept" };
  if (value.hasState)
    throw usageError(
      "This output comes with work that a correction cannot replace. Reject it, and say what should change.",
    );
  return { at, decision: "correct", output: readCorrection(correct, value.output) };
}

/**
 * A person's word on a run. A run that waits for `approval()` takes it as its verdict: it goes on now
 * if its options are given, and otherwise when it is next run with its `runId`. A finished run teaches
 * its memory, and no model is called.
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
  const { accept, reject, correct, trial, store: location, ...runOptions } = options;
  const given = { accept: accept || undefined, reject, correct };
  const [decision, ...more] = DECISIONS.filter((name) => given[name] !== undefined);
  if (!decision || more.length > 0)
    throw usageError(
      "A review takes one of accept, reject (with the reason) and correct (with the right output).",
    );
  if (!location) throw usageError("A review needs the `store` that has the run.");

  return withResources(NODE_HOST, async ({ useStore }): Promise<Review> => {
    const store = await useStore(location);
    const stored = await store.runs.get(runId);
    if (!stored)
      throw usageError(`There is no run ${runId} in this store. See \`reflexion runs list\`.`);
    const run = finishedRun(stored);
    if (!run)
      throw usageError(`Run ${runId} has not ended. Wait for it or resume it, and then review it.`);
    const seen = openRequest(stored.events);
    const movedOn = (): Error =>
      usageError(`Run ${runId} no longer waits at that draft. Look at it again.`);
    if (trial !== undefined && trial !== seen?.trial) throw movedOn();
    if (!seen) return teachFrom(store, run, decision, given);

    await store.runs.answer(runId, (events) => {
      if (openRequest(events)?.key !== seen.key) throw movedOn();
      return answerTo(seen, decisionOn(seen, given));
    });
    const nothingTaught = { example: null, lesson: null, demoted: [] };
    const done: Review = { runId, decision, scope: run.scope, ...nothingTaught, wasWaiting: true };
    if (!runOptions.critic) return done;
    const resumed = { metadata: stored.metadata, ...runOptions, store, runId };
    return { ...done, result: await runJob(solveJob, run.start.task, resumed, NODE_HOST) };
  });
}
