import type { StoredLesson } from "../../store/lesson-store.js";
import type { Entry, Field, MemoryIndex } from "../item-index.js";
import {
  type DuplicateRule,
  type Fingerprint,
  fingerprintOf,
  saysTheSame,
  topicOf,
} from "../similarity.js";

export type LessonIndex = MemoryIndex<StoredLesson>;
export type LessonEntry = Entry<StoredLesson>;

export const LESSON_FIELDS = {
  text: ({ text }) => topicOf(text),
  task: ({ task }) => topicOf(task),
  pattern: ({ pattern }) => topicOf(pattern),
  fingerprint: ({ text }) => fingerprintOf(text).terms,
} satisfies Record<string, Field<StoredLesson>>;

/** The oldest lesson, of any status, that says the same. */
export function findDuplicate(
  index: LessonIndex,
  fingerprint: Fingerprint,
  rule: DuplicateRule,
): LessonEntry | undefined {
  let duplicate: LessonEntry | undefined;
  index.search(LESSON_FIELDS.fingerprint, fingerprint.terms, (entry, { shared, size }) => {
    const close = shared / (size + fingerprint.terms.length - shared) >= rule.overlap;
    if (close && saysTheSame(fingerprint, fingerprintOf(entry.item.text), rule)) duplicate = entry;
  });
  return duplicate;
}
