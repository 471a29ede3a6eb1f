import { isRecord } from "../core/codec.js";
import type { ModelLike } from "../core/model.js";
import type { Context } from "../core/roles.js";
import { asText, clip, toJson } from "../core/text.js";

/** One thing that an agent did, and what came of it. A list of them is a trajectory. */
export interface AgentStep {
  thought?: string;
  /** A tool's name, or a command to an environment. */
  action: string;
  /** Of a tool. */
  input?: unknown;
  observation: string;
  /** The observation says why the action could not be done. */
  error?: true;
  /** With `error`: the call may still have taken effect. */
  timedOut?: true;
  /** The agent's own input, if a person put another in its place. */
  proposed?: unknown;
  /** An earlier trial of the run made this call, or an earlier step of its plan. */
  earlier?: true;
}

const SHORTEST_PART = 80;
const MOST_STEPS = 20;
const MAX_TRACE_CHARS = 12_000;

export function isAgentStep(value: unknown): value is AgentStep {
  return (
    isRecord(value) && typeof value.action === "string" && typeof value.observation === "string"
  );
}

export function describeAction({ action, input }: AgentStep): string {
  return input === undefined ? action : `${action} ${toJson(input)}`;
}

/** The first actions of a trajectory that worked, a line each; undefined for any other trace. */
export function describeSteps(trace: unknown): string | undefined {
  if (!Array.isArray(trace) || !trace.every(isAgentStep)) return undefined;
  const line = (text: string): string => clip(text, 2 * SHORTEST_PART).replace(/\s+/g, " ");
  return trace
    .filter(
      ({ error }, at) =>
        !error && !(at > 0 && isSameStep(trace[at - 1] as AgentStep, trace[at] as AgentStep)),
    )
    .slice(0, MOST_STEPS)
    .map((step, at) => `${at + 1}. ${line(describeAction(step))} → ${line(step.observation)}`)
    .join("\n");
}

/** The actions in what `describeSteps` gave. */
export const actionsDescribed = (steps: string): string[] =>
  Array.from(steps.matchAll(/^\d+\. (.*?) → /gm), ([, action = ""]) => action);

/** The calls in the trace of an agent or of a plan with tools; undefined for any other trace. */
export function callsIn(trace: unknown): AgentStep[] | undefined {
  if (!Array.isArray(trace)) return undefined;
  if (trace.every(isAgentStep)) return trace;
  const lists = trace.map((step) => step?.calls).filter(Array.isArray);
  return lists.length > 0 ? lists.flat().filter(isAgentStep) : undefined;
}

/** For a critic: what was done and what came of it, without the agent's own account. */
export function describeCalls(calls: readonly AgentStep[], length?: number): string {
  const facts = calls.map(({ thought: _, ...step }) => step);
  return describeTrace(facts, length) || "None.";
}

/** In characters, about a third of a model's prompt. */
export async function traceRoom(context: Context, model?: ModelLike): Promise<number> {
  return Math.min(MAX_TRACE_CHARS, await context.promptRoom(model));
}

export function isSameStep(a: AgentStep, b: AgentStep): boolean {
  return a.observation === b.observation && describeAction(a) === describeAction(b);
}

/**
 * A trial's trace in at most `length` characters. A trajectory keeps every action for as long as
 * it can: repeats are counted, and long observations go first.
 */
export function describeTrace(trace: unknown, length = Number.POSITIVE_INFINITY): string {
  if (!Array.isArray(trace) || !trace.every(isAgentStep)) return clip(asText(trace), length);
  const runs: { step: AgentStep; number: number; times: number }[] = [];
  for (const [index, step] of trace.entries()) {
    const last = runs.at(-1);
    if (last && isSameStep(last.step, step)) last.times++;
    else runs.push({ step, number: index + 1, times: 1 });
  }
  const render = (most: number): string =>
    runs
      .flatMap(({ step, number, times }) => [
        `${number}. ${clip(describeAction(step), most)}${times > 1 ? ` (${times} times)` : ""}${step.earlier ? " (made earlier)" : ""}`,
        ...(step.thought ? [`   Thought: ${clip(step.thought, most)}`] : []),
        `   Result: ${clip(step.observation, most)}`,
      ])
      .join("\n");
  let most = length;
  while (most > SHORTEST_PART && render(most).length > length) most = Math.floor(most * 0.7);
  return clip(render(most), length);
}
