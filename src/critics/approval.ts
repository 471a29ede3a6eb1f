import { correctionAfter } from "../core/correction.js";
import { defineCritic } from "../core/critic-traits.js";
import { RunStopped } from "../core/errors.js";
import type { EventOf, RunEvent } from "../core/events.js";
import type { Context, Critic } from "../core/roles.js";

/** What the person is asked about. Part of the store's format. */
interface Request {
  /** The draft, or the input of the tool's call. */
  output: unknown;
  /** Set if a tool waits to run. `key` is the call's own, and stays the same on a resume. */
  call?: { tool: string; key: string };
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
 * A person's answer to `request`. Until `review` has written one into the journal, this stops the
 * run as `waiting`, with `message`. `name` must be unique within the role's call.
 */
export async function askPerson(
  { effect, runId }: Context,
  name: string,
  request: Request,
  message: string,
): Promise<Decision> {
  await effect(`${name}-request`, undefined, () => request, "approval-request");
  return effect<Decision>(name, undefined, () => {
    throw new RunStopped("waiting", message, runId);
  });
}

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
  const critic: Critic<Task, Output> = async ({ output, state, trials }, context) => {
    if (correctionAfter(trials)) return true;
    const request = { output, hasState: state !== undefined };
    const message = `Trial ${context.trial} waits for a person's approval.`;
    const answer = await askPerson(context, "approval", request, message);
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
