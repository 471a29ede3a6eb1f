import { parseJson } from "../../core/codec.js";
import { clip } from "../../core/text.js";
import { valuesText } from "../../prompts/chat.js";
import { piecesOf } from "../../search/pieces.js";
import { Best, fuse } from "../../search/ranking.js";
import { wordsOf } from "../../search/terms.js";
import type { StoredExample } from "../../store/lesson-store.js";
import type { ByMeaning } from "../embeddings.js";
import type { Entry, MemoryIndex } from "../item-index.js";
import { topicOf } from "../similarity.js";
import { type ExampleTask, isForSameInstructions, taskKey } from "./example.js";

export type ExampleIndex = MemoryIndex<StoredExample>;
export type ExampleEntry = Entry<StoredExample>;

const POOL = 40;
/** Beyond this, a text is matched by its words alone, and not also by their parts. */
export const MAX_MATCHED_CHARS = 3000;
/** An output this short is a label, whose words say what its task is about. */
const LABEL_WORDS = 7;
/** The cosine of two tasks' pieces below which they are not alike. */
const MIN_LIKENESS = 0.08;
/** The same for tasks that share no word of substance, such as two sums. */
const OFF_TOPIC_LIKENESS = 0.5;
const MEANING_FLOOR = 0.2;

/** What varies: its documents, and its task or, of a record, the values. */
export function matchedText({ task, documents = [] }: ExampleTask): string {
  const record = /^[[{]/.test(task) ? parseJson(task) : undefined;
  return [
    record === undefined ? task : valuesText(record),
    ...documents.flatMap(({ text }) => text ?? []),
  ].join("\n");
}

function withLabel(example: StoredExample): string {
  const words = wordsOf(example.output.slice(0, MAX_MATCHED_CHARS));
  return [matchedText(example), ...(words.length > LABEL_WORDS ? [] : [words.join(" ")])].join(
    "\n",
  );
}

const FIELDS = {
  pieces: (example: StoredExample) => piecesOf(clip(withLabel(example), MAX_MATCHED_CHARS)),
  topic: (example: StoredExample) => topicOf(withLabel(example)),
  key: (example: StoredExample) => [taskKey(example)],
};

/** Worked out only for those that come near a task, which are few. */
const topics = new WeakMap<ExampleEntry, readonly string[]>();

function sharesTopic(entry: ExampleEntry, topic: ReadonlySet<string>): boolean {
  const own = topics.get(entry) ?? FIELDS.topic(entry.item);
  topics.set(entry, own);
  return own.some((term) => topic.has(term));
}

/** The stored examples of this very task, of any status. */
export function examplesOf(index: ExampleIndex, task: ExampleTask): ExampleEntry[] {
  return index
    .find(FIELDS.key, taskKey(task))
    .filter(({ row, item }) => row > 0 && isForSameInstructions(item, task));
}

/** A review outranks a memory file: its line is passed over if the store has corrected or rejected it. */
export function isOverruled(index: ExampleIndex, { row, item }: ExampleEntry): boolean {
  const overrules = ({ item: stored }: ExampleEntry): boolean =>
    stored.status === "retired" ? stored.output === item.output : stored.source === "human";
  return row < 0 && examplesOf(index, item).some(overrules);
}

export const isFor = (task: ExampleTask, { item }: ExampleEntry): boolean =>
  item.status === "active" && isForSameInstructions(item, task);

const inIdOrder = new WeakMap<ExampleIndex, ExampleEntry[]>();

/** Of a memory file's examples, the same ones in the same order for every task. An id is a hash, so they are a fair sample. */
export function standingExamples(
  index: ExampleIndex,
  task: ExampleTask,
  count: number,
): ExampleEntry[] {
  if (count === 0) return [];
  const sorted =
    inIdOrder.get(index) ?? index.given.toSorted((a, b) => (a.item.id < b.item.id ? -1 : 1));
  inIdOrder.set(index, sorted);
  const first: ExampleEntry[] = [];
  for (const entry of sorted) if (isFor(task, entry) && first.push(entry) === count) break;
  return first.filter((entry) => !isOverruled(index, entry));
}

/** The `count` that are most like a task by its text, nearest first. */
function nearestByText(
  index: ExampleIndex,
  task: ExampleTask,
  text: string,
  count: number,
): ExampleEntry[] {
  const best = new Best<ExampleEntry>(count);
  const topic = new Set(topicOf(text));
  if (text.length > MAX_MATCHED_CHARS)
    index.search(FIELDS.topic, [...topic], (entry, { shared, size, weight }) => {
      const isLike = shared >= MIN_LIKENESS * Math.sqrt(size * topic.size);
      if (isLike && isFor(task, entry)) best.offer(entry, weight);
      return best.bar;
    });
  if (best.entries.length > 0) return best.items;

  const pieces = [...new Set(piecesOf(clip(text, MAX_MATCHED_CHARS)))];
  index.search(FIELDS.pieces, pieces, (entry, { shared, size, weight }) => {
    const likeness = shared / Math.sqrt(size * pieces.length);
    if (likeness < MIN_LIKENESS || !isFor(task, entry)) return undefined;
    // Small words and parts of words rank examples well, but alone they seldom make two alike.
    if (likeness >= OFF_TOPIC_LIKENESS || sharesTopic(entry, topic)) best.offer(entry, weight);
    return best.bar;
  });
  return best.items;
}

/** The active examples that are like a task, pinned and then nearest first, and one for each task. */
export async function nearestExamples(
  index: ExampleIndex,
  task: ExampleTask,
  count: number,
  byMeaning: ByMeaning<StoredExample>,
): Promise<ExampleEntry[]> {
  const text = matchedText(task);
  const pool = Math.max(POOL, 2 * count);
  const byText = nearestByText(index, task, text, pool);
  const query = { text, kind: "example", textOf: withLabel, floor: MEANING_FLOOR, count: pool };
  const usable = (): ExampleEntry[] =>
    [...index.given, ...index.all].filter((entry) => isFor(task, entry));
  const alike = await byMeaning(usable, query);

  const pinned = byText.filter(({ item }) => item.pinned);
  const byTask = new Map<string, ExampleEntry>();
  for (const entry of [...pinned, ...fuse([alike, byText]).keys()]) {
    const key = taskKey(entry.item);
    if (isOverruled(index, entry)) continue;
    // Of a file's line and a run's pass for one task, the file's was reviewed.
    if (!byTask.has(key) || entry.row < 0) byTask.set(key, entry);
  }
  return [...byTask.values()];
}
