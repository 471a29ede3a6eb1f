// Our messages as a prompt of the AI SDK's provider specification, versions 2 to 4.
import type { Attachment, Message } from "../core/model.js";
import { plainInputOf } from "./tool-calls.js";

/** A piece of a model's turn, with the signed data that its provider wants back. */
export interface Block {
  type: string;
  text?: string;
  toolCallId?: string;
  providerOptions?: unknown;
}

/** A turn in the order in which it was written. Its calls' names and inputs are the message's. */
export interface Echo {
  blocks: Block[];
}

function blocksOf({ content, toolCalls = [], echo }: Message): Block[] {
  const calls = toolCalls.map(({ id }) => ({ type: "tool-call", toolCallId: id }));
  return (echo as Partial<Echo> | undefined)?.blocks ?? [{ type: "text", text: content }, ...calls];
}

function fileOf({ name, mediaType, data }: Attachment, version: string): object {
  const url = typeof data === "string" ? new URL(data) : undefined;
  const tagged = url ? { type: "url", url } : { type: "data", data };
  return { type: "file", filename: name, mediaType, data: version < "v4" ? (url ?? data) : tagged };
}

function partsOf(message: Message, version: string): object[] {
  const { content, attachments = [], toolCalls, resultOf } = message;
  if (resultOf) {
    const output = { type: "text", value: content };
    return [{ type: "tool-result", toolCallId: resultOf.id, toolName: resultOf.name, output }];
  }
  if (!toolCalls && attachments.length === 0) return [{ type: "text", text: content }];
  const blocks = blocksOf(message).flatMap((block): object[] => {
    const call = toolCalls?.find(({ id }) => id === block.toolCallId);
    if (call) return [{ ...block, toolName: call.name, input: plainInputOf(call) }];
    // Anthropic refuses a blank text.
    return block.type === "reasoning" || block.text?.trim() ? [block] : [];
  });
  return [...attachments.map((attachment) => fileOf(attachment, version)), ...blocks];
}

/** Gemini wants system messages first, and the results of one turn's calls in one message. */
export function promptOf(messages: readonly Message[], version: string): object[] {
  const system: object[] = [];
  const turns: { role: string; content: object[] }[] = [];
  for (const message of messages) {
    const { role, content } = message;
    const last = turns.at(-1);
    if (role === "system") system.push({ role, content });
    else if (role === "tool" && last?.role === role)
      last.content.push(...partsOf(message, version));
    else turns.push({ role, content: partsOf(message, version) });
  }
  return [...system, ...turns];
}
