import type { Lesson } from "../../core/lessons.js";
import { clip } from "../../core/text.js";
import { termsOf, wordsOf } from "../../search/terms.js";
import { DUPLICATE, type Fingerprint, fingerprintOf, saysTheSame, topicOf } from "../similarity.js";
import { tidy } from "./lesson.js";

const MAX_LEARNED_CHARS = 500;
/** A weak model that goes on past its point starts to invent rules. */
const MAX_SENTENCES = 3;
/** Advice of this size need share nothing with its run. */
const FREE = { subjects: 2, words: 3 };
const MAX_COMPARED_CHARS = 20_000;
const ATTEMPT =
  "attempts?|answers?|quer(?:y|ies)|outputs?|responses?|solutions?|code|version|fault|mistake|error|issue|problem|fix";
/** A sentence that tells of attempts, which a later reader never sees. */
const RETELLS = new RegExp(
  [
    String.raw`^\W*(the|your) \w+ (returned|gave|printed)\b`,
    String.raw`^\W*(in )?(the|this|your|my) (\w+ )?(${ATTEMPT}) (that \w+ )?(\w+ly )?(was|were|had|did|\w+[^e]ed)\b`,
    String.raw`\b(first|second|last|previous|failed|passing|successful) attempt\b`,
    String.raw`\b(whereas|while|which|unlike) the (wrong|incorrect) (answers?|ones?)\b`,
    String.raw`^\W*I (was|had|did|forgot|\w+[^e]ed)\b`,
  ].join("|"),
  "i",
);
/** All that a model says before it announces its lesson. */
const LEAD_IN = /^.*\bthe (\w+ )?lesson( \w+)? is:\s*/is;
/** A sentence for whoever wrote the task, which no later attempt can follow. */
const TO_THE_AUTHOR = /^\W*(revise|rewrite|reword|clarify) the (task|prompt)\b/i;
const isNoAdvice = (sentence: string): boolean =>
  RETELLS.test(sentence) || TO_THE_AUTHOR.test(sentence);
/** Advice made of these words alone would fit any task. */
const VAGUE = new Set(
  termsOf(`careful carefully double verify review read understand think consider attention pay detail
  accurate accurately accuracy correctly properly proper appropriate question problem requirement
  instruction follow avoid mistake try better best good step thorough thoroughly work solution
  submit submitting respond important lesson rule general provide given meet future understood noted
  acknowledged okay thank sorry apologize apologise confusion feedback keep mind`),
);

const subjectsOf = (advice: string): string[] =>
  topicOf(advice).filter((term) => /\p{L}/u.test(term) && !VAGUE.has(term));

/** Whether advice names something: a bare number or "check your work carefully" does not. */
export const saysSomething = (advice: string): boolean => subjectsOf(advice).length > 0;

/** A word or two that the run never had, such as "Entendido.", is a model's manners and no advice. */
export function bearsOn(advice: string, run: readonly string[]): boolean {
  const subjects = subjectsOf(advice);
  if (subjects.length >= FREE.subjects && wordsOf(advice).length >= FREE.words) return true;
  const had = new Set(run.flatMap((text) => topicOf(clip(text, MAX_COMPARED_CHARS))));
  return subjects.some((term) => had.has(term));
}

const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?。])(?<!\b(?:e\.g|i\.e)\.)\s+/);

function repeats(sentence: string, known: readonly Fingerprint[]): boolean {
  return known.some((each) => saysTheSame(each, fingerprintOf(sentence), DUPLICATE.learned));
}

/** Takes off quotes around the whole, which may hold quoted names: `"Use "id"."`, but not `"a" or "b"`. */
function unquoted(text: string): string {
  return /^"([^"]*)"?$/.exec(text)?.[1] ?? /^"(?![^"]*"\s)(.*[.!?。])"$/.exec(text)?.[1] ?? text;
}

/** The first few distinct sentences, without code, a lead-in, a label, list marks or a retelling. */
export function toAdvice(text: string): string {
  // A code block, with the line that leads into it, is this task's answer over again.
  const [prose = ""] = text.replace(LEAD_IN, "").split(/(?:^|\n)(?:.*:\s*\n)?```/);
  const lines = prose
    .split("\n")
    .map((line) =>
      tidy(line)
        .replace(/^([-*•]|\d+[.)]) /, "")
        .replace(/^\**(lesson|rule|advice)s?\**:\**\s*/i, ""),
    )
    .filter(
      (line, index, all) =>
        !/^("{3,})?$/.test(line) && !(index === 0 && all.length > 1 && line.endsWith(":")),
    );
  const joined = lines
    .map((line, index) =>
      index < lines.length - 1 && !/[.!?。:;,]$/.test(line) ? `${line}.` : line,
    )
    .join(" ");
  const kept: string[] = [];
  for (const sentence of sentencesOf(unquoted(joined))) {
    if (kept.length === MAX_SENTENCES || [...kept, sentence].join(" ").length > MAX_LEARNED_CHARS)
      break;
    if (isNoAdvice(sentence)) continue;
    if (!repeats(sentence, kept.map(fingerprintOf))) kept.push(sentence);
  }
  return kept.join(" ") || (isNoAdvice(joined) ? "" : joined.slice(0, MAX_LEARNED_CHARS));
}

/** Takes out what a model copied from the lessons that it was shown. */
export function withoutRecalled(advice: string, recalled: readonly Lesson[]): string {
  const known = recalled.flatMap(({ text }) => [text, ...sentencesOf(text)]).map(fingerprintOf);
  const uncopied = recalled.reduce((rest, { text }) => rest.replaceAll(text, "\n"), advice);
  const isNew = (sentence: string): boolean =>
    wordsOf(sentence).length > 0 && !repeats(sentence, known);
  // A sentence that quoted a lesson loses its lead-in with it.
  const pieces = uncopied.split("\n").flatMap((piece, index, all) => {
    const sentences = sentencesOf(piece.trim());
    return index < all.length - 1
      ? sentences.filter((sentence) => /[.!?。]$/.test(sentence))
      : sentences;
  });
  return pieces.filter(isNew).join(" ");
}
