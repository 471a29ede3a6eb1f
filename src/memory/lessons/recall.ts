import { clip } from "../../core/text.js";
import { Best, diversify, fuse } from "../../search/ranking.js";
import { overlap } from "../../search/terms.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import type { ByMeaning } from "../embeddings.js";
import { topicOf } from "../similarity.js";
import { usefulness } from "./lesson.js";
import { LESSON_FIELDS, type LessonEntry, type LessonIndex } from "./lesson-index.js";

const POOL = 30;
const MAX_QUERY_CHARS = 20_000;
/** Caps a query's length in the cosine, or no short lesson could reach a floor for a long task. */
const MAX_COUNTED_TERMS = 30;
const MIN_SUBJECTS = 2;
const DIVERSITY = 0.3;

/**
 * For each kind of query, the fields that it is matched with. A field's floor is the cosine of the
 * two sets of terms, and the least number that they must share.
 */
const FLOORS: Record<
  "task" | "feedback",
  [keyof typeof LESSON_FIELDS, cosine: number, shared: number][]
> = {
  task: [
    ["text", 0.18, 1],
    ["task", 0.3, 1],
  ],
  feedback: [
    ["pattern", 0.3, 1],
    ["text", 0.3, 2],
  ],
};
const MEANING = {
  task: { floor: 0.3, textOf: ({ text, task }: StoredLesson) => `${text}\n${task}`.trim() },
  feedback: { floor: 0.5, textOf: ({ text, pattern }: StoredLesson) => pattern || text },
};

const isActive = ({ item: lesson }: LessonEntry): boolean => lesson.status === "active";

/**
 * Detects a match that is due only to a shared task template: the advice names things from the task
 * that taught it, and the new task has none of them.
 */
function isAboutSomethingElse({ item: lesson }: LessonEntry, terms: readonly string[]): boolean {
  const taught = topicOf(lesson.task);
  const subjects = topicOf(lesson.text).filter((term) => taught.includes(term));
  return subjects.length >= MIN_SUBJECTS && !subjects.some((term) => terms.includes(term));
}

export function mostRecent(index: LessonIndex, count: number): LessonEntry[] {
  const best = new Best<LessonEntry>(count);
  for (const entry of [...index.given, ...index.all].reverse())
    if (isActive(entry)) best.offer(entry, entry.item.createdAt);
  return best.items;
}

/** Active lessons above a floor of relevance, best first, and unlike one another where possible. */
export async function mostRelevant(
  index: LessonIndex,
  kind: keyof typeof FLOORS,
  query: string,
  count: number,
  byMeaning: ByMeaning<StoredLesson>,
): Promise<LessonEntry[]> {
  const text = clip(query, MAX_QUERY_CHARS);
  const terms = topicOf(text);
  // Feedback such as "it did not pass" is about nothing, and would match every other such failure.
  if (terms.length === 0 && kind === "feedback") return [];
  const pool = Math.max(POOL, count);
  const counted = Math.min(terms.length, MAX_COUNTED_TERMS);
  const weights = new Map<LessonEntry, number>();
  for (const [field, cosine, least] of FLOORS[kind]) {
    const best = new Best<LessonEntry>(pool);
    index.search(LESSON_FIELDS[field], terms, (entry, { shared, size, weight }) => {
      if (shared >= least && shared >= cosine * Math.sqrt(counted * size) && isActive(entry))
        best.offer(entry, weight);
    });
    for (const { item, score } of best.entries) {
      if (field !== "task" || !isAboutSomethingElse(item, terms))
        weights.set(item, (weights.get(item) ?? 0) + score);
    }
  }
  const rankings = [[...weights].sort(([, a], [, b]) => b - a).map(([entry]) => entry)];
  const meaning = { text, kind, ...MEANING[kind], count: pool };
  rankings.push(await byMeaning(() => [...index.given, ...index.all].filter(isActive), meaning));

  const scores = new Map<LessonEntry, number>();
  const topics = new Map<LessonEntry, string[]>();
  for (const [entry, score] of fuse(rankings)) {
    scores.set(entry, score * (0.9 + 0.2 * usefulness(entry.item)));
    topics.set(entry, topicOf(entry.item.text));
  }
  const likeness = (a: LessonEntry, b: LessonEntry): number =>
    overlap(topics.get(a) ?? [], topics.get(b) ?? []);
  return diversify(scores, count, likeness, DIVERSITY);
}
