// The parts of the AI SDK's provider specification, versions 3 and 4, that the middleware touches.
import type { Usage } from "../../core/budget.js";
import { isRecord, parseJson } from "../../core/codec.js";
import type { JsonSchema, Reply } from "../../core/model.js";
import { asText, toJson } from "../../core/text.js";
import { knownFinish, type Part } from "../../models/ai-sdk.js";
import { callsOf } from "../../models/tool-calls.js";
import type { AgentStep } from "../../prompts/trajectory.js";

export interface CallOptions {
  prompt: { role: "system" | "user" | "assistant" | "tool"; content: string | Part[] }[];
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
  responseFormat?: { type: string; schema?: JsonSchema };
  tools?: { type: string; name: string }[];
  toolChoice?: unknown;
  abortSignal?: AbortSignal;
}

export interface Generated {
  content: Part[];
  finishReason: { unified: string; raw?: string };
  usage: {
    inputTokens: { total?: number; noCache?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens: { total?: number; text?: number; reasoning?: number };
    raw?: unknown;
  };
  providerMetadata?: object;
  response?: { id?: string; modelId?: string; timestamp?: Date };
  warnings?: unknown[];
}

export function textOf(content: string | Part[]): string {
  if (typeof content === "string") return content;
  return content
    .map(({ type, text, output }) =>
      type === "text" ? text : type === "tool-result" && output ? toJson(output) : "",
    )
    .join("");
}

/** The tool calls among these parts that have a result there. */
export function stepsIn(
  parts: readonly (Part & { result?: unknown; isError?: boolean })[],
): AgentStep[] {
  // Some servers give every turn's call the same id, so a result belongs to the latest that has it.
  const calls = new Map<string | undefined, Part>();
  return parts.flatMap((part): AgentStep[] => {
    const { type, toolCallId, output, result, isError } = part;
    if (type === "tool-call") calls.set(toolCallId, part);
    const call = type === "tool-result" && calls.get(toolCallId);
    if (!call) return [];
    const { type: kind, value = output ?? result } = isRecord(output) ? output : {};
    const input = typeof call.input === "string" ? parseJson(call.input) : call.input;
    const failed = isError || /^error|denied$/.test(`${kind}`);
    const step = { action: call.toolName ?? "", input, observation: asText(value) };
    return [failed ? { ...step, error: true } : step];
  });
}

export function replyOf({ content, finishReason, usage }: Generated): Reply {
  const calls = content.filter(
    ({ type, providerExecuted }) => type === "tool-call" && !providerExecuted,
  );
  return {
    text: textOf(content.filter(({ type }) => type === "text")),
    // A response with an unknown ending may be incomplete, like one that was cut off.
    finish: knownFinish(finishReason.unified, finishReason.raw) ?? "length",
    ...callsOf(calls.map(({ toolCallId: id, toolName: name, input }) => ({ id, name, input }))),
    inputTokens: usage.inputTokens.total,
    outputTokens: usage.outputTokens.total,
    cachedInputTokens: usage.inputTokens.cacheRead,
    cacheWriteTokens: usage.inputTokens.cacheWrite,
  };
}

/** The response with this text in place of its own. */
export function withText(response: Generated, text: string): Generated {
  const own = response.content.find(({ type }) => type === "text");
  const others = response.content.filter(({ type }) => type !== "text");
  return { ...response, content: text ? [...others, { ...own, type: "text", text }] : others };
}

/** A run's usage in the SDK's form. Only the wrapped model's `responses` tell reasoning from text. */
export function usageOf(
  usage: Usage,
  cacheWrite: number | undefined,
  responses: readonly Generated[],
): Generated["usage"] {
  const { inputTokens, outputTokens, cachedInputTokens: cacheRead = 0 } = usage;
  const reasoning = responses.reduce(
    (sum, each) => sum + (each.usage.outputTokens.reasoning ?? 0),
    0,
  );
  return {
    inputTokens: {
      total: inputTokens,
      noCache: inputTokens - cacheRead - (cacheWrite ?? 0),
      cacheRead,
      cacheWrite,
    },
    outputTokens: { total: outputTokens, text: outputTokens - reasoning, reasoning },
    raw: responses.at(-1)?.usage.raw,
  };
}

export function asStream(generated: Generated): { stream: ReadableStream } {
  const { content, finishReason, usage, providerMetadata, response, warnings = [] } = generated;
  const parts = content.flatMap((part, index): object[] => {
    const { type, text: delta } = part;
    if (type !== "text" && type !== "reasoning") return [part];
    const id = `${index}`;
    return [
      { type: `${type}-start`, id, providerMetadata: part.providerMetadata },
      { type: `${type}-delta`, id, delta },
      { type: `${type}-end`, id },
    ];
  });
  const all = [
    { type: "stream-start", warnings },
    {
      type: "response-metadata",
      id: response?.id,
      modelId: response?.modelId,
      timestamp: response?.timestamp,
    },
    ...parts,
    { type: "finish", finishReason, usage, providerMetadata },
  ];
  const stream = new ReadableStream({
    start(controller) {
      for (const part of all) controller.enqueue(part);
      controller.close();
    },
  });
  return { stream };
}
