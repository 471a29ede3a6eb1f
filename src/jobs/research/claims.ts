import { isTableRule } from "../../documents/readers/markdown.js";

/** A sentence, a list item or a table's row of an answer. */
export interface Claim {
  text: string;
  /** Its own citations or, if it has none, those of its paragraph or table. */
  cites: number[];
  /** Its paragraph or table with the line that leads in, where units may be declared. */
  surroundings: string;
  /** A heading, a line that leads into a list, or the header of a table. */
  isHeading: boolean;
}

/** In code, `rows[1]` is an index. Each pattern for citations passes over code by matching it first. */
const CODE = "```[^]*?```|`[^`\\n]+`";
/** Passages count from 1. */
const MARK = String.raw`\[\^?(?!0\])(\d+(?:\s*[,;–-]\s*\d+)*)\]`;
const CITATION = new RegExp(`${CODE}|${MARK}`, "g");
const MAX_RANGE = 50;

const LABEL = String.raw`(?:(?:sources?|passages?|doc(?:ument)?s?|refs?|references?|citations?|cite|quelle|fuente|источник|来源)[\s:#._]{0,3})`;
const NUMBERS = String.raw`\d{1,3}(?:\s{0,2}(?:[,;–，、-]|and|&)\s{0,2}${LABEL}?\d{1,3}(?!\d)){0,20}`;
const PLACE = String.raw`(?:[†:][^\]】]{0,60}|[,;]?\s(?:pp?\.|pages?|line)\s?[\d–-]{1,12})?`;
const OTHER_FORMS = new RegExp(
  String.raw`${CODE}|[[【［]{1,2}\^?${LABEL}?(${NUMBERS})${PLACE}[\]】］]{1,2}(?:\((?:https?:|#)[^)\s]{0,300}\))?|\(${LABEL}(${NUMBERS})${PLACE}\)|<sup>\[?(${NUMBERS})\]?</sup>`,
  "gi",
);

/** With `[1, 2]` in place of each other way in which models cite, such as `【1】` and `(Source 1)`. */
export function withPlainCitations(answer: string): string {
  return answer.replace(OTHER_FORMS, (all, ...lists: (string | undefined)[]) => {
    const list = lists.slice(0, 3).find(Boolean);
    return list ? `[${list.match(/\d+(\s*[–-]\s*\d+)?/g)?.join(", ")}]` : all;
  });
}

/** The space before a citation goes with it, unless a word follows at once. */
const SPACED_CITATION = new RegExp(String.raw`${CODE}| ?${MARK}(?![\p{L}\p{N}$])|${MARK}`, "gu");

export const withoutCitations = (text: string): string =>
  text.replace(SPACED_CITATION, (all) => (all.startsWith("`") ? all : ""));

export function citationsIn(text: string): number[] {
  const numbers = Array.from(text.matchAll(CITATION), ([, list]) =>
    (list?.split(/[,;]/) ?? []).flatMap((part) => {
      const [from = 0, to = from] = part.split(/[–-]/).map(Number);
      return to < from || to - from > MAX_RANGE
        ? [from, to]
        : Array.from({ length: to - from + 1 }, (_, step) => from + step);
    }),
  );
  return [...new Set(numbers.flat())];
}

/** Removes a list of references that the model wrote, as ours is generated from the citations. */
export function withoutReferences(answer: string): string {
  return answer
    .replace(
      /\n[#*\s]{0,10}(references|sources|citations)[*:]{0,3} *\n(\s*([-*] )?(\[\d+\]|\d+\.).*\n?)+\s*$/i,
      "",
    )
    .trim();
}

/** A citation after the full stop belongs to the sentence before it. */
const SENTENCE_END =
  /(?<!\b(?:Inc|Corp|Co|Ltd|vs|No|approx|Mr|Mrs|Dr|St|Mio|Mrd|al|[A-Z]|e\.g|i\.e)|^\s{0,8}\d\d?)[.!?]["”)]?(?: ?\[[\d,;\s–^-]{1,80}\]){0,20}\.?\s{1,9}(?=[\p{Lu}\p{Lo}"“$*¿])|[。！？](?: ?\[[\d,;\s–^-]{1,80}\]){0,20}(?=.)/gu;

export function sentencesOf(line: string): string[] {
  if (line.trim().startsWith("|")) return [line];
  const sentences: string[] = [];
  let [start, counted, quotes] = [0, 0, 0];
  for (const { 0: mark, index } of line.matchAll(SENTENCE_END)) {
    const end = index + mark.length;
    quotes += line.slice(counted, end).match(/["“”]/g)?.length ?? 0;
    counted = end;
    // A quotation is never split.
    if (quotes % 2 === 1) continue;
    sentences.push(line.slice(start, end).trim());
    start = end;
  }
  return [...sentences, line.slice(start).trim()];
}

export function claimsIn(answer: string): Claim[] {
  const paragraphs = answer.split(/\n[ \t\r]*\n/);
  return paragraphs.flatMap((paragraph, index) => {
    const [before = "", after = ""] = [paragraphs[index - 1], paragraphs[index + 1]];
    const isListing = /^[ \t]*(\||[-*] |\d+[.)] )/m.test(paragraph);
    const lead = isListing ? (before.split("\n").at(-1) ?? "") : "";
    const source = /^\W{0,9}(sources?\b|\[\d)/i.test(after) ? after : "";
    const shared = citationsIn(`${lead} ${paragraph} ${source}`);
    const surroundings = `${lead}\n${paragraph}`;
    const lines = paragraph.split("\n");
    return lines.flatMap((line, at) => {
      if (!line.trim() || isTableRule(line)) return [];
      const ofLine = citationsIn(line);
      return sentencesOf(line).map((text) => {
        const cites = [citationsIn(text), ofLine, shared].find((list) => list.length > 0) ?? [];
        const isHeading =
          /^\s*#|^\W{0,9}sources?:|:\**$/i.test(withoutCitations(text).trim()) ||
          isTableRule(lines[at + 1]);
        return { text, cites, surroundings, isHeading };
      });
    });
  });
}
