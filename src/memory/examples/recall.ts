import { parseJson } from "../../core/codec.js";
import { clip } from "../../core/text.js";
import { valuesText } from "../../prompts/chat.js";
import { Best, fuse } from "../../search/ranking.js";
import { piecesOf, wordsOf } from "../../search/terms.js";
import type { StoredExample } from "../../store/lesson-store.js";
import type { ByMeaning } from "../embeddings.js";
import type { Entry, MemoryIndex } from "../item-index.js";
import { topicOf } from "../similarity.js";
import { type ExampleTask, isForSameInstructions, taskKey } from "./example.js";

export type ExampleIndex = MemoryIndex<StoredExample>;
export type ExampleEntry = Entry<StoredExample>;

const POOL = 40;
/** Beyond this, a text is matched by its words alone, and not also by their parts. */
const MAX_MATCHED_CHARS = 3000;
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

/** The stored examples of this very task, of any status. */
export function examplesOf(index: ExampleIndex, task: ExampleTask): ExampleEntry[] {
  const found: ExampleEntry[] = [];
  index.search(FIELDS.key, [taskKey(task)], (entry) => {
    if (entry.row > 0 && isForSameInstructions(entry.item, task)) found.push(entry);
  });
  return found;
}

/** A review outranks a memory file: its line is passed over if the store has corrected or rejected it. */
function isOverruled(index: ExampleIndex, { row, item }: ExampleEntry): boolean {
  const overrules = ({ item: stored }: ExampleEntry): boolean =>
    stored.status === "retired" ? stored.output === item.output : stored.source === "human";
  return row < 0 && examplesOf(index, item).some(overrules);
}

/** Of a memory file's examples, the same ones in the same order for every task. An id is a hash, so they are a fair sample. */
export function standingExamples(
  index: ExampleIndex,
  task: ExampleTask,
  count: number,
): ExampleEntry[] {
  if (count === 0) return [];
  return index.given
    .filter(({ item }) => item.status === "active" && isForSameInstructions(item, task))
    .sort((a, b) => (a.item.id < b.item.id ? -1 : 1))
    .slice(0, count)
    .filter((entry) => !isOverruled(index, entry));
}

/** The active examples that are like a task, pinned and then nearest first, and one for each task. */
export async function nearestExamples(
  index: ExampleIndex,
  task: ExampleTask,
  count: number,
  byMeaning: ByMeaning<StoredExample>,
): Promise<ExampleEntry[]> {
  const text = matchedText(task);
  const [pieces, topic] = [piecesOf(clip(text, MAX_MATCHED_CHARS)), topicOf(text)];
  const isActive = ({ item }: ExampleEntry): boolean =>
    item.status === "active" && isForSameInstructions(item, task);
  const pool = Math.max(POOL, 2 * count);
  const [best, byWords] = [new Best<ExampleEntry>(pool), new Best<ExampleEntry>(pool)];
  // Small words and parts of words rank examples well, but alone they seldom make two alike.
  const onTopic = new Set<ExampleEntry>();
  index.search(FIELDS.topic, topic, (entry, { shared, size, weight }) => {
    onTopic.add(entry);
    const isLike = shared >= MIN_LIKENESS * Math.sqrt(size * topic.length);
    if (text.length > MAX_MATCHED_CHARS && isLike && isActive(entry)) byWords.offer(entry, weight);
  });
  index.search(FIELDS.pieces, pieces, (entry, { shared, size, weight }) => {
    const likeness = shared / Math.sqrt(size * pieces.length);
    const isLike = onTopic.has(entry) ? likeness >= MIN_LIKENESS : likeness >= OFF_TOPIC_LIKENESS;
    if (isLike && isActive(entry)) best.offer(entry, weight);
  });
  const query = { text, kind: "example", textOf: withLabel, floor: MEANING_FLOOR, count: pool };
  const alike = await byMeaning(() => [...index.given, ...index.all].filter(isActive), query);

  const byText = byWords.items.length > 0 ? byWords.items : best.items;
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
