import type { Asked } from "../../core/brief.js";
import { isRecord } from "../../core/codec.js";
import type { ModelLike, Reply } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import { clip } from "../../core/text.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { taskText } from "../../prompts/chat.js";
import { findJson, unfence } from "../../prompts/json.js";
import { instructionsSection, type Section } from "../../prompts/prompt.js";
import { termsOf } from "../../search/terms.js";
import { excerpt } from "../examples/excerpt.js";
import { topicOf } from "../similarity.js";
import { saysSomething, toAdvice } from "./advice.js";
import { givesAway } from "./screening.js";

/** A task with a wrong output and a right one. */
export interface Correction {
  asked: Asked<unknown>;
  wrong: string;
  right: string;
  /** What a critic said of the wrong one. */
  feedback?: string;
}

const MAX_CHARS = 3000;

const section = (label: string, text = ""): Section => ({
  label,
  text: clip(text, MAX_CHARS),
  elastic: true,
});

/** Its task and its documents. Of long ones, the parts that the two outputs speak of. */
function describeAsked({ asked, wrong, right }: Correction, length: number): string {
  const { task, documents = [] } = asked;
  const texts = [
    ...documents.flatMap(({ text, isShared }) => (isShared || !text ? [] : text)),
    taskText(task),
  ];
  return texts
    .map((text) => excerpt(text, `${wrong} ${right}`, length / Math.min(3, texts.length)))
    .join("\n\n");
}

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
function namesTheFix({ feedback = "", wrong, right }: Correction): boolean {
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
  const { asked, wrong, right, feedback } = correction;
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
    prompt: [
      instructionsSection(asked),
      section("A task that is already done", describeAsked(correction, MAX_CHARS)),
      ...prompt,
    ],
    read: (reply) => read(reply, [right]),
  });
}

const QUESTIONS = {
  lesson:
    "What do the right answers have in common that the wrong ones lack? State it as one general lesson for new tasks: a single sentence that starts with a verb, and says exactly what to write and when. Reply with the lesson alone.",
  instruction:
    "Write the instruction that was missing: up to three sentences that would lead the model to right answers on new tasks. Say exactly what to do, and quote none of these tasks. Reply with the instruction alone.",
};

/** One call that words a lesson or an instruction from several failures, beside their right answers. */
export function wordFromCases(
  kind: keyof typeof QUESTIONS,
  corrections: readonly Correction[],
  context: Context,
): Promise<string> {
  const part = (text: string): string => clip(text, MAX_CHARS / 4);
  const cases = corrections.map((correction, at) => {
    const { wrong, feedback, right } = correction;
    return section(
      `Case ${at + 1}`,
      `Task: ${describeAsked(correction, MAX_CHARS / 2)}\nWrong answer: ${part(wrong)}\n${feedback ? `Feedback: ${part(feedback)}\n` : ""}Right answer: ${part(right)}`,
    );
  });
  const rights = [...new Set(corrections.map(({ right }) => right))];
  return ask(context, {
    name: kind,
    prompt: [instructionsSection(corrections[0]?.asked ?? {}), ...cases, QUESTIONS[kind]],
    // Where the right answers are one label, the rule has to name it.
    read: (reply) => read(reply, rights.length > 1 ? rights : []),
  });
}
