import { correctionAfter } from "../core/correction.js";
import { defineCritic } from "../core/critic-traits.js";
import { RunStopped } from "../core/errors.js";
import type { EventOf, RunEvent } from "../core/events.js";
import type { Critic } from "../core/roles.js";

/** What the person is asked about. Part of the store's format. */
interface Request {
  output: unknown;
  /** The attempt has more than its output, such as a patched tree, so no text can take its place. */
  hasState: boolean;
}

/** Their answer. Part of the store's format. */
export type Decision = { at: number } & (
  | { decision: "accept" }
  | { decision: "reject"; reason: string }
  | { decision: "correct"; output: unknown }
);

export type ApprovalRequest = EventOf<"effect"> & { value: Request };

/**
 * Stops the run as `waiting` until a person answers through `review`, which may be days later and in
 * another process. It is asked after the other critics, and needs a `store`.
 *
 * @example
 * ```ts
 * import { approval, review, solve } from "reflexion-ts";
 *
 * const options = { model: "ollama:qwen3", critic: approval(), store: ".reflexion" };
 * const { runId, output } = await solve("Write to the customer", options);
 * console.log(output); // the draft that waits
 * const { result } = await review(runId, { ...options, reject: "Say sorry first." });
 * console.log(result?.output); // the next draft
 * ```
 */
export function approval<Task = unknown, Output = unknown>(): Critic<Task, Output> {
  const critic: Critic<Task, Output> = async (
    { output, state, trials },
    { effect, runId, trial },
  ) => {
    if (correctionAfter(trials)) return true;
    const request: Request = { output, hasState: state !== undefined };
    await effect("approval-request", undefined, () => request, "approval-request");
    // `review` writes this effect into the journal, and the resumed run reads it there.
    const answer = await effect<Decision>("approval", undefined, () => {
      throw new RunStopped("waiting", `Trial ${trial} waits for a person's approval.`, runId);
    });
    if (answer.decision === "accept") return true;
    if (answer.decision === "reject") return { passed: false, feedback: answer.reason };
    const details = { correction: answer.output };
    return { passed: false, feedback: "The reviewer corrected it.", details };
  };
  return defineCritic(critic, { basis: "human", identity: "approval", waits: true });
}

/** The request that a run has stopped at, if it has. */
export function openRequest(events: readonly RunEvent[]): ApprovalRequest | undefined {
  const end = events.findLast(({ key }) => key === "end");
  if (end?.type !== "run-end" || end.result.stopReason !== "waiting") return undefined;
  return events.findLast(
    (event): event is ApprovalRequest =>
      event.type === "effect" && event.kind === "approval-request",
  );
}

/** It has the request's times, so that the wait does not count toward a budget of seconds. */
export function answerTo(request: ApprovalRequest, value: Decision): RunEvent {
  return { ...request, key: request.key.replace(/-request$/, ""), kind: "approval", value };
}
