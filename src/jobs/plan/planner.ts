import type { Tools } from "../../agents/tools.js";
import { earlierWrites, writesSection } from "../../agents/writes.js";
import { isRecord } from "../../core/codec.js";
import type { JsonSchema } from "../../core/model.js";
import type { ActorInput, Awaitable, Context } from "../../core/roles.js";
import { asText, plural } from "../../core/text.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { experience } from "../../prompts/experience.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { briefSections, bullets } from "../../prompts/prompt.js";
import type { AgentStep } from "../../prompts/trajectory.js";

export interface PlanStep {
  task: string;
  /** How to tell that it was done well. */
  criterion: string;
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

const isWords = (text: unknown): text is string =>
  typeof text === "string" &&
  /\p{L}|\d/u.test(text) &&
  !/^(string|task|criterion)$/i.test(text.trim());

export function readSteps(steps: unknown, maxSteps: number): Reading<PlanStep[]> {
  if (!Array.isArray(steps) || steps.length === 0) return { unreadable: "it had no list of steps" };
  if (steps.length > maxSteps)
    return { unreadable: `it had ${steps.length} steps, and the most is ${maxSteps}` };
  const lacking = steps.findIndex((step) => !isWords(step?.task) || !isWords(step.criterion));
  if (lacking >= 0)
    return { unreadable: `step ${lacking + 1} lacks its "task" or its "criterion"` };
  return { value: steps.map(({ task, criterion }) => ({ task, criterion })) };
}

function schemaFor(maxSteps: number): JsonSchema {
  const text = { type: "string" };
  const step = {
    type: "object",
    properties: { task: text, criterion: text },
    required: ["task", "criterion"],
  };
  return {
    type: "object",
    properties: { steps: { type: "array", items: step, minItems: 1, maxItems: maxSteps } },
    required: ["steps"],
  };
}

/** `tools` are those that the executor has. */
export function modelPlanner(tools: Tools): Planner {
  const listed = Object.entries(tools).map(
    ([name, { description = "" }]) => `${name}: ${description}`,
  );
  return ({ done, failed, maxSteps, ...input }, context) =>
    ask(context, {
      name: "plan",
      schema: schemaFor(maxSteps),
      prompt: [
        {
          label: "Tools that each step can use",
          text: bullets(listed) || undefined,
          elastic: true,
        },
        ...briefSections(input),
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
        `Do not do the task yet. Split it into as few steps as will do, at most ${plural(maxSteps, "step")}. The last step writes the whole final answer. Reply in JSON: "steps", each with its "task" (an instruction) and its "criterion" (how to tell from its result that it was done well).`,
      ],
      read(reply) {
        const defect = defectOf(reply);
        if (defect) return { unreadable: defect };
        const lists = findJson(reply.text, true)
          .map(unwrapToolCall)
          .map((value) => (isRecord(value) ? value.steps : value));
        const steps = lists.findLast((list) => Array.isArray(list) && list.some(isRecord));
        return readSteps(steps, maxSteps);
      },
    });
}
