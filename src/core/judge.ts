import { messageOf, ReflexionError, RunStopped } from "./errors.js";
import { type Context, type Critic, type Submission, traitsOf } from "./roles.js";
import { Step } from "./step.js";
import { toVerdict, unjudged, type Verdict } from "./verdict.js";

/** Calls a critic and completes its judgement. Throws only when the run is being stopped. */
export async function judge<Task, Output>(
  critic: Critic<Task, Output>,
  submission: Submission<Task, Output>,
  context: Context,
): Promise<Verdict> {
  try {
    const judgement = await critic(submission, context);
    const askedModel = context instanceof Step && context.replies.length > 0;
    const basis = traitsOf(critic).basis ?? (askedModel ? "model" : "check");
    return toVerdict(judgement, context.threshold, basis);
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof RunStopped) throw error;
    return unjudged(
      error instanceof ReflexionError ? error.message : `The critic threw: ${messageOf(error)}`,
    );
  }
}
