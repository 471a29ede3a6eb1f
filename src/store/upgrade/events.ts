// Stored events as they would be written today, so that no reader has to know older forms.
import { isRecord } from "../../core/codec.js";
import type { EventOf, RunEvent } from "../../core/events.js";
import { hash } from "../../core/hash.js";
import type { Reply } from "../../core/model.js";
import type { Trial } from "../../core/trial.js";
import { commandMetadata } from "./metadata.js";

/** 493f240 stored no kinds: these are the keys of its effects, and a field that each value has. */
const KINDS: [kind: string, key: RegExp, field: string][] = [
  ["action", /\/(call-\d+|action)-\d+$/, "observation"],
  ["search", /\/search-\d+$/, "passages"],
  ["plan", /\/plan-\d+$/, "plan"],
  ["plan-step", /\/step-\d+$/, "criterion"],
  ["test-evidence", /^0\/evidence$/, "selfTests"],
];

/** The identity of the critic that stood in when a schema alone judged, at the default threshold. */
const SCHEMA_ALONE = hash(["alwaysPass", 8]);

/** 493f240 kept a provider's signed reasoning in one form for `anthropic:`, and in another for an AI SDK model. */
function withBlocks(reply: Reply): Reply {
  const { text, toolCalls = [], echo } = reply;
  if (!Array.isArray(echo) && !(isRecord(echo) && ("reasoning" in echo || "calls" in echo)))
    return reply;
  const reasoning = Array.isArray(echo)
    ? echo.map(({ thinking = "", signature, data }) => ({
        type: "reasoning",
        text: thinking,
        providerOptions: { anthropic: { signature, redactedData: data } },
      }))
    : ((echo.reasoning ?? []) as unknown[]);
  const calls = toolCalls.map(({ id }) => ({
    type: "tool-call",
    toolCallId: id,
    providerOptions: Object(Object(echo).calls)[id],
  }));
  return { ...reply, echo: { blocks: [...reasoning, { type: "text", text }, ...calls] } };
}

/** Until 62d9fed, only the command's metadata, or a hook's id, said how a run was set up. */
function withSetUp(start: EventOf<"run-start">, metadata: unknown): RunEvent {
  const { command, inputs } = commandMetadata(metadata);
  const job = /^turn-[a-z\d]{12}$/.test(start.runId) ? "hook" : inputs && command;
  return {
    ...(job && job !== "run" && { job }),
    ...(inputs?.instructions && { instructions: inputs.instructions }),
    ...(inputs?.schema && { schema: inputs.schema }),
    ...start,
  };
}

function asFormOnly(trial: Trial<unknown>): Trial<unknown> {
  const { verdict } = trial;
  return verdict.status === "passed" && verdict.basis === "check"
    ? { ...trial, verdict: { ...verdict, formOnly: true } }
    : trial;
}

export function upgradeEvent(
  event: RunEvent,
  run: { metadata: unknown; identity: Record<string, string> },
): RunEvent {
  if (event.type === "model-call") return { ...event, reply: withBlocks(event.reply) };
  if (event.type === "run-start" && !event.parentId) return withSetUp(event, run.metadata);
  const { critic, schema } = run.identity;
  if (event.type === "run-end" && critic === SCHEMA_ALONE && schema !== hash(undefined))
    return { ...event, result: { ...event.result, trials: event.result.trials.map(asFormOnly) } };
  if (event.type !== "effect" || event.kind) return event;
  const found = KINDS.find(([, key, field]) => key.test(event.key) && field in Object(event.value));
  return found ? { ...event, kind: found[0] } : event;
}
