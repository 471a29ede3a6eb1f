// Asks a model to answer a question from some lines of the passages.
import { isRecord } from "../../core/codec.js";
import type { Reply } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import type { Prompt, Section } from "../../prompts/prompt.js";
import { choose } from "../../roles/choose.js";
import { withoutReferences, withPlainCitations } from "./claims.js";

const LONGEST_SENTENCE = 1000;
const PLACEHOLDER = /^(string|\.{3}|…|<[^<>]*>|)$/i;
const NOT_STATED = /^\W*not stated\b/i;
const VERDICT = /^\W*(yes|no)[,.]\s/i;
const YES_OR_NO =
  /(?<=^|[.?:,]\s)(?:is|are|was|were|does|do|did|has|have|had|can|will)\s[^.?]{1,400}\?/i;

export interface Writer {
  persona: string;
  words: number;
  hasJudge: boolean;
  /** It is asked for one sentence, and trusted with little. */
  isTerse: boolean;
}

export interface Request {
  /** Names the calls in the journal. */
  name: string;
  question: string;
  /** The question with all that comes with it, where it is the user's own. */
  brief?: Prompt;
  /** What follows from the lines, in words. */
  notes?: readonly string[];
}

/** The part of a question that asks for a yes or a no. "Who is older, Ann or Bo?" has none. */
export function yesOrNoIn(question: string): string | undefined {
  const [asked] = YES_OR_NO.exec(question.trim()) ?? [];
  return asked && !/^\W*(wh|how)/i.test(question) && !/, .* or /.test(asked) ? asked : undefined;
}

/** The yes-or-no question, if it is to be put after the facts: asked first, a small model mostly says no. */
export const askedAfter = ({ isTerse, hasJudge }: Writer, question: string): string | undefined =>
  isTerse && hasJudge ? yesOrNoIn(question) : undefined;

/** Some models put their answer into JSON unasked. */
export function readAnswer(reply: Reply): Reading<string> {
  const defect = defectOf(reply);
  if (defect) return { unreadable: defect };
  const wrapped = findJson(reply.text).map(unwrapToolCall).filter(isRecord);
  const isJson = /^\s*\{/.test(reply.text) && wrapped.length > 0;
  if (!isJson && !wrapped.some((fields) => "answer" in fields)) return { value: reply.text };
  const answer = wrapped
    .map((fields) => fields.answer)
    .findLast((each) => typeof each === "string" && !PLACEHOLDER.test(each.trim()));
  return typeof answer === "string" ? { value: answer } : { unreadable: "it held no answer" };
}

function formFor(writer: Writer, question: string): string {
  const { isTerse, hasJudge, words } = writer;
  if (askedAfter(writer, question))
    return "Do not say yes or no yet. State the facts that bear on it, in one short sentence.";
  return [
    isTerse
      ? "Answer in one short sentence, with words copied from the passages."
      : `Answer fully, from the passages alone, in at most ${words} words of Markdown. End each sentence with the number of its passage in square brackets. Copy the digits of each figure exactly, with its unit, and state the operands of any that you work out.`,
    yesOrNoIn(question) && "Begin with Yes or No.",
    // A small model that is offered this way out often takes it beside the answer.
    !(isTerse && hasJudge) && 'If they do not give the answer, reply "Not stated".',
  ]
    .filter(Boolean)
    .join(" ");
}

/** Undefined if the model says that the evidence does not hold the answer. */
export async function replyTo(
  { name, question, brief, notes = [] }: Request,
  evidence: readonly Section[],
  writer: Writer,
  context: Context,
): Promise<string | undefined> {
  const reply = await ask(context, {
    name,
    system: writer.persona,
    ...(writer.isTerse && { temperature: 0 }),
    prompt: [
      ...evidence,
      ...(brief ?? [{ label: "Task", text: question }]),
      formFor(writer, question),
    ],
    // One sentence that never ends is no answer, and would be written again if it were asked for again.
    read: (given) =>
      writer.isTerse && given.finish === "length" && given.text.length > LONGEST_SENTENCE
        ? { value: "" }
        : readAnswer(given),
  });
  if (!reply || NOT_STATED.test(reply)) return undefined;
  const text = withPlainCitations(withoutReferences(reply));
  const yesOrNo = askedAfter(writer, question);
  if (!yesOrNo || VERDICT.test(text)) return text;
  const { option } = await choose(context, `${name}-verdict`, {
    prompt: [
      { label: "Facts", text: [reply, ...notes].join("\n") },
      { label: "Question", text: yesOrNo },
      "By these facts, is the answer Yes or No?",
    ],
    options: ["Yes", "No"],
    isListed: true,
    temperature: 0,
  });
  return `${option}. ${text}`;
}
