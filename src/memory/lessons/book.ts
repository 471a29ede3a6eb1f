import { type Owner, ownerOf } from "../../core/scope.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { type MemoryBook, memoryBook } from "../book.js";
import type { Effect } from "../effect.js";
import { editMemory, MemoryIndex } from "../item-index.js";
import { lessonSettings } from "../options.js";
import { DUPLICATE, fingerprintOf } from "../similarity.js";
import { admit } from "./admit.js";
import { planImport } from "./importing.js";
import { newLesson, requireAdvice, tidy } from "./lesson.js";
import { findDuplicate } from "./lesson-index.js";

export interface LessonReport extends StoredLesson {
  effect: Effect;
}

/** A store's lessons, for people to read and to edit. */
export interface LessonBook extends MemoryBook<StoredLesson> {
  list(): Promise<LessonReport[]>;
  get(id: string): Promise<LessonReport>;
  update(
    id: string,
    change: Partial<Pick<StoredLesson, "status" | "pinned">>,
  ): Promise<StoredLesson>;
  remove(id: string): Promise<StoredLesson>;
  /** Adds an active lesson that is never evicted. It is merged with a duplicate, if there is one. */
  add(text: string, details?: { pattern?: string }): Promise<StoredLesson>;
}

/** Stores what a person wrote. */
export function addWritten(store: Store, lesson: StoredLesson): Promise<StoredLesson> {
  const index = MemoryIndex.of(store.lessons, lesson);
  return editMemory([index], () =>
    admit(index, lesson, findDuplicate(index, fingerprintOf(lesson.text), DUPLICATE.written)),
  );
}

/** With a scope, the book holds only that one, and imports into it. Without, it holds them all. */
export function lessonBook(store: Store, whose: Partial<Owner> = {}): LessonBook {
  const table = store.lessons;
  return {
    ...memoryBook({ noun: "lesson", table, planImport }, whose),
    add: async (text, { pattern = "" } = {}) =>
      addWritten(
        store,
        newLesson({
          ...ownerOf(lessonSettings(whose)),
          text: requireAdvice(text),
          pattern: tidy(pattern),
        }),
      ),
  };
}
