import { isRecord } from "../../core/codec.js";
import type { ModelLike, Reply } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { findJson, unfence } from "../../prompts/json.js";
import type { Section } from "../../prompts/prompt.js";
import { termsOf } from "../../search/terms.js";
import { topicOf } from "../similarity.js";
import { saysSomething, toAdvice } from "./advice.js";
import type { Correction, FailureKind } from "./corrections.js";
import { givesAway } from "./screening.js";

/** The most corrections that are put side by side. */
export const SIDE_BY_SIDE = 3;
const MAX_CHARS = 3000;

const section = (label: string, text = ""): Section => ({
  label,
  text: clip(text, MAX_CHARS),
  elastic: true,
});

function read(reply: Reply, outputs: readonly string[]): Reading<string> {
  // Of a reply that was cut off, the sentences that were finished will do.
  const finished =
    reply.finish === "length" ? /^[^{][\s\S]*([.!?。](?=\s)|\n)/.exec(reply.text)?.[0] : undefined;
  const defect = finished ? undefined : defectOf(reply);
  if (defect) return { unreadable: defect };
  const text = unfence((finished ?? reply.text).trim());
  const [json] = text.startsWith("{") ? findJson(text) : [];
  const stated = isRecord(json) ? (json.lesson ?? json.advice ?? json.text ?? json.rule) : text;
  const advice = typeof stated === "string" ? toAdvice(stated) : "";
  if (!saysSomething(advice)) return { unreadable: "it held no rule that says what to do" };
  if (outputs.some((output) => givesAway(advice, output)))
    return { unreadable: "it gave this task's answer, not a general rule" };
  return { value: advice };
}

/** Whether the feedback has a word or a number that the right output added, and not that whole output. */
export function namesTheFix({ feedback = "", wrong, right }: Correction): boolean {
  const [before, said] = [new Set(termsOf(wrong)), new Set(topicOf(feedback))];
  return (
    termsOf(right).some((term) => said.has(term) && !before.has(term)) &&
    !givesAway(feedback, right)
  );
}

/** One call that turns what one run went through into advice for other tasks. */
export function wordLesson(
  correction: Correction,
  context: Context,
  model?: ModelLike,
): Promise<string> {
  const { task, wrong, right, feedback } = correction;
  // A small model retells attempts or turns vague, so show them only if feedback lacks the fix.
  const prompt = namesTheFix(correction)
    ? [
        section("Feedback on a failed attempt", feedback),
        "Copy out the sentences of this feedback that give advice, reworded only where they would not hold for other tasks. Reply with those sentences alone.",
      ]
    : [
        section("Attempt that failed", wrong),
        section("Feedback on it", feedback),
        section("Attempt that passed", right),
        "What should be done on other tasks to avoid this fault? State it as one general lesson, in a sentence or two that start with a verb, without this task's answer. Reply with the lesson alone.",
      ];
  return ask(context, {
    name: "lesson",
    model,
    prompt: [section("A task that is already done", task), ...prompt],
    read: (reply) => read(reply, [right]),
  });
}

/** One call that words a rule from several failures of one kind, beside their right answers. */
export function wordRule(
  { change, corrections }: FailureKind,
  context: Context,
  model?: ModelLike,
): Promise<string> {
  const shown = corrections.slice(0, SIDE_BY_SIDE);
  const part = (text: string): string => clip(text, MAX_CHARS / 4);
  const cases = shown.map(({ task, wrong, feedback, right }, at) =>
    section(
      `Case ${at + 1}`,
      `Task: ${part(task)}\nWrong answer: ${part(wrong)}\n${feedback ? `Feedback: ${part(feedback)}\n` : ""}Right answer: ${part(right)}`,
    ),
  );
  return ask(context, {
    name: "lesson",
    model,
    prompt: [
      ...cases,
      section("One difference", `The right answers ${change}.`),
      "What do the right answers have in common that the wrong ones lack? State it as one general lesson for new tasks: a single sentence that starts with a verb, and says exactly what to write and when. Reply with the lesson alone.",
    ],
    // Where the right answers are one label, the rule has to name it.
    read: (reply) =>
      read(
        reply,
        new Set(shown.map(({ right }) => right)).size > 1 ? shown.map(({ right }) => right) : [],
      ),
  });
}
