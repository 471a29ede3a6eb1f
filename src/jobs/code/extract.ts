import { blocksIn, trimLines } from "../../prompts/fences.js";
import type { Language } from "./language.js";
import { chunksOf } from "./source.js";

/** The code of a reply's fenced blocks that may be in the language. */
function fencedCode(text: string, language: Language): string[] {
  return blocksIn(text.replace(/\r\n?/g, "\n"))
    .filter(({ tag, content }) => content && (!tag || language.tags.includes(tag)))
    .map(({ content }) => content);
}

/** Of a trimmed line. */
const STATEMENT =
  /^(return\b|(if|for|while)\b.*[:{]$|(const|let|var) [\w[{]|[\w.[\], ]+ [-+*/]?= \S)/;
const SENTENCE = /^[A-Z][a-z']*,?( [^\s=]+){2,}[.!:]$/;

/** A reply with no fences, less the sentences around its code. */
function bareCode(text: string, language: Language): string | undefined {
  const lines = text.split(/\r\n?|\n/);
  const isCode = (line: string): boolean =>
    [language.definition, language.imports, language.lead].some((form) => form.test(line)) ||
    STATEMENT.test(line.trim()) ||
    (language.braces && /^\s+\S.*[)\];}]\s*$|^\s*\}\s*$/.test(line));
  const first = lines.findIndex(isCode);
  if (first < 0) return undefined;
  const start =
    lines.slice(0, first).findLastIndex((line) => /^[A-Za-z]/.test(line) && !/[(;]/.test(line)) + 1;
  const last = lines.findLastIndex((line) => isCode(line) || /^[\s}]/.test(line));
  const end = lines.findIndex(
    (line, index) => index > last && (SENTENCE.test(line) || /^(`|[A-Z]\w*:$)/.test(line)),
  );
  return trimLines(lines.slice(start, end < 0 ? undefined : end).join("\n"));
}

/**
 * The solution in a reply, or undefined if it holds no code. Of several blocks, the last that
 * defines the function wins, as it is the corrected one; helpers in other blocks come with it.
 */
export function extractCode(text: string, language: Language, entry?: string): string | undefined {
  const blocks = fencedCode(text, language);
  if (blocks.length === 0)
    return /^[ \t]*(```|~~~)/m.test(text) && !language.definition.test(text)
      ? undefined
      : bareCode(text, language);

  const parsed = blocks.map((code) => {
    const chunks = chunksOf(code, language);
    return { code, chunks, names: chunks.flatMap(({ name }) => name ?? []) };
  });
  // A usage example may assign a variable or define a `main`, but defines no function of its own.
  const functionsIn = ({ chunks }: (typeof parsed)[number]): string[] =>
    chunks.flatMap(({ name, code }) =>
      name &&
      !/^(main$|test|Test)/.test(name) &&
      /^[^=\n]*[({:]|^[^\n]*(=>|function|lambda)/.test(code)
        ? name
        : [],
    );
  const chosen =
    parsed.findLast(({ names }) => entry !== undefined && names.includes(entry)) ??
    parsed.findLast((block) => functionsIn(block).length > 0) ??
    parsed.findLast(({ code }) => /\breturn\b/.test(code)) ??
    parsed.find(({ code }) => language.braces || bareCode(code, language));
  if (!chosen) return undefined;

  const taken: string[] = [];
  const [defined, words, lines] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const take = ({ code, names }: typeof chosen): void => {
    taken.push(code);
    for (const name of names) defined.add(name);
    for (const word of code.split(/[^\w$]+/)) words.add(word);
    for (const line of code.split("\n")) lines.add(line);
  };
  take(chosen);
  let before = false;
  for (const block of parsed.toReversed()) {
    const adds = block.names.length > 0 && !block.names.some((name) => defined.has(name));
    const isHelper =
      adds && functionsIn(block).some((name) => words.has(name) || (before && !entry));
    const isImports =
      before &&
      block.chunks.length > 0 &&
      block.chunks.every(({ isImport }) => isImport) &&
      !block.code.split("\n").every((line) => lines.has(line));
    if (isHelper || isImports) take(block);
    before ||= block === chosen;
  }
  return taken.reverse().join("\n\n");
}
