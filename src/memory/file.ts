// A memory file as runs read it, and as `learn` adds to it.

import { existsSync } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parseJson } from "../core/codec.js";
import { hash } from "../core/hash.js";
import { DEFAULT_SCOPE, isSameOwner, type Owner, ownerKey } from "../core/scope.js";
import type { StoredExample, StoredLesson } from "../store/lesson-store.js";
import { readText } from "../system/files.js";
import { withFileLock } from "../system/lock.js";
import { writeWhole } from "../system/out-file.js";
import { newExample, placeKey } from "./examples/example.js";
import { newLesson } from "./lessons/lesson.js";
import { KINDS, type MemoryLine, readLines } from "./lines.js";
import type { LessonOptions } from "./options.js";

const MAX_BYTES = 64 * 1024 * 1024;

/** What a file holds for one scope. */
export interface Learned {
  /** How many examples a task is shown. */
  shown?: number;
  /** How many of the examples every task is shown, before its nearest. */
  standing?: number;
  embedder?: string;
  /** The lead at which memory answers by itself. */
  sure?: number;
  instruction?: string;
  lessons: StoredLesson[];
  examples: StoredExample[];
}

const whoseIs = ({ scope = DEFAULT_SCOPE, program }: Partial<Owner>): Owner => ({ scope, program });

const linesIn = (text: string, path: string): MemoryLine[] =>
  readLines(text, `${path} cannot be used. Correct it, or go without it by --memory none.`);

export async function readMemoryLines(path: string): Promise<MemoryLine[]> {
  return linesIn(await readText(path, MAX_BYTES), path);
}

/** Comments count too, and so does a file that cannot be read: either may hold the scope's data. */
export async function hasLinesOf(path: string, scope: string): Promise<boolean> {
  const text = await readText(path, MAX_BYTES).catch(() => undefined);
  const scopes = text?.match(/\{.*\}/g)?.map((line) => Object(parseJson(line)).scope);
  return text === undefined || (scopes ?? []).some((each = DEFAULT_SCOPE) => each === scope);
}

/** An owner has one line of settings, one example for a task, and each text once. */
function placeOf(line: MemoryLine): string {
  const what = line.kind === "example" ? placeKey(line) : "text" in line && line.text;
  return hash([
    ownerKey(whoseIs(line)),
    line.kind,
    what,
    "status" in line && line.status !== "active",
  ]);
}

/** `lines`, with `more` added or in the place of their own. */
export function withLines(lines: readonly MemoryLine[], more: readonly MemoryLine[]): MemoryLine[] {
  const taken = new Set(more.map(placeOf));
  return [...lines.filter((line) => !taken.has(placeOf(line))), ...more];
}

/** As `withLines`, in a file, under a lock. Its other lines and its comments stay as they are. */
export async function addToMemoryFile(path: string, more: readonly MemoryLine[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await withFileLock(`${path}.lock`, new AbortController().signal, async () => {
    const text = existsSync(path) ? await readText(path, MAX_BYTES) : "";
    const fresh = new Map(more.map((line) => [placeOf(line), line]));
    const kept = (text ? text.replace(/\n$/, "").split("\n") : []).flatMap((source) => {
      const [line] = linesIn(source, path);
      const own = line && fresh.get(placeOf(line));
      if (own) fresh.delete(placeOf(own));
      return own ? JSON.stringify(own) : source;
    });
    // Sorted, so that the same lines make the same file.
    const added = Array.from(
      fresh.values(),
      (line) => `${KINDS.indexOf(line.kind)}${JSON.stringify(line)}`,
    )
      .sort()
      .map((keyed) => keyed.slice(1));
    await writeWhole(path, [...kept, ...added, ""].join("\n"));
  });
}

export function learnedIn(lines: readonly MemoryLine[], whose: Partial<Owner>): Learned {
  const owner = whoseIs(whose);
  const learned: Learned = { lessons: [], examples: [] };
  for (const line of lines.filter((each) => isSameOwner(whoseIs(each), owner))) {
    if (line.kind === "settings")
      Object.assign(learned, {
        shown: line.examples,
        standing: line.standing,
        embedder: line.embedder,
        sure: line.sure,
      });
    else if (line.kind === "example") learned.examples.push(newExample({ ...line, ...owner }));
    // A lesson that was exported is recalled as it was in its store, and any other is shown to every task.
    else if (line.kind === "lesson")
      learned.lessons.push(newLesson({ pinned: !line.status, ...line, ...owner }));
    else learned.instruction = [learned.instruction ?? [], line.text].flat().join("\n");
  }
  return learned;
}

/** What a memory's effect on a run depends on, for the id of work that is done with it. */
export const contentOf = ({
  shown,
  standing,
  sure,
  instruction,
  lessons,
  examples,
}: Learned): unknown[] => [
  shown,
  instruction,
  lessons.map(({ id, text }) => ({ id, text })),
  examples.map(({ id }) => id),
  ...(standing ? [standing] : []),
  ...(sure === undefined ? [] : [{ sure }]),
];

/** The lessons and examples in a file, of every owner unless a scope or a program is named. */
export async function itemsIn(
  path: string,
  { scope, program }: Partial<Owner>,
): Promise<(StoredLesson | StoredExample)[]> {
  return (await readMemoryLines(path)).flatMap((line) => {
    const owner = whoseIs(line);
    if ((scope ?? owner.scope) !== owner.scope || (program ?? owner.program) !== owner.program)
      return [];
    if (line.kind === "example") return newExample({ ...line, ...owner });
    return line.kind === "settings"
      ? []
      : newLesson({ pinned: line.kind === "instruction", ...line, ...owner });
  });
}

/** By path and scope. A file is read and indexed once, until it changes. */
const known = new Map<string, { version: string; learned: Promise<Learned> }>();

export async function readMemoryFile(options: LessonOptions): Promise<Learned | undefined> {
  const { file = "none" } = options;
  if (file === "none") return undefined;
  const key = JSON.stringify([resolve(file), whoseIs(options)]);
  // If there is no such file, reading it says so.
  const version = await stat(file).then(
    ({ mtimeMs, size }) => `${mtimeMs} ${size}`,
    () => "",
  );
  const read = async (): Promise<Learned> => learnedIn(await readMemoryLines(file), options);
  if (known.get(key)?.version !== version) known.set(key, { version, learned: read() });
  return known.get(key)?.learned;
}
