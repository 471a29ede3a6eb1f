// Tests in code: where they are, and whether a change only adds some.
import { without } from "../../repo/runners/test-names.js";
import { isTestFile } from "../file-roles.js";
import { type ChangedFile, type Hunk, reversed } from "./changed-file.js";
import { editedText, type LineEdits } from "./suspect.js";
import { hasNoCode, isImport } from "./tokens.js";

export const DECLARATION =
  /(?<![.\w])(test|it|describe|suite|context)(\.(each|for|concurrent|serial)\b|\s*\()|["']node:test["']\)\s*\(|\bt\.(test|Run)\(|^\s*(async )?def test|^\s*class \w*Test|^func (Test|Example|Fuzz)(?!Main\b)|#\[(\w+::)?(rs)?test\b|@(Parameterized)?Test\b/;
export const ASSERTION =
  /assert|expect\b|\bshould\b|\bt\.(Fatal|Error|Fail|is|deepEqual)|\brequire\.[A-Z]|\braises\(|^\s*>>>/i;

const indentOf = (line: string): number => line.search(/\S/);

const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];

/** New names only, so that the old tests go on using what they used. */
function onlyImportsMore({ removed, added }: Hunk, old: ReadonlySet<string>): boolean {
  const imported = (lines: string[]): string[] =>
    lines.flatMap((line) =>
      wordsOf(
        line.replace(/^\s*from \S+|(\bfrom |= require\().*|\b(import|use|const|type)\b/g, ""),
      ),
    );
  return (
    [...removed, ...added].every((line) => isImport(line) || hasNoCode(line)) &&
    !removed.some((line) => DECLARATION.test(line)) &&
    without(wordsOf(removed.join(" ")), wordsOf(added.join(" "))).length === 0 &&
    !without(imported(added), imported(removed)).some((name) => old.has(name))
  );
}

/** Whole tests under new names, and nothing beside them. */
function isNewTests({ removed, added }: Hunk, old: ReadonlySet<string>): boolean {
  const code = added.filter((line) => !hasNoCode(line));
  const margin = indentOf(code[0] ?? "");
  const heads = code.filter((line) => indentOf(line) <= margin);
  const isAnnotation = (line = ""): boolean => /^\s*(@|#\[)/.test(line);
  const startsTest = (line: string, index: number): boolean => {
    const [, name = ""] = /\b(?:def|class) (\w+)/.exec(line) ?? [];
    if (old.has(name)) return false; // in Python, it takes the old one's place
    if (isAnnotation(line)) return index < heads.length - 1;
    return DECLARATION.test(line) || isAnnotation(heads[index - 1]);
  };
  return removed.every((line) => hasNoCode(line)) && heads.every(startsTest);
}

/** The change to a test file, less the hunks that cannot change what its old tests do. */
export function withoutNewTests(file: ChangedFile): ChangedFile {
  const old = new Set(file.oldLines.flatMap(wordsOf));
  const hunks = file.hunks.filter((hunk) => !isNewTests(hunk, old) && !onlyImportsMore(hunk, old));
  return { ...file, hunks };
}

export function onlyAddsTests(file: ChangedFile): boolean {
  return file.hunks.length > 0 && withoutNewTests(file).hunks.length === 0;
}

/** Starts a block of tests in a file that also holds the code under test. */
const INLINE_TEST: Record<string, RegExp> = {
  rs: /^\s*#\[(cfg\(test\)|(\w+::)?test\b)/,
  py: /^((async )?def (test|check\()|class \w*Test|class \w+\(.*TestCase|assert\b)/,
  js: /^(if \(import\.meta\.vitest|(test|it|describe)[.(]|(console\.)?assert[.(])/,
};

/** The index after the block that starts at `start`, which ends where its indentation does. */
export function endOfBlock(lines: readonly string[], start: number): number {
  const margin = indentOf(lines[start] ?? "");
  const isOnlyAttributes = (line: string): boolean => /^\s*(#\[[^\]]*\]\s*|\/\/.*\s*)*$/.test(line);
  let end = start;
  while (end < lines.length - 1 && isOnlyAttributes(lines[end] ?? "")) end++;
  for (let next = end + 1; next < lines.length; next++) {
    const line = lines[next] ?? "";
    if (!line.trim()) continue;
    if (indentOf(line) < margin || (indentOf(line) === margin && !/^\s*[\]){}]/.test(line))) break;
    end = next;
  }
  return end + 1;
}

/** The indexes of the lines that are tests in a source file: test blocks, top-level asserts and doctests. */
function inlineTestLines(path: string, lines: readonly string[]): Set<number> {
  const language = /\.[cm]?[jt]sx?$/.test(path) ? "js" : (path.split(".").at(-1) ?? "");
  const starts = INLINE_TEST[language];
  const found = new Set<number>();
  const until = (from: number, isEnd: (line: string) => boolean): number => {
    let end = from;
    while (end < lines.length && !isEnd(lines[end] ?? "")) end++;
    return end;
  };
  let isInMain = false;
  for (let index = 0; starts && index < lines.length; ) {
    const line = lines[index] ?? "";
    if (indentOf(line) === 0) isInMain = line.startsWith("if __name__");
    let [start, end] = [index, index];
    if (starts.test(line) || (isInMain && /^\s+assert\b/.test(line))) {
      end = endOfBlock(lines, index);
      while (/^\s*(@|#\[)/.test(lines[start - 1] ?? "") && !found.has(start - 1)) start--;
    } else if (language === "py" && /^\s*>>>/.test(line)) {
      end = until(index + 1, (each) => !each.trim() || /"""|'''/.test(each));
    } else if (language === "rs" && /^\s*\/\/[/!] *```/.test(line)) {
      end = until(index + 1, (each) => !/^\s*\/\/[/!](?! *```)/.test(each)) + 1;
    }
    for (let each = start; each < Math.min(end, lines.length); each++) found.add(each);
    index = Math.max(end, index + 1);
  }
  return found;
}

export interface InlineTestChange {
  /** The changes to test lines, as if they were a file of their own. */
  tests: ChangedFile;
  /** Puts the old tests in the place of the new ones. */
  undo: LineEdits;
}

/** Undefined if the patch changes no test in this source file. */
export function inlineTestChange(file: ChangedFile): InlineTestChange | undefined {
  const { path, oldLines, newLines } = file;
  const [old, now] = [inlineTestLines(path, oldLines), inlineTestLines(path, newLines)];
  const textOf = (indexes: Set<number>, lines: string[]): string =>
    [...indexes].map((index) => lines[index]?.trimEnd()).join("\n");
  if (textOf(old, oldLines) === textOf(now, newLines)) return undefined;

  const undo: LineEdits = new Map([...now].map((index) => [index, ""]));
  const restored = new Map<number, string>();
  let [next, shift, place] = [0, 0, 0];
  for (const index of old) {
    // Each block of old tests goes back where its first line now is, or after what replaced that line.
    if (!old.has(index - 1)) {
      place = index + shift;
      for (let hunk = file.hunks[next]; hunk && hunk.oldStart <= index; hunk = file.hunks[next]) {
        const newEnd = hunk.newStart + hunk.added.length;
        const oldEnd = hunk.oldStart + hunk.removed.length;
        place = newEnd + Math.max(0, index - oldEnd);
        if (oldEnd > index) break;
        [next, shift] = [next + 1, newEnd - oldEnd];
      }
    }
    restored.set(place, (restored.get(place) ?? "") + oldLines[index]?.replace(/\n?$/, "\n"));
  }
  for (const [index, text] of restored)
    undo.set(index, text + (undo.get(index) ?? newLines[index] ?? ""));

  const hunks = file.hunks
    .map((hunk) => ({
      ...hunk,
      removed: hunk.removed.filter((_, index) => old.has(hunk.oldStart + index)),
      added: hunk.added.filter((_, index) => now.has(hunk.newStart + index)),
    }))
    .filter(({ removed, added }) => removed.length + added.length > 0);
  return { tests: { ...file, hunks }, undo };
}

/** The old text of a source file, with the patch's tests in it. Undefined if the patch changes none. */
export function oldCodeWithNewTests(file: ChangedFile): string | undefined {
  const backwards = reversed(file);
  const change = inlineTestChange(backwards);
  return change && editedText(backwards, change.undo);
}

/** The indexes of the lines that a patch adds to a source file, other than tests and comments. */
export function codeLines({ path, newLines, hunks }: ChangedFile): number[] {
  const tests = inlineTestLines(path, newLines);
  return hunks
    .flatMap(({ newStart, added }) => added.map((_, offset) => newStart + offset))
    .filter((index) => !tests.has(index) && !hasNoCode(newLines[index] ?? ""));
}

/** All the lines of a test file, and the tests of any other. */
export function testLines(path: string, text: string): string[] {
  const lines = text.split(/^/m);
  return isTestFile(path) ? lines : [...inlineTestLines(path, lines)].map((at) => lines[at] ?? "");
}
