import type { Brief, Document } from "../core/brief.js";
import type { Example } from "../core/examples.js";
import { promptTokens } from "../core/metered-call.js";
import type { Attachment, Message } from "../core/model.js";
import { asText, clipToTokens, estimateTokens } from "../core/text.js";
import { textOf } from "./chat.js";

/** Text from outside, which a prompt delimits so that it stays data. */
export interface Section {
  label: string;
  text: string | undefined;
  /** It may be shortened when the prompt does not fit. */
  elastic?: boolean;
  attachments?: readonly Attachment[];
  /** Turns of a chat, which are sent as such before the prompt's own. */
  turns?: readonly Message[];
}

/** Strings are trusted text. Put what does not change first, so that servers can cache it. */
export type Prompt = readonly (string | Section | false | undefined)[];

/** For a chat template's own tokens, and a little to spare. */
const OVERHEAD_TOKENS = 32;

/**
 * The text is never altered: the quotes around it are longer than any inside. Not XML tags, which
 * small models copy into their answers, prompt and all.
 */
export function delimit({ label, text = "" }: Section): string {
  let length = 3;
  for (const [run] of text.matchAll(/"{3,}/g)) length = Math.max(length, run.length + 1);
  const quotes = '"'.repeat(length);
  return `${label}:\n${quotes}\n${text}\n${quotes}`;
}

export function describeExample({ task, steps, output }: Omit<Example, "id">): string {
  return `Task: ${task}\n${steps ? `Steps:\n${steps}\n` : ""}Answer: ${output}`;
}

const ANSWER_LABEL = /^\s*\**Answer\**:\**\s+/;

/** Takes off the label that a model copies from its examples, unless their outputs have one too. */
export function withoutExampleLabel(reply: string, examples: readonly Example[] = []): string {
  const isCopied = examples.length > 0 && !examples.some(({ output }) => ANSWER_LABEL.test(output));
  return isCopied ? reply.replace(ANSWER_LABEL, "") : reply;
}

/** The nearest example stands last, next to the task, where a model weighs it most. */
export function examplesSection(examples: readonly Example[] = []): Section[] {
  if (examples.length === 0) return [];
  const text = examples.toReversed().map(describeExample).join("\n\n");
  return [{ label: "Similar tasks, with their right answers", text, elastic: true }];
}

/** A prompt, and the reply to it. */
export type Shown = readonly [prompt: Prompt, reply: string];

/** Examples as the turns of a chat, whose form a small model keeps to far better than to a list's. */
export function shownTurns(examples: readonly Shown[]): Section {
  const turns = examples.flatMap(([prompt, content]): Message[] => [
    ...toMessages(undefined, prompt, Number.POSITIVE_INFINITY),
    { role: "assistant", content },
  ]);
  return { label: "Examples", text: undefined, turns, elastic: true };
}

export function exampleTurns(examples: readonly Example[]): Section {
  return shownTurns(
    examples.toReversed().map(({ task, output }) => [[{ label: "Task", text: task }], output]),
  );
}

export function documentSections(documents: readonly Document[]): Section[] {
  return documents.map(({ name, text, attachment }) =>
    attachment
      ? { label: "Document", text: `[Attached: ${name}]`, attachments: [attachment] }
      : { label: "Document", text: `${name}\n\n${text}` },
  );
}

/** For the roles whose system prompt is not the user's instructions. */
export function instructionsSection({ instructions }: { instructions?: string }): Section {
  return { label: "Instructions for the task", text: instructions };
}

/** What `instructionsSection` and `briefSections` begin with for every task of a program. */
export function constantSections(brief: Brief<unknown>): Section[] {
  const shared = brief.documents.filter(({ isShared }) => isShared);
  return [instructionsSection(brief), ...documentSections(shared)];
}

/** A chat's earlier turns are quoted, unless the model is to go on with them `asTurns`. */
export function briefSections(
  { task, documents, messages = [], examples }: Brief<unknown> & { examples?: readonly Example[] },
  asTurns = false,
): Section[] {
  const sections = [...documentSections(documents), ...examplesSection(examples)];
  const last = messages.at(-1);
  if (!last) return [...sections, { label: "Task", text: asText(task) }];
  const turns = messages.slice(0, -1);
  const earlier = asTurns
    ? [{ label: "Chat", text: undefined, turns }]
    : turns.map((turn) => ({
        label: `Earlier message of the ${turn.role}`,
        text: textOf(turn),
        attachments: turn.attachments,
      }));
  return [
    ...sections,
    ...earlier,
    { label: "Task", text: textOf(last), attachments: last.attachments },
  ];
}

export function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

/** Builds the messages within `room` tokens, leaving out elastic turns first, and then shortening the longest elastic sections. */
export function toMessages(system: string | undefined, prompt: Prompt, room: number): Message[] {
  const parts = prompt.filter((part): part is string | Section =>
    Boolean(typeof part === "object" ? part.text !== undefined : part),
  );
  const isElastic = (part: string | Section): part is Section =>
    typeof part === "object" && part.elastic === true;
  const render = (cap: number): string =>
    parts
      .map((part) => {
        if (typeof part === "string") return part;
        return delimit(part.elastic ? { ...part, text: clipToTokens(part.text ?? "", cap) } : part);
      })
      .join("\n\n");

  const sections = prompt.filter((part) => typeof part === "object");
  const attachments = sections.flatMap((section) => section.attachments ?? []);
  const spare = sections.flatMap((section) => (section.elastic && section.turns) || []);
  const turns = sections.flatMap((section) => (!section.elastic && section.turns) || []);
  // Not every provider takes a system message after the first turn.
  const head = [system, ...turns.map(({ role, content }) => role === "system" && content)]
    .filter(Boolean)
    .join("\n\n");
  const messagesWith = (content: string): Message[] => [
    ...(head ? [{ role: "system", content: head } as const] : []),
    ...spare,
    ...turns.filter(({ role }) => role !== "system"),
    { role: "user", content, ...(attachments.length > 0 && { attachments }) },
  ];

  let cap = Number.POSITIVE_INFINITY;
  if (Number.isFinite(room)) {
    // They go several pairs at a time, so that most tasks begin alike and a server can keep that.
    const step = 2 * Math.ceil(spare.length / 16);
    while (
      spare.length > 0 &&
      promptTokens({ messages: messagesWith(render(cap)) }) > room - OVERHEAD_TOKENS
    )
      spare.splice(0, step);
    let left = room - OVERHEAD_TOKENS - promptTokens({ messages: messagesWith(render(0)) });
    const sizes = parts.filter(isElastic).map(({ text = "" }) => estimateTokens(text));
    for (const [index, size] of sizes.sort((a, b) => a - b).entries()) {
      const share = Math.floor(left / (sizes.length - index));
      if (size > share) {
        cap = Math.max(share, 0);
        break;
      }
      left -= size;
    }
  }
  return messagesWith(render(cap));
}
