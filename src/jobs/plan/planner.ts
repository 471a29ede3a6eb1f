import { procedureSection } from "../../agents/advice.js";
import type { Tools } from "../../agents/tools.js";
import { earlierWrites, writesSection } from "../../agents/writes.js";
import { isRecord } from "../../core/codec.js";
import type { JsonSchema, Message } from "../../core/model.js";
import type { ActorInput, Awaitable, Context } from "../../core/roles.js";
import { asText, plural, toJson } from "../../core/text.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { experience } from "../../prompts/experience.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { briefSections, bullets, toMessages } from "../../prompts/prompt.js";
import type { AgentStep } from "../../prompts/trajectory.js";

export interface PlanStep {
  task: string;
  /** How to tell that it was done well. Unless it is empty, a model judges the step by it. */
  criterion: string;
  /** The step is a call of this tool, or several, and their results are its output. */
  tool?: string;
}

export interface StepOutcome {
  passed: boolean;
  output: unknown;
  /** Why it did not pass. */
  feedback?: string;
}

export interface StepResult extends PlanStep, StepOutcome {
  /** In a plan with tools: the calls of all its trials. The first step's start with the earlier plans' writes. */
  calls?: AgentStep[];
}

/** `task` is the goal. */
export interface PlannerInput extends ActorInput<string, unknown> {
  /** The steps that have passed in this trial. They are not done again. */
  done: readonly StepResult[];
  /** Set for a re-plan: the step that did not pass. */
  failed?: StepResult;
  /** The most steps that it may give. */
  maxSteps: number;
}

/** Gives the steps that remain. The last one's output is the run's. */
export type Planner = (input: PlannerInput, context: Context) => Awaitable<readonly PlanStep[]>;

/** `task` is the goal. */
export interface ExecutorInput extends ActorInput<string, unknown> {
  step: PlanStep;
  done: readonly StepResult[];
  /** Its output will be the run's. */
  isLast: boolean;
}

export type Executor = (input: ExecutorInput, context: Context) => Awaitable<StepOutcome>;

const NO_TOOL = "none";

const CALLS_FORM =
  'Do not do the task yet. List the tool calls that it needs, in order, and no others: the answer is written afterwards. Reply in JSON on one line: "steps", each with its "task" (in a few words) and its "tool".';

/** Without them, a small model finds a use for every tool. */
const EXAMPLE_TURNS = [
  [
    "How long are the Nile and the Po?",
    ["length: Gives a river's length.", "source: Gives a river's source."],
    [
      ["Get the Nile's length", "length"],
      ["Get the Po's length", "length"],
    ],
  ],
  [
    "Who flies flight KL7?",
    [
      "book: Books a seat.",
      "crew: Gives a crew's members.",
      "flight: Gives a flight's gate and crew.",
    ],
    [
      ["Get the crew of flight KL7", "flight"],
      ["Get that crew's pilot", "crew"],
    ],
  ],
].flatMap(([goal, tools, steps]): Message[] => [
  ...toMessages(
    undefined,
    [
      { label: "Tools", text: bullets(tools as string[]) },
      { label: "Task", text: goal as string },
    ],
    Number.POSITIVE_INFINITY,
  ),
  {
    role: "assistant",
    content: toJson({ steps: (steps as string[][]).map(([task, tool]) => ({ task, tool })) }),
  },
]);

const isWords = (text: unknown): text is string =>
  typeof text === "string" &&
  /\p{L}|\d/u.test(text) &&
  !/^(string|task|criterion)$/i.test(text.trim());

/** In a plan with tools, a step may name one of them, or none, in place of a criterion. */
export function readSteps(
  steps: unknown,
  maxSteps: number,
  tools: Tools = {},
): Reading<PlanStep[]> {
  if (!Array.isArray(steps) || steps.length === 0) return { unreadable: "it had no list of steps" };
  if (steps.length > maxSteps)
    return { unreadable: `it had ${steps.length} steps, and the most is ${maxSteps}` };
  const lacking = steps.findIndex(
    (step) =>
      !isWords(step?.task) || !(isWords(step.criterion) || step.criterion === "" || step.tool),
  );
  if (lacking >= 0)
    return { unreadable: `step ${lacking + 1} lacks its "task" or its "criterion"` };
  const isKnown = (tool: string): boolean => Object.hasOwn(tools, tool);
  const strange = steps.find(({ tool }) => tool && tool !== NO_TOOL && !isKnown(tool));
  if (strange) return { unreadable: `there is no tool "${strange.tool}"` };
  return {
    value: steps.map(({ task, criterion = "", tool }) => ({
      task,
      criterion,
      ...(tool && isKnown(tool) && { tool }),
    })),
  };
}

function schemaFor(maxSteps: number, tools: readonly string[]): JsonSchema {
  const text = { type: "string" };
  const properties =
    tools.length > 0
      ? { task: text, tool: { type: "string", enum: [...new Set([...tools, NO_TOOL])] } }
      : { task: text, criterion: text };
  const step = { type: "object", properties, required: Object.keys(properties) };
  return {
    type: "object",
    properties: { steps: { type: "array", items: step, minItems: 1, maxItems: maxSteps } },
    required: ["steps"],
  };
}

/** No step comes twice, and what follows the last call is one step, which answers the goal. */
function shortened(steps: readonly PlanStep[], goal: string): PlanStep[] {
  if (steps.some(({ criterion, tool }) => criterion && !tool)) return [...steps];
  const calls = steps.slice(0, steps.findLastIndex(({ tool }) => tool) + 1);
  const distinct = new Map(calls.map((step) => [`${step.tool} ${step.task}`, step]));
  return [...distinct.values(), { task: goal, criterion: "" }];
}

/** `tools` are those that the executor has. */
export function modelPlanner(tools: Tools): Planner {
  const listed = Object.entries(tools).map(
    ([name, { description = "" }]) => `${name}: ${description}`,
  );
  return ({ done, failed, maxSteps, ...input }, context) => {
    // With tools, the last place is kept for the answer.
    const byCalls = listed.length > 0 && maxSteps > 1;
    const most = byCalls ? maxSteps - 1 : maxSteps;
    const constant = byCalls
      ? [{ label: "Examples", text: undefined, turns: EXAMPLE_TURNS, elastic: true }]
      : [];
    return ask(context, {
      name: "plan",
      schema: schemaFor(most, byCalls ? Object.keys(tools) : []),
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
        const reading = readSteps(steps, maxSteps, tools);
        if (!byCalls || !("value" in reading)) return reading;
        return readSteps(shortened(reading.value, input.task), maxSteps, tools);
      },
    });
  };
}
