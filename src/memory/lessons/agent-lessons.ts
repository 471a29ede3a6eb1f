import { usageError } from "../../core/errors.js";
import type { Lesson } from "../../core/lessons.js";
import { ownerOf } from "../../core/scope.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../system/secrets.js";
import { readMemoryFile } from "../file.js";
import { type LessonOptions, lessonSettings } from "../options.js";
import { newLesson, patternExcerpt, requireAdvice, taskExcerpt } from "./lesson.js";
import { scopedLessons } from "./scoped-lessons.js";
import { looksInjected } from "./screening.js";

interface AgentLessons {
  recall(query: { task: string; feedback?: string }, signal: AbortSignal): Promise<Lesson[]>;
  /** With a `runId`, it is a candidate until that run's checks confirm it. */
  record(
    draft: { text: string; pattern?: string; task?: string; runId?: string },
    signal: AbortSignal,
  ): Promise<Pick<StoredLesson, "id" | "text" | "status">>;
}

/** Lessons for an agent outside any run. They are merged and evicted like those a run learns. */
export function agentLessons(store: Store, options: LessonOptions): AgentLessons {
  const settings = lessonSettings({ ...options, withhold: 0 });
  const { keep } = scopedLessons(store, settings);
  const outside = {
    notice: (message: string) => process.emitWarning(message),
    random: async () => Math.random(),
  };
  return {
    async recall({ task, feedback }, signal) {
      const { recall } = scopedLessons(store, settings, (await readMemoryFile(options))?.lessons);
      const recalled = await recall({ task, recalled: [] }, { ...outside, controls: { signal } });
      const again = feedback
        ? await recall({ task, feedback, recalled }, { ...outside, controls: { signal } })
        : [];
      return again.length > 0 ? again : recalled;
    },
    async record({ text, pattern = "", task = "", runId }, signal) {
      const lesson = newLesson({
        ...ownerOf(settings),
        text: requireAdvice(redact(text)),
        pattern: patternExcerpt(pattern),
        task: taskExcerpt(task),
        status: runId || looksInjected(text) ? "candidate" : "active",
        source: "run",
        runId,
      });
      const { duplicate, kept = duplicate } = await keep(lesson, {
        ...outside,
        controls: { signal },
      });
      if (kept) return { id: kept.id, text: kept.text, status: kept.status };
      throw usageError(
        `The scope ${settings.scope} is full. Remove lessons, or raise --lesson-cap.`,
      );
    },
  };
}
