import { usageError } from "../core/errors.js";
import type { Memory } from "../core/roles.js";
import { lessonMemory } from "../lessons/memory.js";
import type { LessonOptions } from "../lessons/options.js";
import type { Store } from "../store/store.js";
import type { RunOptions } from "./options.js";

/** The user's own memory, or the built-in one over the store, or none. */
export function memoryOf<Task>(
  lessons: RunOptions<Task>["lessons"],
  store?: Store,
): Memory<Task> | undefined {
  if (typeof lessons === "object" && typeof lessons.recall === "function")
    return lessons as Memory<Task>;
  if (lessons === false || (!lessons && !store)) return undefined;
  if (!store) {
    throw usageError(
      "Lessons need somewhere to be kept. Pass a `store`, or `lessons: lessonMemory(store)`.",
    );
  }
  return lessonMemory(store, lessons === true ? {} : (lessons as LessonOptions));
}
