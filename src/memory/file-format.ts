import { isRecord } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import { checkFields, FLAG, oneOf, RUN_ID, type Rule, TEXT, WHOLE, WORDS } from "../core/rules.js";
import {
  LESSON_STATUSES,
  type MemoryItem,
  type StoredExample,
  type StoredLesson,
} from "../store/lesson-store.js";
import { type ExampleDraft, fits, MAX_EXAMPLE_CHARS } from "./examples/example.js";
import { requireAdvice, tidy } from "./lessons/lesson.js";

const MAX_NAMED_LINES = 10;

/** A line of an export. Only `text` is required. */
export type LessonLine = Pick<StoredLesson, "text"> & Partial<StoredLesson>;

export type ExampleLine = Omit<ExampleDraft, "scope"> & { scope?: string };

const ITEM_FIELDS: Record<keyof MemoryItem, Rule> = {
  id: RUN_ID,
  scope: RUN_ID,
  program: RUN_ID,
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

export const EXAMPLE_FIELDS: Record<string, Rule> = {
  task: WORDS,
  output: WORDS,
  steps: TEXT,
  documents: [
    "a list of { hash, text }",
    (list) =>
      Array.isArray(list) &&
      list.every((each) => typeof each?.hash === "string" && typeof (each.text ?? "") === "string"),
  ],
};

export function requireExample({ task, output }: Record<string, unknown>): void {
  if (!WORDS[1](task) || !WORDS[1](output))
    throw usageError("An example needs a task and an output, as text.");
  if (!fits({ task, output } as ExampleDraft))
    throw usageError(
      `An example's task and output may have ${MAX_EXAMPLE_CHARS} characters together. Shorten them.`,
    );
}

function wordingOf(item: StoredLesson | StoredExample): object {
  if ("text" in item)
    return { text: item.text, pattern: item.pattern || undefined, task: item.task || undefined };
  const { task, output, steps, documents, mistake } = item;
  return { task, output, steps, documents, mistake };
}

/** Sorted by scope and id, with fixed keys. Counts change with every run, so they are optional. */
export function toJsonLines(
  items: readonly (StoredLesson | StoredExample)[],
  counts: boolean,
): string {
  const key = ({ scope, id }: MemoryItem): string => `${scope}\0${id}`;
  const lines = items
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map((item) => ({
      id: item.id,
      scope: item.scope,
      program: item.program,
      status: item.status,
      ...wordingOf(item),
      source: item.source,
      pinned: item.pinned || undefined,
      runId: item.runId ?? undefined,
      createdAt: new Date(item.createdAt).toISOString(),
      ...(counts && { uses: item.uses, passes: item.passes, failures: item.failures }),
    }));
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function fieldsIn(source: string): Record<string, unknown> {
  if (/^(<{7}|={7}|>{7})/.test(source)) throw new Error("it is a merge conflict's marker.");
  let value: unknown;
  try {
    value = JSON.parse(source.replace(/,$/, ""));
  } catch {
    throw new Error("it is not JSON. Check its quotes and commas.");
  }
  if (!isRecord(value)) throw new Error("it is not an object.");
  const fields = Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
  if (fields.id === "") delete fields.id;
  return fields;
}

/** Blank lines and comments are skipped. If any line is bad, throws `advice` and names the line. */
export function readLines<Line>(
  text: string,
  toLine: (fields: Record<string, unknown>) => Line,
  advice: string,
): Line[] {
  const lines: Line[] = [];
  const problems: string[] = [];
  const lineOfId = new Map<unknown, number>();
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const source = raw.trim();
    if (!source || /^(#|\/\/)/.test(source)) continue;
    try {
      const fields = fieldsIn(source);
      const line = toLine(fields);
      const earlier = lineOfId.get(fields.id);
      if (earlier)
        throw new Error(`its id is that of line ${earlier}. Leave the id out of a new one.`);
      if (fields.id) lineOfId.set(fields.id, index + 1);
      lines.push(line);
    } catch (error) {
      if (problems.push(`line ${index + 1}: ${messageOf(error)}`) === MAX_NAMED_LINES) break;
    }
  }
  if (problems.length === 0) return lines;
  throw usageError(`${advice}\n  ${problems.join("\n  ")}`);
}

const withDate = ({ createdAt, ...fields }: Record<string, unknown>): object =>
  createdAt === undefined ? fields : { ...fields, createdAt: Date.parse(`${createdAt}`) };

export function fromJsonLines(text: string): LessonLine[] {
  const toLine = (fields: Record<string, unknown>): LessonLine => {
    checkFields(fields, { ...ITEM_FIELDS, text: TEXT, pattern: TEXT, task: TEXT }, "", "field");
    const { pattern, task } = fields as Record<string, string | undefined>;
    return {
      ...withDate(fields),
      text: requireAdvice(fields.text),
      ...(pattern !== undefined && { pattern: tidy(pattern) }),
      ...(task !== undefined && { task: tidy(task) }),
    };
  };
  return readLines(
    text,
    toLine,
    'Nothing was imported. Each line must be one object, such as {"text": "…"}.',
  );
}

export function examplesFromJsonLines(text: string): ExampleLine[] {
  const toLine = (fields: Record<string, unknown>): ExampleLine => {
    checkFields(fields, { ...ITEM_FIELDS, ...EXAMPLE_FIELDS, mistake: TEXT }, "", "field");
    requireExample(fields);
    return withDate(fields) as ExampleLine;
  };
  return readLines(
    text,
    toLine,
    'Nothing was imported. Each line must be one object, such as {"task": "…", "output": "…"}.',
  );
}
