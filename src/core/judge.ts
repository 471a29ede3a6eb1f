import { traitsOf } from "./critic-traits.js";
import { messageOf, ReflexionError, RunStopped } from "./errors.js";
import type { Context, Critic, Submission } from "./roles.js";
import { toVerdict, unjudged, type Verdict } from "./verdict.js";

/** Calls a critic and turns its answer into a verdict. Throws only when the run is being stopped. */
export async function judge<Task, Output>(
  critic: Critic<Task, Output>,
  submission: Submission<Task, Output>,
  context: Context,
): Promise<Verdict> {
  try {
    const judgement = await critic(submission, context);
    const basis = traitsOf(critic).basis ?? (context.replies.length > 0 ? "model" : "check");
    return toVerdict(judgement, context.threshold, basis);
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof RunStopped) throw error;
    return unjudged(
      error instanceof ReflexionError ? error.message : `The critic threw: ${messageOf(error)}`,
    );
  }
}
