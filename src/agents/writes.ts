// The calls that may have changed something outside the run, and so are never made twice.

import type { EventOf } from "../core/events.js";
import { hash } from "../core/hash.js";
import type { RunEffects } from "../core/roles.js";
import type { Prompt } from "../prompts/prompt.js";
import { type AgentStep, describeTrace, isAgentStep } from "../prompts/trajectory.js";
import type { Tools } from "./tools.js";

const SHOWN_CHARS = 12_000;

export const NOT_RUN_AGAIN = "(This is the result from before. The call was not run again.)";

/** The order of an input's keys does not matter. A call that a person corrected has two inputs. */
export function isSameCall(step: AgentStep, name: string, input: unknown): boolean {
  const inputs = "proposed" in step ? [step.input, step.proposed] : [step.input];
  return step.action === name && inputs.map(hash).includes(hash(input));
}

/** Without the repeats that got a stored result. */
export function callsAmong(effects: readonly EventOf<"effect">[]): AgentStep[] {
  return effects.flatMap(({ kind, value }) =>
    kind === "action" && isAgentStep(value) && "input" in value && !value.earlier ? value : [],
  );
}

/** The calls to those of `tools` that may write, less the calls that are known to have failed. */
export function writesAmong(effects: readonly EventOf<"effect">[], tools: Tools): AgentStep[] {
  return callsAmong(effects).filter(
    ({ action, error, timedOut }) =>
      (!error || timedOut) && Object.hasOwn(tools, action) && !tools[action]?.readOnly,
  );
}

/** The writes from before a context's own work, and so the same after a resume. */
export function earlierWrites({ all, isOwn }: RunEffects, tools: Tools): AgentStep[] {
  const others = all().filter((effect) => !isOwn(effect));
  return writesAmong(others, tools).map(asEarlier);
}

export function asEarlier({ thought: _, ...step }: AgentStep): AgentStep {
  return { ...step, earlier: true };
}

/** Calls change the world, so the same answer after other calls is another attempt. */
export function stateAfter(calls: readonly AgentStep[]): string {
  return hash(calls.map(({ thought: _, earlier: __, ...step }) => step));
}

export function writesSection(writes: readonly AgentStep[]): Prompt {
  if (writes.length === 0) return [];
  return [
    { label: "Calls already made", text: describeTrace(writes, SHOWN_CHARS), elastic: true },
    "What those calls did still stands. Use their results, and do not do any of it again.",
  ];
}
