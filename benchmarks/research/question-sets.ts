// What questions.ts asks. No paragraph or question is in both the development and the test split.
import { agreesWith } from "../../src/bench/datasets/finance.js";
import { paddedWords, termsOf } from "../../src/search/terms.js";
import { dataPath, rowsOf } from "../data.js";
import { folderOf, hotpot, xquadParagraphs } from "./corpora.js";
import { FILINGS } from "./filings.js";

export type Split = "development" | "test";

export interface Question {
  question: string;
  /** Unset if the documents do not hold the answer. */
  gold?: string;
  /** The files that hold its evidence, where that is labelled. */
  files?: string[];
}

export interface QuestionSet {
  docs: string;
  persona?: "finance";
  questions: Question[];
  isRight(answer: string, gold: string): boolean;
}

const withoutArticles = (text: string): string =>
  paddedWords(text).replace(/ (a|an|the)(?= )/g, "");

/** The answer has the gold one word for word, or starts with its yes or no. */
export function repeats(answer: string, gold: string): boolean {
  const [given, wanted] = [withoutArticles(answer), withoutArticles(gold)];
  return /^(yes|no)$/.test(gold) ? given.startsWith(wanted) : given.includes(wanted);
}

/** Or else it has two thirds of the gold one's words, with any endings. */
function holds(answer: string, gold: string): boolean {
  const [given, wanted] = [termsOf(answer), /^(yes|no)$/.test(gold) ? [] : termsOf(gold)];
  const shared = wanted.filter((term) => given.includes(term)).length;
  return repeats(answer, gold) || (shared > 0 && shared >= (2 / 3) * wanted.length);
}

const evenly = <Item>(items: Item[], count: number): Item[] =>
  Array.from({ length: count }, (_, at) => items[Math.floor((at * items.length) / count)] as Item);

/** One paragraph in twelve is left out of the documents, and the others of its article stay. */
function xquad(split: Split, isAnswerable: boolean): QuestionSet {
  const paragraphs = xquadParagraphs("en").map((paragraph, n) => ({ ...paragraph, n }));
  const isKept = ({ n }: { n: number }): boolean => n % 24 !== 3 && n % 24 !== 7;
  const docs = folderOf(
    "xquad/kept",
    paragraphs.filter(isKept).map(({ n, context }) => [`${n}.txt`, context]),
  );
  const questions = paragraphs
    .filter((each) => (each.n % 3 === 0) === (split === "development"))
    .filter((each) => isKept(each) === isAnswerable)
    .flatMap(({ qas, n }) =>
      qas.map(({ question, answers }) => ({
        question: question.trim(),
        ...(isAnswerable && { gold: answers[0]?.text, files: [`${docs}/${n}.txt`] }),
      })),
    );
  return { docs, questions: evenly(questions, isAnswerable ? 40 : 10), isRight: holds };
}

export const SETS: Record<string, (split: Split) => Promise<QuestionSet>> = {
  xquad: async (split) => xquad(split, true),
  unanswerable: async (split) => xquad(split, false),
  async hotpot(split) {
    const { rows, folder, filesOf } = await hotpot();
    const questions = (split === "test" ? rows.slice(70) : rows.slice(0, 40)).map((row) => ({
      question: row.question,
      gold: row.answer,
      files: filesOf(row),
    }));
    return { docs: folder, questions, isRight: holds };
  },
  filings: async (split) => ({
    docs: dataPath("finance/tutorial"),
    persona: "finance",
    questions: FILINGS[split].map(([question, gold]) => ({ question, gold })),
    isRight: (answer, gold) => gold.split("; ").every((part) => agreesWith(answer, part)),
  }),
  /** It has no development split. */
  async financebench() {
    const rows = await rowsOf<{ question: string; answer: string }>(
      "finance/financebench/data/financebench_open_source.jsonl",
    );
    return {
      docs: dataPath("finance/financebench/pdfs"),
      persona: "finance",
      questions: rows.map(({ question, answer }) => ({ question, gold: answer })),
      isRight: agreesWith,
    };
  },
};
