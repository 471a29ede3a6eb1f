import type { Asked } from "../../core/brief.js";
import { parseJson } from "../../core/codec.js";
import { type Example, toExampleDocument } from "../../core/examples.js";
import { hash } from "../../core/hash.js";
import { type Owner, ownerKey, ownerOf } from "../../core/scope.js";
import { asText, toJson } from "../../core/text.js";
import { describeTask, isChat } from "../../prompts/chat.js";
import { describeSteps } from "../../prompts/trajectory.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { redact } from "../../system/secrets.js";
import { recordOf } from "../lessons/lesson.js";
import { excerpt } from "./excerpt.js";

/** Of the task and the output together. A longer example is not kept. */
export const MAX_EXAMPLE_CHARS = 20_000;

export const NO_INSTRUCTIONS = "none";
/** Of a longer document or task, an actor is shown the parts that bear on the output. */
const SHOWN_CHARS = { document: 2000, task: 4000 };

export type ExampleDraft = Pick<StoredExample, "scope" | "task" | "output"> &
  Partial<StoredExample>;
export type ExampleTask = Pick<StoredExample, "task" | "documents" | "instructionsHash">;

const essenceOf = ({ task, documents = [] }: ExampleTask): unknown[] => [
  task.replace(/\s+/g, " ").trim(),
  documents.map((document) => document.hash),
];

/** Equal for tasks that differ only in spacing. Case and punctuation may change the right answer. */
export const taskKey = (task: ExampleTask): string => JSON.stringify(essenceOf(task));

/** Whether one's output is a right answer under the other's instructions. */
export const isForSameInstructions = (a: ExampleTask, b: ExampleTask): boolean =>
  !a.instructionsHash || !b.instructionsHash || a.instructionsHash === b.instructionsHash;

/** An owner has one active example for each. */
export const placeKey = (task: ExampleTask): string =>
  `${taskKey(task)}${task.instructionsHash ?? ""}`;

/** Unless the draft says otherwise, an active example that a person has just given. */
export function newExample(draft: ExampleDraft): StoredExample {
  const { task, output, steps, documents, mistake, instructionsHash } = draft;
  const place = (): string => `${hash(essenceOf(draft))}${instructionsHash ?? ""}`;
  return {
    id: draft.id ?? hash([ownerKey(draft), place(), output]).slice(0, 10),
    ...ownerOf(draft),
    task,
    output,
    ...(steps && { steps }),
    ...(documents?.length && { documents }),
    ...(mistake && mistake !== output && { mistake }),
    ...(instructionsHash && { instructionsHash }),
    ...recordOf(draft),
  };
}

export const fits = ({ task, output }: Pick<ExampleDraft, "task" | "output">): boolean =>
  task.length + output.length <= MAX_EXAMPLE_CHARS;

/**
 * What varies in a run's task, as an example holds it. A program's examples outlast an edit of its
 * instruction. Without a name, only the very words tell one kind of task from another.
 */
export function exampleTask(
  asked: Asked<unknown>,
  { program }: Pick<Owner, "program">,
): ExampleTask {
  const { task, inputs = task, documents = [], instructions, template } = asked;
  const isSystem = ({ role }: { role?: unknown }): boolean =>
    role === "system" || role === "developer";
  const standing = [
    instructions,
    template,
    ...(isChat(task) ? task.filter(isSystem).map(({ content }) => content) : []),
  ];
  const words = standing
    .map((each) => asText(each ?? ""))
    .join(" ")
    .replace(/\s+/g, " ")
    .trim();
  const kept = documents.filter(({ isShared }) => !isShared).map(toExampleDocument);
  return {
    task: redact(describeTask(isChat(inputs) ? inputs.filter((turn) => !isSystem(turn)) : inputs)),
    documents: kept.map((each) => (each.text ? { ...each, text: redact(each.text) } : each)),
    ...(!program && { instructionsHash: words ? hash(words).slice(0, 10) : NO_INSTRUCTIONS }),
  };
}

/** An output as an example holds it: text as it is, and anything else as JSON on one line. */
export function exampleOutput(output: unknown): string {
  return typeof output === "string" ? output.trimEnd() : toJson(output);
}

/** A model's output that holds a secret is no example: whole it would spread the secret, and without it, it would be wrong. */
export const holdsSecret = (output: string): boolean => redact(output) !== output;

export function exampleSteps(trace: unknown): string | undefined {
  const steps = describeSteps(trace);
  return steps && redact(steps);
}

/** As a task with these documents is shown it; undefined if it needs one that was not kept. */
export function asShown(
  { id, task, output, steps, documents = [] }: StoredExample,
  present: ReadonlySet<string>,
): Example | undefined {
  const own = documents.filter((document) => !present.has(document.hash)).map(({ text }) => text);
  if (own.includes(undefined)) return undefined;
  // A record takes fewer tokens on one line.
  const record = /^[[{]/.test(task) ? parseJson(task) : undefined;
  const parts = [
    ...own.map((text = "") => excerpt(text, output, SHOWN_CHARS.document)),
    excerpt(record === undefined ? task : toJson(record), output, SHOWN_CHARS.task),
  ];
  return { id, task: parts.join("\n\n"), output, ...(steps && { steps }) };
}
