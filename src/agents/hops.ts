// ReAct for a question over pages with titles. Code searches; the model picks what to read, and answers.
import type { Actor } from "../core/roles.js";
import { attempt } from "../core/trial.js";
import { type Change, changeFor, type Diagnosis } from "../prompts/diagnosis.js";
import type { AgentStep } from "../prompts/trajectory.js";
import { choose } from "../roles/choose.js";
import { fuse } from "../search/ranking.js";
import { contentWords, stemOf, termsOf } from "../search/terms.js";
import { briefOf, closedAnswers, shortAnswer } from "./short-answers.js";

/** Most questions join two facts. A reflection may add more. */
const FIRST_HOPS = 2;
const SHOWN_TITLES = 3;

export interface Encyclopedia {
  /** Titles, the best match first. */
  search(query: string): string[];
  /** The titles that a text mentions. */
  namedIn(text: string): string[];
  read(title: string): string;
}

interface Plan {
  pages: string[];
  wrong: string[];
}

/** The question's words that none of the pages has. */
function missingFrom(book: Encyclopedia, question: string, pages: readonly string[]): string[] {
  const had = new Set(pages.flatMap((title) => termsOf(`${title} ${book.read(title)}`)));
  return contentWords(question).filter((word) => !had.has(stemOf(word)));
}

/**
 * The unread titles that the question or a page names, and those that only match: the question, what it
 * still lacks, or the pages that were read. The best come first.
 */
function leadsFrom(
  book: Encyclopedia,
  question: string,
  pages: readonly string[],
): { named: string[]; matches: string[] } {
  const missing = missingFrom(book, question, pages).join(" ");
  const texts = pages.map(book.read);
  const queries = [
    question,
    ...texts.map((text) => `${missing} ${text}`),
    ...(pages.length > 0 ? [missing] : []),
  ];
  const matches = [...fuse(queries.map((query) => book.search(query))).keys()].filter(
    (title) => !pages.includes(title),
  );
  const names = [question, ...texts].flatMap(book.namedIn);
  // A name of one word may be any word, unless its page matches well too.
  const named = matches.filter(
    (title, rank) =>
      names.includes(title) &&
      (termsOf(title.replace(/\(.*/, "")).length > 1 || rank <= SHOWN_TITLES),
  );
  return { named, matches };
}

function diagnose(
  book: Encyclopedia,
  question: string,
  { pages, wrong }: Plan,
  most: number,
): Diagnosis<Plan> {
  const missing = missingFrom(book, question, pages);
  const facts = [
    `Read: ${pages.join("; ")}.`,
    missing.length > 0
      ? `No page that was read has: ${missing.join(", ")}.`
      : "The pages have every word of the question.",
    `Wrong: ${wrong.map((answer) => `"${answer}"`).join(", ")}.`,
  ];
  const { named, matches } = leadsFrom(book, question, pages);
  const reads = (named.length > 0 ? named : matches)
    .slice(0, pages.length < most ? SHOWN_TITLES : 0)
    .map(
      (title): Change<Plan> => ({
        text: `Read "${title}" too.`,
        plan: { pages: [...pages, title], wrong },
      }),
    );
  const again = { text: "Give another answer from the same pages.", plan: { pages, wrong } };
  const isWhole =
    (missing.length === 0 && named.length === 0) || closedAnswers(question) !== undefined;
  return { facts, changes: isWhole || reads.length === 0 ? [again] : reads };
}

/** `maxPages` is the most that a trial has before it. */
export function hops(book: Encyclopedia, maxPages: number): Actor<string, string> {
  return async (input, context) => {
    const { task: question, instructions } = input;
    const plan = changeFor<Plan>(input)?.plan;
    const { wrong = [] } = plan ?? {};
    const pages = [...(plan?.pages ?? [])];
    const texts = (): string[] => pages.map((title) => `${title}: ${book.read(title)}`);
    while (!plan && pages.length < Math.min(FIRST_HOPS, maxPages)) {
      const { named, matches } = leadsFrom(book, question, pages);
      // A small model picks titles worse than a mention does, so it is asked only where there is none.
      const options = named.length > 0 ? named.slice(0, 1) : matches.slice(0, SHOWN_TITLES);
      if (options.length === 0) break;
      const prompt = [
        ...briefOf(input, texts()),
        "Which of these pages tells what is still needed?",
      ];
      pages.push(
        (await choose(context, `page-${pages.length + 1}`, { instructions, prompt, options }))
          .option,
      );
    }
    const answer = await shortAnswer(input, texts(), wrong, context);
    const trace = pages.map(
      (title): AgentStep => ({ action: `read ${title}`, observation: book.read(title) }),
    );
    const diagnosis = diagnose(book, question, { pages, wrong: [...wrong, answer] }, maxPages);
    return attempt(answer, { trace, state: { diagnosis } });
  };
}
