// The one format of memory in a file: what `learn` and `export` write, and `--memory` and `import` read.
import { isRecord, parseJson } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import {
  checked,
  checkFields,
  FLAG,
  oneOf,
  RUN_ID,
  type Rule,
  SHARE,
  TEXT,
  WHOLE,
  WORDS,
} from "../core/rules.js";
import type { Owner } from "../core/scope.js";
import {
  LESSON_STATUSES,
  type MemoryItem,
  type StoredExample,
  type StoredLesson,
} from "../store/lesson-store.js";
import { type ExampleDraft, fits, MAX_EXAMPLE_CHARS } from "./examples/example.js";
import { requireAdvice, tidy } from "./lessons/lesson.js";

const MAX_NAMED_LINES = 10;

export type LessonLine = { kind: "lesson" } & Pick<StoredLesson, "text"> & Partial<StoredLesson>;
export type ExampleLine = { kind: "example" } & Omit<ExampleDraft, "scope"> & Partial<Owner>;
export type MemoryLine =
  | LessonLine
  | ExampleLine
  | ({ kind: "instruction"; text: string } & Partial<Owner>)
  | ({
      kind: "settings";
      examples?: number;
      standing?: number;
      embedder?: string;
      sure?: number;
    } & Partial<Owner>);
type Kind = MemoryLine["kind"];

const ITEM_FIELDS: Record<Exclude<keyof MemoryItem, keyof Owner>, Rule> = {
  id: RUN_ID,
  status: oneOf(LESSON_STATUSES),
  source: oneOf(["run", "human"]),
  pinned: FLAG,
  runId: TEXT,
  createdAt: [
    "a date such as 2026-03-01",
    (date) => typeof date === "string" && /^\d{4}-\d\d-\d\d/.test(date) && Date.parse(date) >= 0,
  ],
  uses: WHOLE,
  passes: WHOLE,
  failures: WHOLE,
};

const FIELDS: Record<Kind, Record<string, Rule>> = {
  settings: { examples: WHOLE, standing: WHOLE, embedder: WORDS, sure: SHARE },
  instruction: { text: WORDS },
  lesson: { ...ITEM_FIELDS, text: TEXT, pattern: TEXT, task: TEXT },
  example: {
    ...ITEM_FIELDS,
    task: WORDS,
    output: WORDS,
    steps: TEXT,
    documents: [
      "a list of { hash, text }",
      (list) =>
        Array.isArray(list) &&
        list.every(
          (each) => typeof each?.hash === "string" && typeof (each.text ?? "") === "string",
        ),
    ],
    mistake: TEXT,
    instructionsHash: WORDS,
  },
};
/** In the order in which `learn` writes them. */
export const KINDS = Object.keys(FIELDS);

export function requireExample({ task, output }: Record<string, unknown>): void {
  if (!WORDS[1](task) || !WORDS[1](output))
    throw usageError("An example needs a task and an output, as text.");
  if (!fits({ task, output } as ExampleDraft))
    throw usageError(
      `An example's task and output may have ${MAX_EXAMPLE_CHARS} characters together. Shorten them.`,
    );
}

/** Sorted by scope and id, with fixed keys. Counts change with every run, so they are optional. */
export function toJsonLines(
  items: readonly (StoredLesson | StoredExample)[],
  counts: boolean,
): string {
  const key = ({ scope, id }: MemoryItem): string => `${scope}\0${id}`;
  const lines = items
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map((item) => {
      const kind = "text" in item ? "lesson" : "example";
      const wording = Object.keys(FIELDS[kind]).filter((name) => !(name in ITEM_FIELDS));
      return {
        kind,
        id: item.id,
        scope: item.scope,
        program: item.program,
        status: item.status,
        ...Object.fromEntries(wording.map((name) => [name, Reflect.get(item, name) || undefined])),
        source: item.source,
        pinned: item.pinned || undefined,
        runId: item.runId ?? undefined,
        createdAt: new Date(item.createdAt).toISOString(),
        ...(counts && { uses: item.uses, passes: item.passes, failures: item.failures }),
      };
    });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function toLine(value: unknown, usual: Kind): MemoryLine {
  if (!isRecord(value)) throw new Error("it is not an object.");
  const fields = Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
  if (fields.id === "") delete fields.id;
  const stated =
    fields.kind ?? ("output" in fields ? "example" : "text" in fields ? "lesson" : usual);
  const kind = checked<Kind>(stated, oneOf(KINDS), "its `kind`");
  checkFields(
    fields,
    { kind: WORDS, scope: RUN_ID, program: RUN_ID, ...FIELDS[kind] },
    "",
    "field",
  );
  if (kind === "example") requireExample(fields);
  if (kind === "instruction") checked(fields.text, WORDS, "its `text`");
  if (kind === "lesson") {
    fields.text = requireAdvice(fields.text);
    for (const name of ["pattern", "task"])
      if (name in fields) fields[name] = tidy(`${fields[name]}`);
    // Such are the lines that `learn` writes. It has tried them on every task.
    if (fields.kind && !fields.status) fields.pinned ??= true;
  }
  if (fields.createdAt) fields.createdAt = Date.parse(`${fields.createdAt}`);
  return { ...fields, kind } as MemoryLine;
}

function jsonIn(source: string): unknown {
  if (/^(<{7}|={7}|>{7})/.test(source)) throw new Error("it is a merge conflict's marker.");
  const value = parseJson(source.replace(/,$/, ""));
  if (value === undefined) throw new Error("it is not JSON. Check its quotes and commas.");
  return value;
}

/**
 * The lines of JSON Lines, or the items of a JSON array. Blank lines and comments are skipped. A line
 * whose kind is not plain is of the `usual` one. If any is bad, it throws `advice` and names them.
 */
export function readLines(text: string, advice: string, usual: Kind = "lesson"): MemoryLine[] {
  const array = /^\s*\[/.test(text) ? parseJson(text) : undefined;
  const [noun, sources] = Array.isArray(array)
    ? ["item", array.map((item) => JSON.stringify(item))]
    : ["line", text.split(/\r\n?|\n/)];
  const lines: MemoryLine[] = [];
  const problems: string[] = [];
  const placeOfId = new Map<string, string>();
  for (const [index, raw] of sources.entries()) {
    const [source, place] = [raw.trim(), `${noun} ${index + 1}`];
    if (!source || /^(#|\/\/)/.test(source)) continue;
    try {
      const line = toLine(jsonIn(source), usual);
      const id = "id" in line && `${line.kind} ${line.id}`;
      if (id && placeOfId.has(id))
        throw new Error(`its id is that of ${placeOfId.get(id)}. Leave the id out of a new one.`);
      if (id) placeOfId.set(id, place);
      lines.push(line);
    } catch (error) {
      if (problems.push(`${place}: ${messageOf(error)}`) === MAX_NAMED_LINES) break;
    }
  }
  if (problems.length === 0) return lines;
  throw usageError(`${advice}\n  ${problems.join("\n  ")}`);
}
