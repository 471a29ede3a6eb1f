import type { Message } from "../core/model.js";
import type { Brief } from "../core/roles.js";
import { asText, clipToTokens, estimateTokens } from "../core/text.js";

/** Text from outside, which a prompt delimits so that it stays data. */
export interface Section {
  tag: string;
  text: string | undefined;
  /** It may be shortened when the prompt does not fit. */
  elastic?: boolean;
}

/** Strings are our own words. What does not change goes first, so that servers can reuse it. */
export type Prompt = readonly (string | Section | false | undefined)[];

/** For a chat template's own tokens, and a little to spare. */
const OVERHEAD_TOKENS = 32;

/** The text is never altered: if it holds the closing tag, the tag gets a number. */
function delimit({ tag, text = "" }: Section): string {
  const closings = text.toLowerCase().matchAll(new RegExp(`</\\s*(${tag}(-\\d+)?)`, "g"));
  const taken = new Set(Array.from(closings, (match) => match[1]));
  let name = tag;
  for (let number = 2; taken.has(name); number++) name = `${tag}-${number}`;
  return `<${name}>\n${text}\n</${name}>`;
}

export function briefSections({ task, documents }: Brief<unknown>): Section[] {
  return [
    ...documents.map(({ name, text }) => ({ tag: "document", text: `${name}\n\n${text}` })),
    { tag: "task", text: asText(task) },
  ];
}

export function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

/** Builds the messages within `room` tokens, shortening the longest elastic sections first. */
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

  let cap = Number.POSITIVE_INFINITY;
  if (Number.isFinite(room)) {
    let left = room - OVERHEAD_TOKENS - estimateTokens((system ?? "") + render(0));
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
  const user: Message = { role: "user", content: render(cap) };
  return system ? [{ role: "system", content: system }, user] : [user];
}
