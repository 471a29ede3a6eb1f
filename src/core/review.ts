// A person's word on a run, as its journal holds it.
import type { EventOf, RunEvent } from "./events.js";
import { type Result, returnedTrial, toResult } from "./result.js";
import type { Trial } from "./trial.js";
import { toVerdict, type Verdict } from "./verdict.js";

/** What the person is asked about. Part of the store's format. */
export interface Request {
  /** The draft, or the input of the tool's call. */
  output: unknown;
  /** Set if a tool waits to run. `key` is the call's own, and stays the same on a resume. */
  call?: { tool: string; key: string };
  /** The attempt has more than its output, such as a patched tree, so no text can take its place. */
  hasState: boolean;
  /** Set if it waits under `maxError`: why. No critic comes after the person then. */
  doubt?: string;
  /** With `doubt`: no trial is left. */
  isLast?: boolean;
}

/** Their answer. Part of the store's format. */
export type Decision = { at: number } & (
  | { decision: "accept" }
  | { decision: "reject"; reason: string }
  | { decision: "correct"; output: unknown }
);

export type ApprovalRequest = EventOf<"effect"> & { value: Request };
export type Answer = EventOf<"effect"> & { value: Decision };

/** For a rejection with no reason. It says too little to become a lesson. */
export const NO_REASON = "Wrong.";

/** The key of the answer that was given after the run had ended. */
export const REVIEW_KEY = "review";

export const isAnswer = (event: RunEvent): event is Answer =>
  event.type === "effect" && event.kind === "approval";

const answerKey = ({ key }: ApprovalRequest): string => key.replace(/-request$/, "");

/** The request that a run has stopped at, if it has, and nobody has answered it. */
export function openRequest(events: readonly RunEvent[]): ApprovalRequest | undefined {
  const end = events.findLast(({ key }) => key === "end");
  if (end?.type !== "run-end" || end.result.stopReason !== "waiting") return undefined;
  const answered = new Set(events.filter(isAnswer).map(({ key }) => key));
  return events
    .filter(
      (event): event is ApprovalRequest =>
        event.type === "effect" && event.kind === "approval-request",
    )
    .findLast((request) => !answered.has(answerKey(request)));
}

/** It has the request's times, so that the wait does not count toward a budget of seconds. */
export function answerTo(request: ApprovalRequest, value: Decision): RunEvent {
  return { ...request, key: answerKey(request), kind: "approval", value };
}

/** The verdict on a draft, by a person's answer. A correction then becomes the next trial. */
export function verdictBy(answer: Decision): Verdict {
  const judgement =
    answer.decision === "correct"
      ? { feedback: "The reviewer corrected it.", details: { correction: answer.output } }
      : answer.decision === "reject" && { feedback: answer.reason };
  return toVerdict(judgement ? { passed: false, ...judgement } : true, 0, "human");
}

/** A finished run's result as it would have been, had the person been its last critic. */
export function reviewedResult(result: Result<unknown>, review: Decision): Result<unknown> {
  const { runId, trials: made, lessons, examples, usage } = result;
  const seen = returnedTrial(result);
  const judged = seen && { ...seen, verdict: verdictBy(review) };
  const trials = made.map((trial) => (judged && trial === seen ? judged : trial));
  if (review.decision === "correct") {
    const verdict = verdictBy({ ...review, decision: "accept" });
    trials.push({ number: made.length + 1, output: review.output, state: seen?.state, verdict });
  }
  const returned = (review.decision === "correct" ? trials.at(-1) : judged) as Trial<unknown>;
  const ending =
    review.decision === "reject"
      ? ({ stopReason: "max-trials", message: `A reviewer rejected it: ${review.reason}` } as const)
      : ({ stopReason: "passed", message: `A reviewer ${review.decision}ed it.` } as const);
  const { errorCode: _, ...kept } = result;
  // It was that of the draft.
  if (review.decision === "correct") delete kept.confidence;
  const account = { trials, lessons, ...(examples && { examples }), usage };
  return { ...kept, ...toResult(runId, ending, account, returned), review: review.decision };
}
