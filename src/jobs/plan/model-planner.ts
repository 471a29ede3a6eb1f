import { procedureSection } from "../../agents/advice.js";
import type { Tools } from "../../agents/tools.js";
import { earlierWrites, writesSection } from "../../agents/writes.js";
import { isRecord } from "../../core/codec.js";
import type { JsonSchema } from "../../core/model.js";
import { asText, plural, toJson } from "../../core/text.js";
import { ask, defectOf } from "../../prompts/ask.js";
import { experience } from "../../prompts/experience.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { briefSections, bullets, type Shown, shownTurns } from "../../prompts/prompt.js";
import { type Planner, type PlanStep, readSteps } from "./planner.js";

/** In place of a tool, for a step that an agent does with all of them. No tool has a space in its name. */
const AGENT = "several tools";

const CALLS_FORM = `Do not do the task yet. List the tool calls that it needs, in order, and no others: the answer is written afterwards. Reply in JSON on one line: "steps", each with its "task" (in a few words) and its "tool". Only for a search whose calls cannot be foreseen, the tool is "${AGENT}".`;

const example = (goal: string, tools: string[], steps: Record<string, string>): Shown => [
  [
    { label: "Tools", text: bullets(tools) },
    { label: "Task", text: goal },
  ],
  toJson({ steps: Object.entries(steps).map(([task, tool]) => ({ task, tool })) }),
];

/** Without them, a small model finds a use for every tool. */
const EXAMPLES = shownTurns([
  example(
    "How long are the Nile and the Po?",
    ["length: Gives a river's length.", "source: Gives a river's source."],
    { "Get the Nile's length": "length", "Get the Po's length": "length" },
  ),
  example(
    "Who flies flight KL7?",
    [
      "book: Books a seat.",
      "crew: Gives a crew's members.",
      "flight: Gives a flight's gate and crew.",
    ],
    { "Get the crew of flight KL7": "flight", "Get that crew's pilot": "crew" },
  ),
]);

function schemaFor(maxSteps: number, tools: readonly string[]): JsonSchema {
  const text = { type: "string" };
  const properties =
    tools.length > 0
      ? { task: text, tool: { type: "string", enum: [...tools, AGENT] } }
      : { task: text, criterion: text };
  const step = { type: "object", properties, required: Object.keys(properties) };
  return {
    type: "object",
    properties: { steps: { type: "array", items: step, minItems: 1, maxItems: maxSteps } },
    required: ["steps"],
  };
}

/** No step comes twice in a row, and a last one answers the goal, unless an agent's does. */
function finished(steps: readonly PlanStep[], goal: string): PlanStep[] {
  const distinct = steps.filter(
    ({ task, tool }, at) => task !== steps[at - 1]?.task || tool !== steps[at - 1]?.tool,
  );
  return distinct.at(-1)?.tool ? [...distinct, { task: goal, criterion: "" }] : distinct;
}

const forAgent = (step: unknown): unknown =>
  isRecord(step) && step.tool === AGENT ? { task: step.task, criterion: "The task is done" } : step;

/** `tools` are those that the executor has. */
export function modelPlanner(tools: Tools): Planner {
  const listed = Object.entries(tools).map(
    ([name, { description = "" }]) => `${name}: ${description}`,
  );
  return ({ done, failed, maxSteps, ...input }, context) => {
    // With tools, the last place is kept for the answer.
    const byCalls = listed.length > 0 && maxSteps > 1;
    const constant = byCalls ? [EXAMPLES] : [];
    return ask(context, {
      name: "plan",
      schema: byCalls ? schemaFor(maxSteps - 1, Object.keys(tools)) : schemaFor(maxSteps, []),
      system: byCalls ? CALLS_FORM : undefined,
      constant,
      prompt: [
        ...constant,
        {
          label: "Tools",
          text: bullets(listed) || undefined,
          elastic: true,
        },
        ...briefSections(input),
        procedureSection(input),
        ...writesSection(earlierWrites(context.effects, tools)),
        ...experience(input, "Make a better plan."),
        ...done.map(({ task, output }) => ({
          label: "Finished step",
          text: `${task}\n${asText(output)}`,
          elastic: true,
        })),
        failed && {
          label: "Step that failed",
          text: `${failed.task}\n${failed.feedback}`,
          elastic: true,
        },
        failed && "Find another way than the step that failed, and plan only what remains.",
        !byCalls &&
          `Do not do the task yet. Split it into as few steps as will do, at most ${plural(maxSteps, "step")}. The last step writes the whole final answer. Reply in JSON: "steps", each with its "task" (an instruction) and its "criterion" (how to tell from its result that it was done well).`,
      ],
      read(reply) {
        const defect = defectOf(reply);
        if (defect) return { unreadable: defect };
        const lists = findJson(reply.text, true)
          .map(unwrapToolCall)
          .map((value) => (isRecord(value) ? value.steps : value));
        const steps = lists.findLast((list) => Array.isArray(list) && list.some(isRecord));
        const reading = readSteps(Array.isArray(steps) && steps.map(forAgent), maxSteps, tools);
        return "value" in reading
          ? readSteps(finished(reading.value, input.task), maxSteps, tools)
          : reading;
      },
    });
  };
}
