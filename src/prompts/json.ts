import { jsonrepair } from "jsonrepair";
import { isRecord, MAX_DEPTH, parseJson } from "../core/codec.js";
import { keepingBackslashes } from "./backslashes.js";
import { soleBlock } from "./fences.js";

/** How often a scan may start over inside an unclosed bracket. It bounds the time on junk. */
const MAX_RESTARTS = 20;
/** In one reply. The time of a full repair grows with the square of the length. */
const MAX_REPAIR_CHARS = 30_000;

/** The index after the bracket that closes the one at `start`, or -1. */
function endOf(text: string, start: number): number {
  let depth = 0;
  let quote = "";
  let previous = "";
  for (let index = start; index < text.length; index++) {
    const char = text.charAt(index);
    if (quote) {
      if (char === "\\") index++;
      else if (char === quote && (quote === '"' || endsValue(text, index + 1))) quote = "";
    } else if (char === '"' || (char === "'" && "{[,:".includes(previous))) quote = char;
    else if ((char === "{" || char === "[") && ++depth > MAX_DEPTH) return -1;
    else if ((char === "}" || char === "]") && --depth === 0) return index + 1;
    if (char > " ") previous = char;
  }
  return -1;
}

/** Tells a closing single quote from an apostrophe. */
function endsValue(text: string, index: number): boolean {
  return /^\s*[,:}\]]/.test(text.slice(index, index + 40));
}

/** Repairs the two commonest slips at any length: trailing commas, and line breaks in strings. */
function tidied(text: string): string {
  return text.replace(/(?<!\\)"(?:\\[\s\S]|[^"\\])*"|,(?=\s*[}\]])/g, (found) =>
    found === "," ? "" : found.replace(/[\n\r\t]/g, (char) => JSON.stringify(char).slice(1, -1)),
  );
}

function repaired(text: string): unknown {
  // Repair would make JSON of anything in braces, and drops the dots of an unfilled template.
  const looksLikeJson =
    /^\{[\s\S]*:|^\[\s*["'{[\d-]/.test(text) && !/[[,:]\s*(\.\.\.|…)\s*[\]},]/.test(text);
  try {
    const mended = looksLikeJson ? jsonrepair(text) : "";
    // It fills a missing value with null, which also makes two fields of the number 1,234.
    const nulls = (json: string): number => json.match(/\b(null|None)\b/g)?.length ?? 0;
    return nulls(mended) > nulls(text) ? undefined : parseJson(mended);
  } catch {
    return undefined;
  }
}

/** A JSON value in a reply, and where it stands. */
export interface FoundJson {
  value: unknown;
  start: number;
  end: number;
}

/**
 * The JSON objects (and, on request, arrays) in a reply, in order, whatever prose, fences or
 * small slips surround them. One that never closes is not completed by guessing.
 */
export function locateJson(text: string, arrays = false): FoundJson[] {
  const found: FoundJson[] = [];
  const opening = arrays ? /[{[]/g : /\{/g;
  let restarts = 0;
  let allowance = MAX_REPAIR_CHARS;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOf(text, match.index);
    if (end < 0) {
      // Unclosed JSON: objects nested in it must not be taken for the answer.
      const isJson = /^(\{\s*["']|\[\s*[{["])/.test(text.slice(match.index, match.index + 80));
      if (isJson || ++restarts > MAX_RESTARTS) break;
      continue;
    }
    const candidate = keepingBackslashes(text.slice(match.index, end));
    let value = parseJson(candidate);
    if (value === undefined && candidate.length > allowance) value = parseJson(tidied(candidate));
    else if (value === undefined) {
      allowance -= candidate.length;
      value = repaired(candidate);
    }
    if (value !== undefined) found.push({ value, start: match.index, end });
    opening.lastIndex = end;
  }
  return found;
}

export function findJson(text: string, arrays = false): unknown[] {
  return locateJson(text, arrays).map(({ value }) => value);
}

/** The arguments of a reply that came as a tool call; otherwise the value itself. */
export function unwrapToolCall(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const call = isRecord(value.function) ? value.function : value;
  const inner = typeof call.name === "string" && (call.arguments ?? call.parameters ?? call.input);
  if (typeof inner === "string") return findJson(inner)[0] ?? call;
  return isRecord(inner) ? inner : call;
}

/** The content of a reply that is one fenced block and nothing else; otherwise the reply. */
export function unfence(text: string): string {
  const block = soleBlock(text);
  return block && !block.before && !block.after ? block.content : text;
}
