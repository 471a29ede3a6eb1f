import type { Tools } from "../../agents/tools.js";
import type { ActorInput, Awaitable, Context } from "../../core/roles.js";
import type { Reading } from "../../prompts/ask.js";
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

const isWords = (text: unknown): text is string =>
  typeof text === "string" &&
  /\p{L}|\d/u.test(text) &&
  !/^(string|task|criterion)$/i.test(text.trim());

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
  const strange = steps.find(({ tool }) => tool && !Object.hasOwn(tools, tool));
  if (strange) return { unreadable: `there is no tool "${strange.tool}"` };
  return {
    value: steps.map(({ task, criterion = "", tool }) => ({
      task,
      criterion,
      ...(tool && { tool }),
    })),
  };
}
