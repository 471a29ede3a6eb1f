// Tool calls as SmolLM3 and Qwen write them: JSON in <tool_call> tags.

import { isRecord, parseJson } from "../../core/codec.js";
import type { Reply } from "../../core/model.js";
import { toJson } from "../../core/text.js";
import { callsOf, type RawCall } from "../tool-calls.js";

export const CALL_START = "<tool_call>";
const CALL_END = "</tool_call>";

export function writeCall(name: string, input: unknown): string {
  const json = `{"name": ${JSON.stringify(name)}, "arguments": ${toJson(input)}}`;
  return `${CALL_START}\n${json}\n${CALL_END}`;
}

/** A reply's calls, and the text before them. What follows a call was written without its result. */
export function readCalls(written: string): Pick<Reply, "text" | "toolCalls"> {
  const [text = "", ...calls] = written.split(/<tool_call>\s*(?=\{)/);
  return { text, ...callsOf(calls.map(readCall)) };
}

function readCall(written: string): RawCall {
  const end = written.lastIndexOf(CALL_END);
  const json = end < 0 ? written : written.slice(0, end);
  const call = parseJson(json.trim());
  if (isRecord(call))
    return { name: `${call.name ?? ""}`, input: call.arguments ?? call.parameters };
  return { name: /"name":\s*"([^"]*)"/.exec(json)?.[1], input: json.trim() };
}
