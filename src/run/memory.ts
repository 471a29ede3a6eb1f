import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { GuessingRun, Memory } from "../core/roles.js";
import type { Settings } from "../core/run-frame.js";
import { ownerKey, ownerOf } from "../core/scope.js";
import { type LessonOptions, lessonSettings } from "../memory/options.js";
import type { Store } from "../store/store.js";
import type { Tracker } from "../strategies/track-record.js";
import type { Host, Prepared } from "./job.js";
import type { RunOptions } from "./options.js";

/** What a run learns from and adds to: the user's own memory or the built-in one, and a track record. */
export async function learningOf<Task>(
  { lessons, trackRecord }: Pick<RunOptions<Task>, "lessons" | "trackRecord">,
  { lessonDefaults, trackedAs }: Pick<Prepared<unknown>, "lessonDefaults" | "trackedAs">,
  run: Settings,
  host: Host,
  store: Store | undefined,
  guessing: GuessingRun,
): Promise<{ memory?: Memory<Task>; tracker?: Tracker }> {
  let memory = isMemory(lessons) ? lessons : undefined;
  let track: unknown = trackRecord;
  if (!memory && (lessons ?? store)) {
    const given = Object.entries(lessons ?? {}).filter(([, value]) => value !== undefined);
    const options: LessonOptions = {
      ...lessonDefaults,
      ...Object.fromEntries(given),
      ...ownerOf(run),
    };
    if (!store && !options.file) {
      throw usageError(
        "Lessons need somewhere to be kept. Pass a `store`, or `lessons: lessonMemory(store)`.",
      );
    }
    const { learn } = lessonSettings(options);
    memory = await host.openMemory(store, options);
    track ??= learn && ownerKey(run);
  }
  if (memory?.guessing && (guessing.isGated || memory.sure !== undefined))
    memory = memory.guessing(guessing);
  const tracker =
    track && trackedAs
      ? store?.tracker(hash([track, run.models.actor?.id, trackedAs]), run.runId)
      : undefined;
  if (!run.isMeasurement) return { memory, tracker };
  return {
    memory: memory && {
      instruction: memory.instruction,
      recall: memory.recall.bind(memory),
      recallExamples: memory.recallExamples?.bind(memory),
      recallProcedures: memory.recallProcedures,
      recallPrecedents: memory.recallPrecedents,
      guess: memory.guess,
      sure: memory.sure,
    },
    tracker: tracker && { ...tracker, add: async () => {} },
  };
}

export function isMemory<Task>(
  lessons: Memory<Task> | LessonOptions | boolean | undefined,
): lessons is Memory<Task> {
  return typeof lessons === "object" && typeof lessons.recall === "function";
}
