import { lessonBook } from "../../memory/lessons/book.js";
import { toSkill } from "../../memory/lessons/skill.js";
import type { StoredLesson } from "../../store/lesson-store.js";
import { readArgument } from "../inputs.js";
import { type MemoryActions, memoryActions, ownerIn, report } from "../memory-actions.js";
import { withStore } from "../stores.js";

export const actions: MemoryActions = {
  ...memoryActions<StoredLesson>({
    noun: "lesson",
    open: lessonBook,
    none: 'No lessons yet. A run that fails and then passes leaves one, or: reflexion lessons add "TEXT"',
    toSkill,
    summary: ({ text }) => text,
    details: ({ text, pattern, task }) => ({
      text,
      rows: [
        ["Answers", pattern],
        ["Learned on", task],
      ],
    }),
  }),

  async add({ args: [argument = ""], flags }) {
    const text = await readArgument(argument, "lesson");
    const startedAt = Date.now();
    const lesson = await withStore(
      flags,
      (store) => lessonBook(store, ownerIn(flags)).add(text, { pattern: flags.pattern }),
      true,
    );
    const words =
      lesson.createdAt < startedAt
        ? `Merged with lesson ${lesson.id}, which says the same.`
        : `Added lesson ${lesson.id}.`;
    return report(flags, lesson, words);
  },
};
