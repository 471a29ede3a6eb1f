import type { Lesson } from "../core/lessons.js";

/** For the agent's model. Empty if there are none. */
export function describeLessons(lessons: readonly Lesson[]): string {
  if (lessons.length === 0) return "";
  const heading = "Lessons from earlier work in this project. Use those that bear on the task:";
  return [heading, ...lessons.map(({ text }) => `- ${text}`)].join("\n");
}
