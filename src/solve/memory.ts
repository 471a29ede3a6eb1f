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
  if (isMemory(lessons)) return lessons;
  if (lessons === false || (!lessons && !store)) return undefined;
  if (!store) {
    throw usageError(
      "Lessons need somewhere to be kept. Pass a `store`, or `lessons: lessonMemory(store)`.",
    );
  }
  return lessonMemory(store, lessons === true ? {} : (lessons as LessonOptions));
}

/** A job's own defaults for the built-in memory. The user's settings, or their memory, outrank them. */
export function withLessonDefaults(
  { lessons, store }: RunOptions,
  defaults: LessonOptions,
): RunOptions["lessons"] {
  if (lessons === false || (!lessons && !store) || isMemory(lessons)) return lessons;
  const given = Object.entries(lessons ?? {}).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}

function isMemory<Task>(lessons: RunOptions<Task>["lessons"]): lessons is Memory<Task> {
  return typeof lessons === "object" && typeof lessons.recall === "function";
}
