// A short answer to a question from some pages, which differs from those that were wrong.
import type { ActorInput, Context } from "../core/roles.js";
import { ask, defectOf } from "../prompts/ask.js";
import { advice } from "../prompts/experience.js";
import { examplesSection, type Prompt, shownTurns } from "../prompts/prompt.js";
import { choose } from "../roles/choose.js";
import { paddedWords, STOP_WORDS, termsOf, wordsOf } from "../search/terms.js";

const MAX_CANDIDATES = 8;
/** A longer answer is a sentence. */
const MAX_WORDS = 7;
const ASKS_WHETHER = /^\s*(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b/i;
const ASKS_WHICH = /\b(?:which|what|who|or)\b/i;
const ASKS_NUMBER = /\b(?:when|year|date|how (?:many|much|long|old)|population)\b/i;
const NAME = /\p{Lu}[\p{L}\d'’.-]*(?:(?: (?:of|the|and|de|von|van|&))*,? \p{Lu}[\p{L}\d'’.-]*)*/gu;
const NUMBER = /(?:\d{1,2} )?\p{Lu}\p{Ll}+ (?:\d{1,2}, )?\d{4}|\d[\d,.]*\d|\d/gu;

const FORM =
  "Answer the question from the pages. Give only what it asks for, in the pages' words: a name, a date, a number or a short phrase, and never a sentence.";

const sectionsOf = (question: string, pages: readonly string[]): Prompt => [
  ...pages.map((text) => ({ label: "Page", text })),
  { label: "Question", text: question },
];

const SAMPLE = [
  "Ida Voss: Ida Voss (born 3 May 1950) is a Danish potter who founded Orva.",
  "Orva: Orva is a pottery in Ribe, Denmark. Per Lund (born 1961) runs it.",
];
const EXAMPLES = shownTurns([
  [sectionsOf("The firm that Ida Voss founded is based where?", SAMPLE), "Ribe, Denmark"],
  [sectionsOf("Who is younger, Ida Voss or Per Lund?", []), "Per Lund"],
  [sectionsOf("The founder of Orva has what profession?", []), "potter"],
]);

export function briefOf(input: ActorInput<string, unknown>, pages: readonly string[]): Prompt {
  return [...examplesSection(input.examples), ...advice(input), ...sectionsOf(input.task, pages)];
}

/** Undefined unless the question allows only these. */
export function closedAnswers(question: string): string[] | undefined {
  return ASKS_WHETHER.test(question) && !ASKS_WHICH.test(question) ? ["yes", "no"] : undefined;
}

/** The pages' names, or their numbers and dates: first those that stand among the question's words. */
function candidatesIn(question: string, pages: readonly string[]): string[] {
  const asked = new Set(termsOf(question));
  const isEither = /\bor\b|^which of\b/i.test(question);
  const sentences = pages.toReversed().flatMap((page) => page.split(/(?<=[\p{Ll}\d)][.!?])\s+/u));
  const scored = sentences.flatMap((sentence) => {
    const shared = termsOf(sentence).filter((term) => asked.has(term)).length;
    const found = sentence.match(ASKS_NUMBER.test(question) && !isEither ? NUMBER : NAME) ?? [];
    return found.flatMap((match) => {
      const [first = "", ...rest] = match.replace(/[.,]$|['’]s$/, "").split(" ");
      const answer = (STOP_WORDS.has(first.toLowerCase()) ? rest : [first, ...rest]).join(" ");
      const terms = termsOf(answer);
      // The question has its answer in it only if it gives a choice.
      return terms.length > 0 && terms.every((term) => asked.has(term)) === isEither
        ? { answer, shared }
        : [];
    });
  });
  return [...new Set(scored.sort((a, b) => b.shared - a.shared).map(({ answer }) => answer))];
}

/** The stretches of an answer between its marks, its small words and the question's words. */
function partsOf(answer: string, asked: readonly string[]): string[] {
  const marked = answer.replace(/[\p{L}\d'’-]+/gu, (word) =>
    termsOf(word).every((term) => asked.includes(term)) ? "," : word,
  );
  return marked
    .split(/[,;()]/)
    .map((part) => part.trim())
    .filter((part) => termsOf(part).length > 0);
}

export async function shortAnswer(
  input: ActorInput<string, unknown>,
  pages: readonly string[],
  wrong: readonly string[],
  context: Context,
): Promise<string> {
  const { task: question, instructions } = input;
  const constant = [EXAMPLES];
  const system = [instructions, FORM].filter(Boolean).join("\n\n");
  const prompt = [...constant, ...briefOf(input, pages)];
  const isNew = (answer: string): boolean =>
    !wrong.some((each) => paddedWords(each) === paddedWords(answer));
  const among = async (options: string[]): Promise<string> =>
    (await choose(context, "answer-among", { instructions: system, prompt, options })).option;

  const closed = closedAnswers(question)?.filter(isNew) ?? [];
  if (closed.length > 0) return among(closed);
  // It is not told what was wrong, which a small model would copy. Code refuses the repeats.
  const written = await ask<string>(context, {
    name: "answer",
    system,
    constant,
    prompt,
    read(reply) {
      const defect = defectOf({ ...reply, finish: "stop" });
      return defect
        ? { unreadable: defect }
        : { value: reply.text.trim().replace(/^[*"]+|[*".]+$/g, "") };
    },
  });
  const [asked, terms] = [termsOf(question), termsOf(written)];
  const isSentence =
    wordsOf(written).length > MAX_WORDS || terms.filter((term) => asked.includes(term)).length > 2;
  // An answer that the model holds to, whatever it reads, may be right and say too much.
  const isHeldTo = wrong
    .map(termsOf)
    .some((own) => own.length > 1 && own.every((term) => terms.includes(term)));
  const others = [
    isSentence ? candidatesIn(question, [written]) : [],
    isHeldTo ? partsOf(written, asked) : [],
    isNew(written) ? [] : candidatesIn(question, pages),
  ]
    .map((answers) => answers.filter(isNew))
    .find((answers) => answers.length > 0);
  return others ? among(others.slice(0, MAX_CANDIDATES)) : written;
}
