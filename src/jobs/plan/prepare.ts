import { requireStore, type Tools } from "../../agents/tools.js";
import { callsAmong, earlierWrites, stateAfter } from "../../agents/writes.js";
import { ReflexionError, usageError } from "../../core/errors.js";
import type { Actor, Context } from "../../core/roles.js";
import { attempt } from "../../core/trial.js";
import { callsIn } from "../../prompts/trajectory.js";
import type { JobOptions, Prepared, Resources } from "../../run/job.js";
import { reflectiveExecutor } from "./executor.js";
import { modelPlanner } from "./model-planner.js";
import type { PLAN_OPTIONS, PlanOptions } from "./options.js";
import {
  type Executor,
  type Planner,
  type PlanStep,
  readSteps,
  type StepResult,
} from "./planner.js";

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
