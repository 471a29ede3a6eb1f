import { isRecord, parseJson, replaceBigInts } from "../core/codec.js";
import type { Reply, ToolCall, ToolSpec } from "../core/model.js";
import { hasLostBackslash } from "../prompts/backslashes.js";

/** A call as a provider gives it: the id may be missing, and the input may be JSON text. */
export interface RawCall {
  id?: string;
  name?: string;
  input?: unknown;
}

function parsed(input: unknown): unknown {
  if (typeof input !== "string") return input ?? {};
  const value = parseJson(input.trim() || "{}");
  return value === undefined || hasLostBackslash(input) ? input : value;
}

/** A reply's tool call fields; empty if it made no call. */
export function callsOf(raw: Iterable<RawCall>, echo?: unknown): Pick<Reply, "toolCalls" | "echo"> {
  const toolCalls = Array.from(raw, ({ id, name = "", input }) => ({
    id: id || `call_${crypto.randomUUID().slice(-12)}`,
    name,
    input: parsed(input),
  }));
  return toolCalls.length > 0 ? { toolCalls, ...(echo !== undefined && { echo }) } : {};
}

/** Providers refuse a history in which a call's input is not an object. */
export function inputOf({ input }: ToolCall): Record<string, unknown> {
  return isRecord(input) ? input : {};
}

/** For a history that other code makes JSON of: a long integer is given as text. */
export function plainInputOf(call: ToolCall): Record<string, unknown> {
  return replaceBigInts(inputOf(call), String);
}

/** In the form of OpenAI and Ollama. */
export function asFunction({ name, description, inputSchema }: ToolSpec): unknown {
  return { type: "function", function: { name, description, parameters: inputSchema } };
}
