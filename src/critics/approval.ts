import { correctionAfter } from "../core/correction.js";
import { defineCritic } from "../core/critic-traits.js";
import { RunStopped } from "../core/errors.js";
import { type Decision, type Request, verdictBy } from "../core/review.js";
import type { Context, Critic } from "../core/roles.js";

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
    return verdictBy(await askPerson(context, "approval", request, message));
  };
  return defineCritic(critic, { basis: "human", identity: "approval", waits: true });
}
