// Our messages as a prompt of the AI SDK's provider specification, versions 2 to 4.
import type { Attachment, Message } from "../core/model.js";
import { estimateTokens } from "../core/text.js";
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

/** Where the constant part of a prompt ends, and the options that tell a provider to cache it. */
interface CacheMark {
  length: number;
  providerOptions: object;
}

/** Providers cache nothing shorter. */
const LEAST_CACHED_TOKENS = 1024;

/** The message in which the constant part ends, and its text up to there. */
function endOfConstant(messages: readonly Message[], length: number): [Message?, string?] {
  let before = "";
  for (const message of messages) {
    const text = message.content.slice(0, length - before.length);
    before += text;
    if (before.length < length) continue;
    return estimateTokens(before) >= LEAST_CACHED_TOKENS && text.trim() ? [message, text] : [];
  }
  return [];
}

/** Gemini wants system messages first, and the results of one turn's calls in one message. */
export function promptOf(
  messages: readonly Message[],
  version: string,
  mark?: CacheMark,
): object[] {
  const system: object[] = [];
  const turns: { role: string; content: object[] }[] = [];
  const [marked, constant = ""] = mark ? endOfConstant(messages, mark.length) : [];
  for (const message of messages) {
    const { role, content } = message;
    const options = message === marked && { providerOptions: mark?.providerOptions };
    const last = turns.at(-1);
    const parts = partsOf(message, version);
    if (options && role !== "system" && !message.toolCalls && !message.resultOf) {
      // A part may be neither blank nor half of a character.
      const head = content.slice(constant.length).trim()
        ? constant.replace(/[\ud800-\udbff]$/, "")
        : content;
      const rest = head === content ? [] : [{ type: "text", text: content.slice(head.length) }];
      parts.splice(-1, 1, { type: "text", text: head, ...options }, ...rest);
    }
    if (role === "system") system.push({ role, content, ...options });
    else if (role === "tool" && last?.role === role) last.content.push(...parts);
    else turns.push({ role, content: parts });
  }
  return [...system, ...turns];
}
