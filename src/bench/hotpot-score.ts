export interface AnswerScore {
  exactMatch: boolean;
  f1: number;
}

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
/** Word boundaries as Python has them, which know letters beyond ASCII. */
const ARTICLES = /(?<![\p{L}\p{N}])(a|an|the)(?![\p{L}\p{N}])/gu;
const VERDICTS = ["yes", "no", "noanswer"];

function wordsOf(answer: string): string[] {
  return answer
    .toLowerCase()
    .replace(ASCII_PUNCTUATION, "")
    .replace(ARTICLES, " ")
    .split(/\s+/)
    .filter(Boolean);
}

/** HotpotQA's official exact match and F1 of an answer (Yang et al. 2018). */
export function scoreAnswer(answer: string, gold: string): AnswerScore {
  const [given, wanted] = [wordsOf(answer), wordsOf(gold)];
  const texts = [given.join(" "), wanted.join(" ")];
  const exactMatch = texts[0] === texts[1];
  if (!exactMatch && texts.some((text) => VERDICTS.includes(text))) return { exactMatch, f1: 0 };
  const unmatched = [...wanted];
  for (const word of given)
    if (unmatched.includes(word)) unmatched.splice(unmatched.indexOf(word), 1);
  const shared = wanted.length - unmatched.length;
  return { exactMatch, f1: shared && (2 * shared) / (given.length + wanted.length) };
}
