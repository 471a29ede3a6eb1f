import type { Change, Trees } from "../../repo/trees.js";

/** A larger file is data, and is judged by its name alone. */
const MAX_READ_BYTES = 2_000_000;

/** Lines that a patch replaces. The starts count from 0. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
}

/** Lines keep their endings, and each byte is one character, so any text can be put together again. */
export interface ChangedFile extends Change {
  oldLines: string[];
  newLines: string[];
  /** Empty for a file that is binary or large. */
  hunks: Hunk[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export async function changedFiles(trees: Trees, from: string, to: string): Promise<ChangedFile[]> {
  const changes = await trees.changes(from, to);
  if (changes.length === 0) return [];
  const blobs = changes.flatMap(({ before, after }) =>
    [before?.blob ?? [], after?.blob ?? []].flat(),
  );
  const [contents, diff] = await Promise.all([
    trees.readAll(blobs, MAX_READ_BYTES),
    trees.diff(from, to, ["-U0", "--full-index", "--text"]),
  ]);
  const headers = new Map<string, number[][]>();
  let current: number[][] = [];
  const marks = /(?<=\n)(?:index (\w+\.\.\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;
  for (const [, pair, ...numbers] of diff.toString("latin1").matchAll(marks)) {
    if (!pair) current.push(numbers.map((number) => Number(number ?? 1)));
    else {
      current = [];
      headers.set(pair, current);
    }
  }
  const none = "0".repeat(from.length);
  return changes.map((change) => {
    const sides = [change.before, change.after];
    const [old, now] = sides.map((file) =>
      file ? contents.get(file.blob)?.toString("latin1") : "",
    );
    if (old === undefined || now === undefined)
      return { ...change, oldLines: [], newLines: [], hunks: [] };
    const [oldLines, newLines] = [linesOf(old), linesOf(now)];
    const own = headers.get(sides.map((file) => file?.blob ?? none).join("..")) ?? [];
    const hunks = own.map(([oldAt = 0, oldCount = 0, newAt = 0, newCount = 0]) => {
      const [oldStart, newStart] = [oldAt - Math.min(1, oldCount), newAt - Math.min(1, newCount)];
      return {
        oldStart,
        newStart,
        removed: oldLines.slice(oldStart, oldStart + oldCount),
        added: newLines.slice(newStart, newStart + newCount),
      };
    });
    return { ...change, oldLines, newLines, hunks };
  });
}

/** The same change, the other way round. */
export function reversed({
  path,
  before,
  after,
  oldLines,
  newLines,
  hunks,
}: ChangedFile): ChangedFile {
  return {
    path,
    before: after,
    after: before,
    oldLines: newLines,
    newLines: oldLines,
    hunks: hunks.map(({ oldStart, newStart, removed, added }) => ({
      oldStart: newStart,
      newStart: oldStart,
      removed: added,
      added: removed,
    })),
  };
}

export const addedLines = ({ hunks }: ChangedFile): string[] => hunks.flatMap(({ added }) => added);
export const removedLines = ({ hunks }: ChangedFile): string[] =>
  hunks.flatMap(({ removed }) => removed);
