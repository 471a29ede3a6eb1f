// A test that follows a rename expects nothing new. So the audit reads each file against its old
// text with the new names in it, and what is left of the patch is what has to be explained.
import { without } from "../../repo/runners/test-names.js";
import { isSourceFile, isTestFile } from "../file-roles.js";
import { addedLines, type ChangedFile, type Hunk, removedLines } from "./changed-file.js";
import { inlineTestChange } from "./test-code.js";
import { declaredNames, isImport, isString, mapTokens, plainCode, tokensOf } from "./tokens.js";

type Renames = Map<string, string>;

const partsOf = (path: string): string[] => path.replace(/\.\w+$/, "").split("/");
const namesIn = (lines: readonly string[]): Set<string> => new Set(lines.flatMap(declaredNames));
const withoutAll = (names: Iterable<string>, others: ReadonlySet<string>): string[] =>
  [...names].filter((name) => !others.has(name));

/** Of the names that a file declared and no longer does, those with a new one in their place. */
function renamesIn(file: ChangedFile): [string, string][] {
  const [declared, known] = [namesIn(file.newLines), new Set(file.oldLines.flatMap(tokensOf))];
  return file.hunks.flatMap(({ removed, added }) => {
    const [gone, come] = [
      withoutAll(namesIn(removed), declared),
      withoutAll(namesIn(added), known),
    ];
    return come.slice(0, gone.length).map((name, at): [string, string] => [gone[at] ?? "", name]);
  });
}

/** The files that lost a declaration to another file, each with that other. */
function movesIn(sources: readonly ChangedFile[], renames: Renames): [string, string][] {
  const homes = new Map<string, string>();
  for (const file of sources)
    for (const line of addedLines(file))
      if (declaredNames(line).length > 0) homes.set(plainCode([line]), file.path);
  return sources.flatMap((file): [string, string][] => {
    const declared = namesIn(file.newLines);
    const lost = removedLines(file).filter((line) => withoutAll(declaredNames(line), declared)[0]);
    const places = lost.flatMap((line) => homes.get(plainCode([renamed(line, renames)])) ?? []);
    return [...new Set(places)].map((home) => [file.path, home]);
  });
}

function renamed(line: string, renames: Renames, inStrings = false): string {
  const rename = (word: string): string => renames.get(word) ?? word;
  return mapTokens(line, (token) =>
    inStrings && isString(token) ? token.replace(/[\w$]+/g, rename) : rename(token),
  );
}

/** What the hunk would have removed, had the old code had the new names and places. */
function followed(
  { removed, added }: Hunk,
  renames: Renames,
  movedFrom: readonly string[],
): string[] {
  const now = new Set(added.map((line) => plainCode([line])));
  const lines = removed.map((line) => {
    // A name also stands in messages, and in the path that a mock is given.
    const whole = renamed(line, renames, true);
    return now.has(plainCode([whole])) ? whole : renamed(line, renames);
  });
  const isStale = (line: string): boolean =>
    isImport(line) && movedFrom.some((part) => line.includes(part));
  const at = removed.findIndex(isStale);
  if (at < 0) return lines;
  const kept = lines.filter((_, index) => !isStale(removed[index] ?? ""));
  return kept.toSpliced(at, 0, ...without(added.filter(isImport), kept));
}

/** `file`, as if its hunks had removed other lines. One that then changes nothing is gone. */
function rebased(file: ChangedFile, removedBy: (hunk: Hunk) => string[]): ChangedFile {
  const [oldLines, hunks]: [string[], Hunk[]] = [[], []];
  let next = 0;
  for (const hunk of file.hunks) {
    const removed = removedBy(hunk);
    const isFollowed =
      removed.join() !== hunk.removed.join() && plainCode(removed) === plainCode(hunk.added);
    if (isFollowed) continue;
    for (; next < hunk.newStart; next++) oldLines.push(file.newLines[next] ?? "");
    hunks.push({ ...hunk, removed, oldStart: oldLines.length });
    for (const line of removed) oldLines.push(line);
    next += hunk.added.length;
  }
  return { ...file, hunks, oldLines: oldLines.concat(file.newLines.slice(next)) };
}

/** The patch, less its renames and the tests that only moved. */
export function withoutRenames(files: readonly ChangedFile[]): ChangedFile[] {
  const isCode = ({ path, hunks }: ChangedFile): boolean => isSourceFile(path) && hunks.length > 0;
  const sources = files.filter((file) => isCode(file) && !isTestFile(file.path));
  const tests = files.filter((file) => isCode(file) && isTestFile(file.path));
  const renames: Renames = new Map(sources.flatMap(renamesIn));
  const moves = movesIn(sources, renames).map(
    (paths) => paths.map(partsOf) as [string[], string[]],
  );
  const movedFrom = moves.flatMap(([from]) => from.slice(-2));
  for (const [from, to] of moves) {
    const [[old], [now]] = [without(from, to), without(to, from)];
    if (old && now && !renames.has(old)) renames.set(old, now);
  }
  const read = (file: ChangedFile): ChangedFile =>
    rebased(file, (hunk) => followed(hunk, renames, movedFrom));

  const bodyOf = (lines: string[]): string =>
    plainCode(lines.flatMap((line) => (isImport(line) ? [] : renamed(line, renames, true))));
  const gone = new Map(
    tests.flatMap((file) => (file.after ? [] : [[bodyOf(file.oldLines), file]])),
  );
  const moved = new Set(
    tests.flatMap((file) => {
      const old = !file.before && gone.get(bodyOf(file.newLines));
      return old ? [old, file] : [];
    }),
  );
  return files.flatMap((file) => {
    if (moved.has(file)) return [];
    // Other code is audited as it is: a type that gives way to `any` would look like a rename.
    const hasTests =
      isCode(file) &&
      file.before &&
      file.after &&
      (isTestFile(file.path) || inlineTestChange(file));
    const rest = hasTests ? read(file) : file;
    return rest !== file && rest.hunks.length === 0 ? [] : rest;
  });
}
