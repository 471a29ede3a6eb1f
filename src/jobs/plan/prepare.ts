import { react } from "../../agents/react.js";
import { requireStore, type Tools } from "../../agents/tools.js";
import { callsAmong, earlierWrites, stateAfter } from "../../agents/writes.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import { returnedTrial } from "../../core/result.js";
import type { Actor, Context } from "../../core/roles.js";
import { asText } from "../../core/text.js";
import { attempt } from "../../core/trial.js";
import { rubric } from "../../critics/rubric.js";
import { callsIn } from "../../prompts/trajectory.js";
import type { Host, JobOptions, Prepared, Resources } from "../../run/job.js";
import type { SolveOptions } from "../../run/options.js";
import { runJob } from "../../run/run-job.js";
import { solveJob } from "../../run/solve-job.js";
import type { PLAN_OPTIONS, PlanOptions } from "./options.js";
import {
  type Executor,
  modelPlanner,
  type Planner,
  type PlanStep,
  readSteps,
  type StepResult,
} from "./planner.js";
import { toolStep } from "./tool-step.js";

export function prepare(
  _goal: string,
  options: JobOptions<PlanOptions<unknown>, typeof PLAN_OPTIONS>,
  { host }: Resources,
): Prepared<PlanOptions<unknown>> {
  if (!(options.model ?? options.parent) && !(options.planner && options.executor)) {
    throw usageError(
      'Nothing would plan and do the steps. Pass a `model`, such as "ollama:qwen3", or both a `planner` and an `executor`.',
    );
  }
  const { tools, protocol, maxSteps, stepTrials, ...rest } = options;
  const {
    planner = modelPlanner(tools ?? {}),
    executor = reflectiveExecutor({ ...rest, tools, protocol, maxSteps, stepTrials }, host),
    maxPlanSteps,
    maxReplans,
    ...shared
  } = rest;
  return {
    options: {
      ...shared,
      actor: planningActor(planner, executor, maxPlanSteps, maxReplans, tools),
    },
    trackedAs: "plans",
    // After a failed step, another trial would be one re-plan more than `maxReplans` allows.
    stopAfter: ({ trace, failure }) =>
      (trace as StepResult[] | undefined)?.at(-1)?.passed === false
        ? { stop: "gave-up", message: failure }
        : undefined,
  };
}

export const needsModel = (): boolean => true;

/** Takes a step through the loop. A model judges it by its criterion, if it has one. */
function reflectiveExecutor(options: PlanOptions<unknown>, host: Host): Executor {
  const { tools, protocol, maxSteps, instructions, stepByStep } = options;
  const budget = { trials: options.stepTrials };
  const agent = (schema?: PlanOptions["schema"]): Actor<unknown, unknown> | undefined =>
    tools && react({ tools, protocol, maxSteps, instructions, schema });

  return async ({ task: goal, step, done, isLast, ...input }, parent) => {
    const advice = [
      ...input.lessons.map(({ text }) => text),
      input.instruction ?? [],
      ...input.reflections,
      input.feedback ?? [],
    ].flat();
    const given = [
      ...input.documents,
      ...(advice.length > 0
        ? [{ name: "Learned from earlier attempts", text: advice.join("\n") }]
        : []),
    ];
    const name = `The goal, of which the task is ${isLast ? "the last" : "only one"} step`;
    const calls = done.flatMap(({ tool, output }) => (tool ? asText(output) : []));
    const documents = [
      ...given,
      ...(step.task === goal ? [] : [{ name, text: goal }]),
      ...done.flatMap(({ task, tool, output }) =>
        tool ? [] : { name: `Result of the step: ${task}`, text: asText(output) },
      ),
      // Without their steps' tasks, which say what was meant, and which a model would report as done.
      ...(calls.length > 0
        ? [{ name: "All the calls that were made", text: calls.join("\n") }]
        : []),
    ];
    const { tool, criterion } = step;
    const schema = isLast ? options.schema : undefined;
    // Without a criterion, a step fails only by itself: if a call does, or its output does not fit the schema.
    let own: SolveOptions<unknown, unknown> = {
      schema,
      documents,
      critic: () => true,
      strategy: "last-attempt",
    };
    if (tool && tools)
      own = {
        ...own,
        schema: undefined,
        documents: given,
        actor: toolStep(tools, tool, goal, done),
      };
    else if (criterion)
      own = { schema, documents, actor: agent(schema), critic: rubric(criterion) };
    const call = { ...own, parent, instructions, stepByStep, budget };
    const result = await runJob(solveJob, step.task, call, host);
    const { status, stopReason, output, message, errorCode = "role" } = result;
    if (status === "passed") return { passed: true, output };
    // An outage says nothing about the plan.
    if (stopReason === "error") throw new ReflexionError(errorCode, message);
    const verdict = returnedTrial(result)?.verdict;
    const feedback = verdict?.status === "failed" ? verdict.feedback : message;
    return { passed: false, output, feedback };
  };
}

function planningActor(
  planner: Planner,
  executor: Executor,
  maxSteps: number,
  maxReplans: number,
  tools: Tools | undefined,
): Actor<string, unknown> {
  return async (input, context) => {
    requireStore(tools ?? {}, context);
    const trace: StepResult[] = [];
    const done = (): StepResult[] => trace.filter(({ passed }) => passed);
    for (let replans = 0; ; replans++) {
      const makePlan = async (inner: Context): Promise<{ plan: PlanStep[] }> => {
        const request = { ...input, done: done(), failed: trace.at(-1), maxSteps };
        const reading = readSteps(await planner(request, inner), maxSteps, tools);
        if ("value" in reading) return { plan: reading.value };
        throw new ReflexionError(
          "role",
          `The planner's plan cannot be used: ${reading.unreadable}.`,
        );
      };
      const { plan } = await context.effect(`plan-${replans + 1}`, undefined, makePlan, "plan");
      for (const [index, step] of plan.entries()) {
        const execute = async (inner: Context): Promise<StepResult> => {
          const isLast = index === plan.length - 1;
          const effects = inner.effects;
          const earlier = tools && trace.length === 0 ? earlierWrites(effects, tools) : [];
          const outcome = await executor({ ...input, step, done: done(), isLast }, inner);
          if (typeof outcome?.passed !== "boolean")
            throw new ReflexionError("role", "An executor must return { passed, output }.");
          const calls = [...earlier, ...callsAmong(effects.all().filter(effects.isOwn))];
          return { ...step, ...outcome, ...((tools || calls.length > 0) && { calls }) };
        };
        const result = await context.effect(`step-${trace.length + 1}`, step, execute, "plan-step");
        trace.push(result);
        if (!result.passed) break;
      }
      const { passed, task, output, feedback = "" } = trace.at(-1) as StepResult;
      const calls = callsIn(trace) ?? [];
      if (passed)
        return attempt(output, { trace, ...(calls.length > 0 && { state: stateAfter(calls) }) });
      if (replans < maxReplans) continue;
      return attempt(output ?? "", {
        trace,
        failure: `The step "${task}" did not pass, and no re-plan is left. ${feedback}`.trim(),
      });
    }
  };
}
