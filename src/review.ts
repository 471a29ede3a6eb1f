import { parseJson } from "./core/codec.js";
import { usageError } from "./core/errors.js";
import type { RunEvent } from "./core/events.js";
import { hash } from "./core/hash.js";
import { isResumable, type Result, returnedTrial } from "./core/result.js";
import {
  type Answer,
  type ApprovalRequest,
  answerTo,
  type Decision,
  isAnswer,
  openRequest,
  REVIEW_KEY,
  type Request,
  reviewedResult,
} from "./core/review.js";
import { ANYTHING, COUNT, checkFields, FLAG, WORDS } from "./core/rules.js";
import { asText, toJson } from "./core/text.js";
import { listIssues } from "./core/verdict.js";
import { type Schema, validatorFor } from "./critics/schema.js";
import { NODE_HOST } from "./host.js";
import { requireAdvice } from "./lessons/lesson.js";
import { type Teaching, teachFrom } from "./lessons/review.js";
import { SOLVE_OPTIONS, type SolveOptions } from "./solve/options.js";
import { runJob, withResources } from "./solve/run-job.js";
import { scopeNamedIn } from "./solve/scope.js";
import { solveJob } from "./solve/solve-job.js";
import { type FinishedRun, finishedRun } from "./store/finished-run.js";
import type { Store } from "./store/store.js";

/** The store that has the run, and one decision. With the other options that `solve` was given, a waiting run goes on at once. */
// biome-ignore lint/suspicious/noExplicitAny: the run's own roles, whatever their task and output
export interface ReviewOptions extends SolveOptions<any, any> {
  store: Store | string;
  /** The run's output is right, or the tool may run. */
  accept?: boolean;
  /** Why it is wrong. A waiting run gets it as feedback. Of a finished run, words that would help on another task become a lesson. */
  reject?: string;
  /** The output that it should have had, or the input that the tool should get. */
  correct?: unknown;
  /** The trial that the person saw. The review is refused if another draft has taken its place. */
  trial?: number;
  /** The key of the tool's call that the person saw, likewise. */
  call?: string;
}

export interface Review extends Teaching {
  runId: string;
  decision: "accept" | "reject" | "correct";
  scope: string;
  /** Set if the run was waiting. It then learns when it ends, and not from the review itself. */
  wasWaiting?: true;
  /** Set if the run went on. It may be waiting again, with a new draft. */
  result?: Result<unknown>;
}

const OWN_RULES = { accept: FLAG, reject: WORDS, correct: ANYTHING, trial: COUNT, call: WORDS };
/** Follows a review in the journal once its memory has been taught. */
const TAUGHT_KEY = `${REVIEW_KEY}/taught`;

/** A correction as the run's own output would be: held to its schema, and read as JSON where that was JSON. */
async function readCorrection(
  correct: unknown,
  { output, hasState }: Request,
  schema: Schema | undefined,
): Promise<unknown> {
  if (hasState)
    throw usageError(
      "This output comes with work that a correction cannot replace. Reject it, and say what should change.",
    );
  const parsed = parseJson(typeof correct === "string" ? correct : toJson(correct));
  if (!schema) {
    if (typeof correct !== "string" || typeof (output ?? "") === "string") return correct;
    if (parsed !== undefined) return parsed;
    throw usageError(
      "This run's output is JSON, and the correction is not. Give the whole right value as JSON.",
    );
  }
  const { validate, json } = await validatorFor(schema);
  const readings = typeof parsed === "string" ? [parsed, correct] : [correct, parsed ?? correct];
  let problems = "";
  for (const reading of readings) {
    const validation = await validate(reading);
    if ("value" in validation) return typeof correct === "string" ? reading : correct;
    if (!problems || json?.type !== "string") problems = listIssues(validation.issues);
  }
  throw usageError(
    `The correction does not match the run's schema, so nothing was kept:\n${problems}`,
  );
}

async function decisionOn(
  request: Request,
  { reject, correct }: ReviewOptions,
  schema: Schema | undefined,
): Promise<Decision> {
  const at = Date.now();
  if (reject !== undefined) return { at, decision: "reject", reason: reject };
  if (correct === undefined) return { at, decision: "accept" };
  if (correct === null || !asText(correct).trim()) throw usageError("The correction is empty.");
  return { at, decision: "correct", output: await readCorrection(correct, request, schema) };
}

function alreadyAnswered(runId: string, { value, trial }: Answer): Error {
  return usageError(
    `Trial ${trial} of run ${runId} was ${value.decision}ed already, and the first review stands. See \`reflexion runs show\`. To change what it taught, use \`reflexion examples\` and \`reflexion lessons\`.`,
  );
}

const movedOn = (runId: string): Error =>
  usageError(`Run ${runId} is not at that draft or call any more. Look at it again.`);

/** Gives a waiting run its answer. It goes on when it is next run. */
async function answerRequest(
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
    if (run.start.job === "hook")
      throw usageError(
        `Run ${runId} is a coding agent's turn, which has no draft to review. Tell the agent what to change, or add a lesson with \`reflexion lessons add\`.`,
      );
    const { scope, events, metadata } = stored;
    const about = { runId, decision, scope };

    const request = openRequest(events);
    if (request) {
      await answerRequest(store, run, request, options);
      const done: Review = { ...about, example: null, lesson: null, demoted: [], wasWaiting: true };
      if (!runOptions.critic && !runOptions.actor) return done;
      const resumed = { metadata, ...runOptions, ...run.owner, store, runId };
      return { ...done, result: await runJob(solveJob, run.start.task, resumed, NODE_HOST) };
    }
    if (run.result.stopReason === "waiting")
      throw usageError(
        `Run ${runId} has had its answer, and the first review stands. It goes on when it is resumed.`,
      );
    const earlier = answerOn(events, options.trial ?? run.result.bestTrial ?? 0);
    // A kill may have come between a review and its teaching.
    if (earlier?.key === REVIEW_KEY && !events.some(({ key }) => key === TAUGHT_KEY))
      await teach(store, runId);
    if (earlier) throw alreadyAnswered(runId, earlier);
    await recordReview(store, run, options);
    return { ...about, ...(await teach(store, runId)) };
  });
}
