import { type Example, toExampleDocument } from "../../core/examples.js";
import { hash } from "../../core/hash.js";
import type { Brief } from "../../core/roles.js";
import { ownerKey, ownerOf } from "../../core/scope.js";
import { toJson } from "../../core/text.js";
import { describeTask } from "../../prompts/chat.js";
import { describeSteps } from "../../prompts/trajectory.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { redact } from "../../system/secrets.js";
import { recordOf } from "../lessons/lesson.js";

/** Of the task and the output together. An example is never cut, so a longer one is not kept. */
export const MAX_EXAMPLE_CHARS = 20_000;

export type ExampleDraft = Pick<StoredExample, "scope" | "task" | "output"> &
  Partial<StoredExample>;
export type ExampleTask = Pick<StoredExample, "task" | "documents">;

/** Equal for tasks that differ only in spacing. Case and punctuation may change the right answer. */
export function taskKey({ task, documents = [] }: ExampleTask): string {
  return hash([task.replace(/\s+/g, " ").trim(), documents.map((document) => document.hash)]);
}

/** Unless the draft says otherwise, an active example that a person has just given. */
export function newExample(draft: ExampleDraft): StoredExample {
  const { task, output, steps, documents, mistake } = draft;
  return {
    id: draft.id ?? hash([ownerKey(draft), taskKey(draft), output]).slice(0, 10),
    ...ownerOf(draft),
    task,
    output,
    ...(steps && { steps }),
    ...(documents?.length && { documents }),
    ...(mistake && mistake !== output && { mistake }),
    ...recordOf(draft),
  };
}

export const fits = ({ task, output }: Pick<ExampleDraft, "task" | "output">): boolean =>
  task.length + output.length <= MAX_EXAMPLE_CHARS;

/** A run's task as an example holds it. */
export function exampleTask({
  task,
  documents = [],
}: { task: unknown } & Partial<Brief<unknown>>): ExampleTask {
  const kept = documents.map(toExampleDocument);
  return {
    task: redact(describeTask(task)),
    documents: kept.map((each) => (each.text ? { ...each, text: redact(each.text) } : each)),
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
  return { id, task: [...own, task].join("\n\n"), output, ...(steps && { steps }) };
}
