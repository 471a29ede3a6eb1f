// How the text of an action is read: a verb, and the things that it names. No world's words are known here.
import { parseJson } from "../core/codec.js";
import { STOP_WORDS, stemOf, wordsOf } from "../search/terms.js";

const ARTICLES = new Set(["a", "an", "the", "some"]);

export interface Thing {
  /** Without its label, such as "red pen". */
  name: string;
  stems: readonly string[];
  /** The number after the name, which tells it from others of its kind. */
  label?: string;
}

export interface Command {
  text: string;
  /** The first word, with the small words that lead to the first thing, as in "turn on". */
  verb: string;
  /** The first is what it acts on. */
  things: readonly Thing[];
  /** Equal for commands that differ only in their labels. */
  kind: string;
}

export const isNumber = (word: string): boolean => /^\d+$/.test(word);

/** The letter of an id such as "A-17" is no small word. */
export const wordsIn = (text: string): string[] =>
  wordsOf(text.replace(/(?<=\b\p{L})-(?=\d)/gu, ""));

function thingOf(words: readonly string[], text: string): Thing {
  const last = words.at(-1) as string;
  // In `"amount": 5` the number is a value.
  const isLabel =
    words.length > 1 && isNumber(last) && new RegExp(`\\p{L}[ _]${last}\\b`, "u").test(text);
  const own = isLabel ? words.slice(0, -1) : words;
  return { name: own.join(" "), stems: own.map(stemOf), ...(isLabel && { label: last }) };
}

export function toCommand(text: string): Command {
  const [first = text, ...rest] = wordsIn(text);
  const start = rest.findIndex((word) => !STOP_WORDS.has(word));
  const small = rest.slice(0, Math.max(start, 0)).filter((word) => !ARTICLES.has(word));
  const runs: string[][] = [[]];
  for (const word of rest.slice(Math.max(start, 0))) {
    // In "go down", the small word is all that there is to name.
    const isName = start < 0 || !STOP_WORDS.has(word);
    if (isName) runs.at(-1)?.push(word);
    if (!isName || isNumber(word)) runs.push([]);
  }
  const things = runs.filter((run) => run.length > 0).map((run) => thingOf(run, text));
  return { text, verb: [first, ...small].join(" "), things, kind: withoutLabels(text, things) };
}

function withoutLabels(text: string, things: readonly Thing[]): string {
  const labels = new Set(things.map(({ label }) => label));
  return text.replace(/(?<=\p{L}) (\d+)\b/gu, (whole, label) => (labels.has(label) ? "" : whole));
}

export const fullName = ({ name, label }: Thing): string => (label ? `${name} ${label}` : name);

/** What a command acts on; empty if it names nothing. */
export const objectOf = ({ things: [first] }: Command): string => (first ? fullName(first) : "");

/** Where `part` stands in `whole`, or -1. */
export function placeOfRun(whole: readonly string[], part: readonly string[], from = 0): number {
  for (let at = from; at + part.length <= whole.length; at++)
    if (part.every((word, offset) => whole[at + offset] === word)) return at;
  return -1;
}

/** Undefined unless the output is JSON for a list of one or more actions. */
export function actionsIn(output: string): string[] | undefined {
  const list = output.startsWith("[") ? parseJson(output) : undefined;
  const isAction = (each: unknown): boolean => typeof each === "string" && each.trim() !== "";
  return Array.isArray(list) && list.length > 0 && list.every(isAction) ? list : undefined;
}
