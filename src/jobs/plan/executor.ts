import { react } from "../../agents/react.js";
import type { Document } from "../../core/brief.js";
import { ReflexionError } from "../../core/errors.js";
import { returnedTrial } from "../../core/result.js";
import { asText } from "../../core/text.js";
import { rubric } from "../../critics/rubric.js";
import type { Host } from "../../run/job.js";
import type { SolveOptions } from "../../run/options.js";
import { runJob } from "../../run/run-job.js";
import { solveJob } from "../../run/solve-job.js";
import type { PlanOptions } from "./options.js";
import type { Executor, ExecutorInput } from "./planner.js";
import { toolStep } from "./tool-step.js";

/** Without a criterion, a step fails only by itself: if a call does, or its output does not fit the schema. */
const UNJUDGED = { critic: () => true, strategy: "last-attempt" } as const;

const FROM_RESULTS =
  "Tools have been called for the task. Rely on their results, and give the answer itself, without retelling the calls or your reasoning.";

/** The run's own documents, and what it has learned. */
function givenTo(input: ExecutorInput): Document[] {
  const { documents, lessons, instruction, reflections, feedback } = input;
  const advice = [
    ...lessons.map(({ text }) => text),
    instruction ?? [],
    ...reflections,
    feedback ?? [],
  ].flat();
  const learned = { name: "Learned from earlier attempts", text: advice.join("\n") };
  return advice.length > 0 ? [...documents, learned] : [...documents];
}

function progressOf({ task: goal, step, done, isLast }: ExecutorInput): Document[] {
  const name = `The goal, of which the task is ${isLast ? "the last" : "only one"} step`;
  const calls = done.flatMap(({ tool, output }) => (tool ? asText(output) : []));
  return [
    ...(step.task === goal ? [] : [{ name, text: goal }]),
    ...done.flatMap(({ task, tool, output }) =>
      tool ? [] : { name: `Result of the step: ${task}`, text: asText(output) },
    ),
    // Without their steps' tasks, which say what was meant, and which a model would report as done.
    ...(calls.length > 0 ? [{ name: "All the calls that were made", text: calls.join("\n") }] : []),
  ];
}

/** Takes a step through the loop. A model judges it by its criterion, if it has one. */
export function reflectiveExecutor(options: PlanOptions<unknown>, host: Host): Executor {
  const { tools, protocol, maxSteps, instructions, stepByStep } = options;
  const budget = { trials: options.stepTrials };

  const rolesFor = (input: ExecutorInput): SolveOptions<unknown, unknown> => {
    const {
      task: goal,
      step: { tool, criterion },
      done,
      isLast,
    } = input;
    if (tool && tools)
      return { ...UNJUDGED, documents: givenTo(input), actor: toolStep(tools, tool, goal, done) };
    const schema = isLast ? options.schema : undefined;
    const documents = [...givenTo(input), ...progressOf(input)];
    const told = [instructions, done.some((each) => each.tool) && FROM_RESULTS].filter(Boolean);
    if (!criterion)
      return { ...UNJUDGED, schema, documents, instructions: told.join("\n\n") || undefined };
    const actor = tools && react<unknown>({ tools, protocol, maxSteps, instructions, schema });
    return { schema, documents, actor, critic: rubric(criterion) };
  };

  return async (input, parent) => {
    const call = { instructions, ...rolesFor(input), parent, stepByStep, budget };
    const result = await runJob(solveJob, input.step.task, call, host);
    const { status, stopReason, output, message, errorCode = "role" } = result;
    if (status === "passed") return { passed: true, output };
    // An outage says nothing about the plan.
    if (stopReason === "error") throw new ReflexionError(errorCode, message);
    const verdict = returnedTrial(result)?.verdict;
    const feedback = verdict?.status === "failed" ? verdict.feedback : message;
    return { passed: false, output, feedback };
  };
}
