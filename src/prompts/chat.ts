import type { Asked } from "../core/brief.js";
import { isRecord, leavesOf } from "../core/codec.js";
import type { Attachment, Message } from "../core/model.js";
import { asText } from "../core/text.js";
import { bytesOf, toAttachment } from "./attachments.js";

type Fields = Record<string, unknown>;

const ROLES: Record<string, Message["role"]> = {
  system: "system",
  developer: "system",
  user: "user",
  assistant: "assistant",
  tool: "user",
};
const FILE_TYPES = ["image", "image_url", "input_image", "file", "input_file", "document"];

/** Whether a task is a list of messages that ends on the user's turn. Any other list is data. */
export function isChat(task: unknown): task is Fields[] {
  const isMessage = (item: unknown): boolean =>
    isRecord(item) &&
    Object.hasOwn(ROLES, `${item.role}`) &&
    ("content" in item || "tool_calls" in item);
  return Array.isArray(task) && task.every(isMessage) && task.at(-1)?.role === "user";
}

/** The file in a part of a message, as the AI SDK, OpenAI or Anthropic write one. */
function fileIn(part: Fields): { name?: string; data: unknown; mediaType?: string } {
  const inner = [part.image_url, part.source, part.file, part.data].find(
    (each) =>
      isRecord(each) &&
      !ArrayBuffer.isView(each) &&
      !(each instanceof ArrayBuffer) &&
      !(each instanceof URL),
  );
  const all = { ...part, ...(inner as Fields) };
  return {
    name: (all.filename ?? all.name) as string | undefined,
    data: all.url ?? all.file_data ?? all.image ?? all.data ?? all.image_url,
    mediaType: (all.mediaType ?? all.media_type) as string | undefined,
  };
}

/** One turn in our form. `onUnreadable` hears of each file that no prompt can hold. */
export function toMessage(turn: Fields, onUnreadable: (name: string) => void): Message {
  const { role, content, tool_calls: calls, attachments: own = [] } = turn;
  const given = [
    content ?? [],
    (own as Fields[]).map((file) => ({ ...file, type: "file" })),
  ].flat();
  const attachments: Attachment[] = [];
  const texts = given.map((part, index): string => {
    if (!isRecord(part)) return asText(part);
    if (part.type === "reasoning" || part.type === "thinking") return "";
    if (!FILE_TYPES.includes(`${part.type}`))
      return typeof part.text === "string" ? part.text : asText(part);
    const { name = `Attachment ${index + 1}`, data, mediaType } = fileIn(part);
    const attachment = toAttachment(name, data, mediaType);
    if (attachment) {
      attachments.push(attachment);
      return "";
    }
    const bytes = mediaType?.startsWith("text/") && bytesOf(data);
    if (bytes) return new TextDecoder().decode(bytes);
    onUnreadable(name);
    return `[${name}: a file that cannot be shown]`;
  });
  const lead = role === "tool" ? "Result of a tool:" : "";
  const ours = ROLES[`${role}`] ?? "user";
  // Providers take files only from the user.
  if (ours !== "user")
    texts.push(...attachments.splice(0).map(({ name }) => `[${name}: a file that is not shown]`));
  return {
    role: ours,
    content: [lead, ...texts, calls ? asText(calls) : ""].filter(Boolean).join("\n"),
    ...(attachments.length > 0 && { attachments }),
  };
}

/** What a task asks, in words: of a chat, the last turn. */
export function taskText(task: unknown): string {
  if (!isChat(task)) return asText(task);
  const parts = [task.at(-1)?.content].flat();
  return parts.flatMap((part) => (isRecord(part) ? (part.text ?? []) : asText(part))).join("\n");
}

/** A record's values, without the names that every such task has. */
export function valuesText(value: unknown): string {
  return Array.from(leavesOf(value), ([, leaf]) => asText(leaf ?? "")).join("\n");
}

/** What varies from task to task, in words. Documents come first, so that a shortened text keeps their start. */
export function inputsText({ task, inputs = task, documents = [] }: Asked<unknown>): string {
  const own = documents.flatMap(({ text, isShared }) => (isShared || !text ? [] : text));
  return [...own, isChat(inputs) ? taskText(inputs) : valuesText(inputs)].join("\n");
}

/** A whole task for a person to read: a chat turn by turn, with the names of its files. */
export function describeTask(task: unknown): string {
  if (!isChat(task)) return asText(task);
  return task
    .map((turn) => toMessage(turn, () => {}))
    .map((turn) => `${turn.role}: ${textOf(turn)}`)
    .join("\n\n");
}

/** A turn's words, after the names of its files. */
export function textOf({ content, attachments = [] }: Message): string {
  return [...attachments.map(({ name }) => `[Attached: ${name}]`), content]
    .filter(Boolean)
    .join("\n");
}
