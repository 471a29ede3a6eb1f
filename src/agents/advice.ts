import type { ActorInput } from "../core/roles.js";
import { byFit, filledStep, fitTo } from "../procedures/fit.js";
import { stepsOf, toProcedure } from "../procedures/procedure.js";
import { inputsText } from "../prompts/chat.js";
import type { Section } from "../prompts/prompt.js";
import { actionsDescribed } from "../prompts/trajectory.js";

/** The calls of the example whose task reads most like this one, with this task's words in them. */
export function procedureSection(input: ActorInput<unknown, unknown>): Section {
  const [best] = (input.examples ?? [])
    .flatMap(
      ({ task, steps }) =>
        (steps && fitTo(inputsText(input), toProcedure(task, actionsDescribed(steps)))) || [],
    )
    .filter(({ missing, fills }) => missing.length === 0 && fills.length > 0)
    .sort(byFit);
  return {
    label:
      "Calls that should do this task, judging by a like one. Take other values from your own results",
    text:
      best &&
      stepsOf(best.procedure)
        .map((step) => filledStep(step, best, step.text))
        .join("\n"),
    elastic: true,
  };
}
