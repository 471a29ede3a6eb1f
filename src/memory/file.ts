// The file that `learn` writes: one line for each setting, instruction, lesson and example.

import { existsSync } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parseJson } from "../core/codec.js";
import { hash } from "../core/hash.js";
import type { Lesson } from "../core/roles.js";
import { checked, checkFields, oneOf, RUN_ID, type Rule, WHOLE, WORDS } from "../core/rules.js";
import { DEFAULT_SCOPE, isSameOwner, type Owner, ownerKey } from "../core/scope.js";
import type { StoredExample } from "../store/lesson-store.js";
import { readText } from "../system/files.js";
import { withFileLock } from "../system/lock.js";
import { writeWhole } from "../system/out-file.js";
import { type ExampleDraft, newExample, taskKey } from "./examples/example.js";
import { EXAMPLE_FIELDS, readLines, requireExample } from "./file-format.js";
import { requireAdvice } from "./lessons/lesson.js";
import type { LessonOptions } from "./options.js";

const MAX_BYTES = 64 * 1024 * 1024;

export type MemoryLine = Partial<Owner> &
  (
    | { kind: "settings"; examples?: number; embedder?: string }
    | { kind: "instruction" | "lesson"; text: string }
    | ({ kind: "example" } & Pick<ExampleDraft, "task" | "output" | "steps" | "documents">)
  );

/** What a file holds for one scope. */
export interface Learned {
  /** How many examples a task is shown. */
  shown?: number;
  embedder?: string;
  instruction?: string;
  lessons: Lesson[];
  examples: StoredExample[];
}

/** In the order of the file. */
const FIELDS: Record<MemoryLine["kind"], Record<string, Rule>> = {
  settings: { examples: WHOLE, embedder: WORDS },
  instruction: { text: WORDS },
  lesson: { text: WORDS },
  example: EXAMPLE_FIELDS,
};
const KINDS = Object.keys(FIELDS);

const whoseIs = ({ scope = DEFAULT_SCOPE, program }: Partial<Owner>): Owner => ({ scope, program });

function toLine(fields: Record<string, unknown>): MemoryLine {
  const kind = checked<MemoryLine["kind"]>(fields.kind, oneOf(KINDS), "its `kind`");
  checkFields(
    fields,
    { kind: WORDS, scope: RUN_ID, program: RUN_ID, ...FIELDS[kind] },
    "",
    "field",
  );
  if (kind === "example") requireExample(fields);
  if (kind === "instruction") checked(fields.text, WORDS, "its `text`");
  return (
    kind === "lesson" ? { ...fields, text: requireAdvice(fields.text) } : fields
  ) as MemoryLine;
}

const linesIn = (text: string, path: string): MemoryLine[] =>
  readLines(text, toLine, `${path} cannot be used. Correct it, or go without it by --memory none.`);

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
  const what = line.kind === "example" ? taskKey(line) : "text" in line && line.text;
  return hash([ownerKey(whoseIs(line)), line.kind, what]);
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
      Object.assign(learned, { shown: line.examples, embedder: line.embedder });
    else if (line.kind === "example") learned.examples.push(newExample({ ...line, ...owner }));
    else if (line.kind === "lesson")
      learned.lessons.push({
        id: hash([ownerKey(owner), line.text]).slice(0, 10),
        text: line.text,
      });
    else learned.instruction = [learned.instruction ?? [], line.text].flat().join("\n");
  }
  return learned;
}

/** What a memory's effect on a run depends on, for the id of work that is done with it. */
export const contentOf = ({ shown, instruction, lessons, examples }: Learned): unknown[] => [
  shown,
  instruction,
  lessons,
  examples.map(({ id }) => id),
];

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
