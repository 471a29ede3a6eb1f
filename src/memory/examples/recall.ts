import { clip } from "../../core/text.js";
import { Best, fuse } from "../../search/ranking.js";
import { piecesOf, wordsOf } from "../../search/terms.js";
import type { StoredExample } from "../../store/lesson-store.js";
import type { ByMeaning } from "../embeddings.js";
import type { Entry, MemoryIndex } from "../item-index.js";
import { topicOf } from "../similarity.js";
import { type ExampleTask, taskKey } from "./example.js";

export type ExampleIndex = MemoryIndex<StoredExample>;
export type ExampleEntry = Entry<StoredExample>;

const POOL = 40;
const MAX_MATCHED_CHARS = 3000;
/** An output this short is a label, whose words say what its task is about. */
const LABEL_WORDS = 7;
/** The cosine of two tasks' pieces below which they are not alike. */
const MIN_LIKENESS = 0.08;
/** The same for tasks that share no word of substance, such as two sums. */
const OFF_TOPIC_LIKENESS = 0.5;
const MEANING_FLOOR = 0.2;

function textOf({ task, documents = [] }: ExampleTask): string {
  return clip([task, ...documents.flatMap(({ text }) => text ?? [])].join("\n"), MAX_MATCHED_CHARS);
}

function withLabel(example: StoredExample): string {
  const words = wordsOf(example.output.slice(0, MAX_MATCHED_CHARS));
  return words.length > LABEL_WORDS ? textOf(example) : `${textOf(example)}\n${words.join(" ")}`;
}

const FIELDS = {
  pieces: (example: StoredExample) => piecesOf(withLabel(example)),
  topic: (example: StoredExample) => topicOf(withLabel(example)),
  key: (example: StoredExample) => [taskKey(example)],
};

/** The stored examples of this very task, of any status. */
export function examplesOf(index: ExampleIndex, task: ExampleTask): ExampleEntry[] {
  const found: ExampleEntry[] = [];
  index.search(FIELDS.key, [taskKey(task)], (entry) => entry.row > 0 && found.push(entry));
  return found;
}

/** A review outranks a memory file: its line is passed over if the store has corrected or rejected it. */
function isOverruled(index: ExampleIndex, { row, item }: ExampleEntry): boolean {
  const overrules = ({ item: stored }: ExampleEntry): boolean =>
    stored.status === "retired" ? stored.output === item.output : stored.source === "human";
  return row < 0 && examplesOf(index, item).some(overrules);
}

/** The active examples that are like a task, pinned and then nearest first, and one for each task. */
export async function nearestExamples(
  index: ExampleIndex,
  task: ExampleTask,
  count: number,
  byMeaning: ByMeaning<StoredExample>,
): Promise<ExampleEntry[]> {
  const text = textOf(task);
  const [pieces, topic] = [piecesOf(text), topicOf(text)];
  const isActive = ({ item }: ExampleEntry): boolean => item.status === "active";
  // Small words and parts of words rank examples well, but alone they seldom make two alike.
  const onTopic = new Set<ExampleEntry>();
  index.search(FIELDS.topic, topic, (entry) => onTopic.add(entry));
  const pool = Math.max(POOL, 2 * count);
  const best = new Best<ExampleEntry>(pool);
  index.search(FIELDS.pieces, pieces, (entry, { shared, size, weight }) => {
    const likeness = shared / Math.sqrt(size * pieces.length);
    const isLike = onTopic.has(entry) ? likeness >= MIN_LIKENESS : likeness >= OFF_TOPIC_LIKENESS;
    if (isLike && isActive(entry)) best.offer(entry, weight);
  });
  const query = { text, kind: "example", textOf: withLabel, floor: MEANING_FLOOR, count: pool };
  const alike = await byMeaning(() => [...index.given, ...index.all].filter(isActive), query);

  const pinned = best.items.filter(({ item }) => item.pinned);
  const byTask = new Map<string, ExampleEntry>();
  for (const entry of [...pinned, ...fuse([alike, best.items]).keys()]) {
    const key = taskKey(entry.item);
    if (isOverruled(index, entry)) continue;
    // Of a file's line and a run's pass for one task, the file's was reviewed.
    if (!byTask.has(key) || entry.row < 0) byTask.set(key, entry);
  }
  return [...byTask.values()];
}
