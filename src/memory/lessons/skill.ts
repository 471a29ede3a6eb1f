import type { LessonReport } from "./book.js";

const HEAD = `---
name: project-lessons
description: Lessons from earlier work in this project. Read them before changing its code, and when a check fails.
---

# Lessons from earlier work

Use those that bear on the task.
`;

/** The lessons that a check or a person confirmed, and that were not measured to harm, as a `SKILL.md`. */
export function toSkill(lessons: readonly LessonReport[]): string {
  const proven = lessons.filter(
    ({ status, effect }) => status === "active" && effect.finding !== "harms",
  );
  const texts = new Set(proven.map(({ text }) => text));
  return `${HEAD}\n${[...texts].map((text) => `- ${text}\n`).join("")}`;
}
