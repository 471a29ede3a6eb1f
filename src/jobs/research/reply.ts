// Has a model answer a question from some lines of the passages, and holds the answer to them.
import { isRecord } from "../../core/codec.js";
import type { Reply } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import { bullets, type Prompt } from "../../prompts/prompt.js";
import { choose } from "../../roles/choose.js";
import { termsOf } from "../../search/terms.js";
import { withFoundCitations } from "./add-citations.js";
import { citationsIn, withoutCitations, withoutReferences, withPlainCitations } from "./claims.js";
import { type Source, toSection } from "./evidence.js";
import { excerptsOf, linesBehind } from "./excerpt.js";
import { judgeAnswer } from "./judge.js";
import type { Line } from "./lines.js";
import { verify } from "./verify.js";

const NOT_STATED = /^\W*not stated\b/i;
const VERDICT = /^\W*(yes|no)[,.]\s+/i;
const YES_OR_NO =
  /(?<=^|[.?:,]\s)(?:is|are|was|were|does|do|did|has|have|had|can|will)\s[^.?]*\?/i;

/** The part of a question that asks for a yes or a no. "Who is older, Ann or Bo?" has none. */
export function yesOrNoIn(question: string): string | undefined {
  const [asked] = YES_OR_NO.exec(question.trim()) ?? [];
  return asked && !/^\W*(wh|how)/i.test(question) && !/, .* or /.test(asked) ? asked : undefined;
}

/** Some models put their answer into JSON unasked. */
export function readAnswer(reply: Reply): Reading<string> {
  const defect = defectOf(reply);
  if (defect) return { unreadable: defect };
  const wrapped = findJson(reply.text).map(unwrapToolCall).findLast(isRecord)?.answer;
  return { value: typeof wrapped === "string" && wrapped.trim() ? wrapped : reply.text };
}

/** Whether an answer has a year or a name from the model's own memory. */
function hasOwnNames(answer: string, given: string, question: string): boolean {
  const known = termsOf(`${given} ${question.replace(/\d/g, "")}`.replace(/\bFY/g, " "));
  const names = answer.match(/(?<=\p{Ll},? )\p{Lu}\p{Ll}+|\b(1\d|20)\d\d\b/gu) ?? [];
  return termsOf(names.join(" ")).some((term) => !known.includes(term));
}

export interface Writer {
  persona: string;
  words: number;
  hasJudge: boolean;
}

export interface Asking {
  /** Names the calls in the journal. */
  name: string;
  question: string;
  /** The question with all that comes with it, where it is the user's own. */
  brief?: Prompt;
  lines: readonly Line[];
  /** What code has worked out from the lines. */
  workings?: readonly string[];
  /** What follows from that, for the model alone. */
  notes?: readonly string[];
  sources: readonly Source[];
  /** Short, for a model that reads little at a time. */
  isTerse: boolean;
}

export interface Written {
  /** With its citations. */
  text: string;
  /** Those that it rests on. */
  lines: Line[];
  /** Code found a fault in it, the judge doubted that it answers the question, it passed the judge, or none looked. */
  standing: "faulty" | "doubted" | "upheld" | "unjudged";
  /** From 0 to 1, for keeping the best of several that fail. */
  merit: number;
}

export const isSound = (written?: Written): boolean =>
  written?.standing === "upheld" || written?.standing === "unjudged";

/** Undefined if the model says that the lines do not hold the answer, or what it says rests on none. */
export async function writeAnswer(
  { persona, words, hasJudge }: Writer,
  { name, question, brief, lines, workings = [], notes = [], sources, isTerse }: Asking,
  context: Context,
): Promise<Written | undefined> {
  const excerpts = excerptsOf(lines, sources);
  const worked = {
    label: "Worked out from the passages",
    text: bullets([...workings.map(withoutCitations), ...notes]) || undefined,
  };
  const shown = [...excerpts.map(toSection), worked];
  const isYesOrNo = yesOrNoIn(question) !== undefined;
  // A small model that gives its verdict before its grounds mostly says no.
  const decidesAfter = isYesOrNo && isTerse && hasJudge;
  const request = [
    !isTerse
      ? `Answer fully, from the passages alone, in at most ${words} words of Markdown. End each sentence with the number of its passage, as in [${excerpts[0]?.n}].`
      : decidesAfter
        ? "Do not say yes or no yet. State the facts that bear on it, in one short sentence."
        : "Answer in one short sentence, with words copied from the passages.",
    isYesOrNo && !decidesAfter && "Begin with Yes or No.",
    // One that is offered this way out often takes it beside the answer.
    !(isTerse && hasJudge) && 'If they do not give the answer, reply "Not stated".',
  ];
  let reply = await ask(context, {
    name,
    system: persona,
    ...(isTerse && { temperature: 0 }),
    prompt: [
      ...shown,
      ...(brief ?? [{ label: "Task", text: question }]),
      request.filter(Boolean).join(" "),
    ],
    read: readAnswer,
  });
  if (NOT_STATED.test(reply)) return undefined;
  if (decidesAfter && !VERDICT.test(reply)) {
    const { option } = await choose(context, `${name}-verdict`, {
      prompt: [
        { label: "Facts", text: [reply, ...notes].join("\n") },
        { label: "Question", text: yesOrNoIn(question) },
        "By these facts, is the answer Yes or No?",
      ],
      options: ["Yes", "No"],
      isListed: true,
      temperature: 0,
    });
    reply = `${option}. ${reply}`;
  }
  const text = withFoundCitations(withPlainCitations(withoutReferences(reply)), excerpts, sources);
  const { unsupported, claims } = verify([text, ...workings].join("\n\n"), sources, { question });
  const cited = lines.filter(({ n }) => citationsIn(text).includes(n));
  const behind = workings.length > 0 ? [...lines] : linesBehind(text, question, cited);
  if (unsupported.length > 0) return { text, lines: behind, standing: "faulty", merit: 0 };
  if (behind.length === 0 || claims.length === 0) return undefined;
  const evidence = [...excerptsOf(behind, sources).map(toSection), worked];
  const given = shown.map((each) => each.text).join(" ");
  if (hasJudge && isTerse && hasOwnNames(text, given, question))
    return { text, lines: behind, standing: "doubted", merit: 0 };
  if (decidesAfter && notes.length > 0) return { text, lines: behind, standing: "unjudged", merit: 1 };
  // Shown a "No", a small judge repeats it.
  const toJudge = decidesAfter ? undefined : text;
  const opinion = hasJudge
    ? await judgeAnswer((decidesAfter && yesOrNoIn(question)) || question, toJudge, evidence, context)
    : undefined;
  const standing = opinion ? (opinion.isRight ? "upheld" : "doubted") : "unjudged";
  return { text, lines: behind, standing, merit: opinion?.likelihood ?? 1 };
}
