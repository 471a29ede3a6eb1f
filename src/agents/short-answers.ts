// The short answers that a question or a text puts on offer, for a model to choose among.
import { STOP_WORDS, termsOf } from "../search/terms.js";

const MAX_CANDIDATES = 12;
const ASKS_WHETHER = /^\s*(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b/i;
const ASKS_WHICH = /\b(?:which|what|who|or)\b/i;
const ASKS_NUMBER = /\b(?:when|year|date|how (?:many|much|long|old)|population)\b/i;
const NAME = /\p{Lu}[\p{L}\d'’.-]*(?:(?: (?:of|the|and|de|von|van|&))*,? \p{Lu}[\p{L}\d'’.-]*)*/gu;
const NUMBER = /(?:\d{1,2} )?\p{Lu}\p{Ll}+ (?:\d{1,2}, )?\d{4}|\d[\d,.]*\d|\d/gu;

/** Undefined unless the question allows only these. */
export function closedAnswers(question: string): string[] | undefined {
  return ASKS_WHETHER.test(question) && !ASKS_WHICH.test(question) ? ["yes", "no"] : undefined;
}

/** The text's names, or its numbers and dates. Those that overlap a wrong answer, or stand among the question's words, come first. */
export function candidateAnswers(
  question: string,
  text: string,
  wrong: readonly string[],
): string[] {
  const asked = new Set(termsOf(question));
  const near = new Set(wrong.flatMap(termsOf));
  const isEither = /\bor\b/.test(question);
  const scored = text.split(/(?<=[\p{Ll}\d)][.!?])\s+/u).flatMap((sentence) => {
    const shared = termsOf(sentence).filter((term) => asked.has(term)).length;
    const found = sentence.match(ASKS_NUMBER.test(question) && !isEither ? NUMBER : NAME) ?? [];
    return found.flatMap((match) => {
      const answer = match
        .replace(/[.,]$/, "")
        .replace(/^\S+ /, (word) => (STOP_WORDS.has(word.trim().toLowerCase()) ? "" : word));
      const terms = termsOf(answer);
      const isAsked = terms.every((term) => asked.has(term));
      if (terms.length === 0 || isAsked !== isEither) return [];
      return { answer, score: shared + 3 * Number(terms.some((term) => near.has(term))) };
    });
  });
  const ranked = scored.sort((a, b) => b.score - a.score).map(({ answer }) => answer);
  return [...new Set(ranked)].slice(0, MAX_CANDIDATES);
}
