import type { Usage } from "./budget.js";
import type { ErrorCode } from "./errors.js";
import type { Example } from "./examples.js";
import type { Lesson } from "./lessons.js";
import { bestTrial, type Trial } from "./trial.js";
import type { Basis, Vote } from "./verdict.js";
import { latestVotes } from "./votes.js";

export type StopReason =
  | "passed"
  | "max-trials"
  | "stalled"
  | "budget"
  | "gave-up"
  | "aborted"
  | "error"
  /** For a person's approval, or for a coding agent's next attempt. */
  | "waiting";

/** Why a run stopped. */
export interface Ending {
  stopReason: StopReason;
  /** The reason in words, with the remedy if there is one. */
  message: string;
  /** Set when `stopReason` is `error`. */
  errorCode?: ErrorCode;
}

interface Account<Output> extends Ending {
  runId: string;
  /** The number of the trial that `status`, `output` and `score` describe. */
  bestTrial: number | null;
  trials: Trial<Output>[];
  /** Those shown to the actor. */
  lessons: Lesson[];
  /** Those shown to the actor. Set if there were any. */
  examples?: Example[];
  /** Set if agreement was sought: each answer with its count, the most frequent first. */
  votes?: Vote[];
  /** Set under `maxError`: the chance that the output is right, fitted on people's verdicts. */
  confidence?: number;
  /** Set if a person reviewed the run after its end. The rest of the result then follows their word. */
  review?: "accept" | "reject" | "correct";
  usage: Usage;
}

/**
 * The best trial, and the truth about it. `Rejected` is the type of an output that did not pass,
 * which under a schema may be anything.
 */
export type Result<Output = string, Rejected = Output> = Account<Output | Rejected> &
  (
    | { status: "passed"; output: Output; score: number; basis: Basis }
    | { status: "failed"; output: Rejected; score: number; basis: null }
    | { status: "unjudged"; output: Rejected | null; score: null; basis: null }
  );

/** The trial that a result describes, if it has one. */
export function returnedTrial<Output>({
  trials,
  bestTrial,
}: Account<Output>): Trial<Output> | undefined {
  return trials.find(({ number }) => number === bestTrial);
}

/** Whether running again under the same id goes on, or only gives the result back. */
export function isResumable(stopReason: StopReason): boolean {
  return ["aborted", "error", "budget", "waiting"].includes(stopReason);
}

export function toResult<Output>(
  runId: string,
  { stopReason, ...ending }: Ending,
  rest: Pick<Account<Output>, "trials" | "lessons" | "examples" | "usage">,
  /** In place of the best trial: what a run that needed none gives, or the one that a person chose. */
  given?: Pick<Trial<Output>, "output" | "verdict">,
): Result<Output> {
  const awaited = rest.trials.find(
    ({ verdict }) => stopReason === "waiting" && verdict.status === "unjudged",
  );
  const best: Partial<Trial<Output>> | undefined = given ?? awaited ?? bestTrial(rest.trials);
  const verdict = best?.verdict?.status === "unjudged" ? undefined : best?.verdict;
  const votes = latestVotes(rest.trials);
  return {
    runId,
    status: verdict?.status ?? "unjudged",
    stopReason,
    ...ending,
    output: best?.output ?? null,
    score: verdict?.score ?? null,
    basis: verdict?.status === "passed" ? verdict.basis : null,
    bestTrial: best?.number ?? null,
    ...rest,
    ...(votes && { votes }),
  } as Result<Output>;
}
