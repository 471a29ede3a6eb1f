// ReAct for a question over pages with titles. Code searches; the model picks what to read, and answers.
import type { Actor, ActorInput, Context } from "../core/roles.js";
import { attempt } from "../core/trial.js";
import { ask, defectOf } from "../prompts/ask.js";
import { inputsText } from "../prompts/chat.js";
import { type Change, changeFor, type Diagnosis } from "../prompts/diagnosis.js";
import { advice } from "../prompts/experience.js";
import { examplesSection, type Prompt } from "../prompts/prompt.js";
import type { AgentStep } from "../prompts/trajectory.js";
import { choose } from "../roles/choose.js";
import { fuse } from "../search/ranking.js";
import { contentWords, paddedWords, stemOf, termsOf } from "../search/terms.js";
import { candidateAnswers, closedAnswers } from "./short-answers.js";

/** Most questions join two facts. A reflection may add more. */
const FIRST_HOPS = 2;
const SHOWN_TITLES = 4;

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

/** The unread titles, by how well they match the question, what it still lacks, and the pages that were read. */
export function leadsFrom(
  book: Encyclopedia,
  question: string,
  pages: readonly string[],
): string[] {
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
      (termsOf(title.replace(/\(.*/, "")).length > 1 || rank < SHOWN_TITLES),
  );
  return [...new Set([...named, ...matches])];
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
  const reads = leadsFrom(book, question, pages)
    .slice(0, pages.length < most ? SHOWN_TITLES - 1 : 0)
    .map(
      (title): Change<Plan> => ({
        text: `Read "${title}" too.`,
        plan: { pages: [...pages, title], wrong },
      }),
    );
  const again = { text: "Give another answer from the same pages.", plan: { pages, wrong } };
  // If the question names what it asks about, and each of those was read, no hop is missing.
  const isWhole = missing.length === 0 || closedAnswers(question) !== undefined;
  return { facts, changes: isWhole || reads.length === 0 ? [again] : reads };
}

function briefOf(
  book: Encyclopedia,
  input: ActorInput<unknown, unknown>,
  pages: readonly string[],
): Prompt {
  return [
    ...examplesSection(input.examples),
    ...advice(input),
    ...pages.map((title) => ({ label: "Page", text: `${title}: ${book.read(title)}` })),
    { label: "Question", text: inputsText(input) },
  ];
}

async function answerFrom(
  brief: Prompt,
  question: string,
  text: string,
  wrong: readonly string[],
  instructions: string | undefined,
  context: Context,
): Promise<string> {
  const isNew = (answer: string): boolean =>
    !wrong.some((each) => paddedWords(each) === paddedWords(answer));
  const among = async (options: string[]): Promise<string> =>
    (
      await choose(context, "answer-among", {
        instructions,
        prompt: [...brief, "Which option answers the question?"],
        options,
      })
    ).option;
  const closed = closedAnswers(question)?.filter(isNew) ?? [];
  if (closed.length > 0) return among(closed);
  const written = await ask<string>(context, {
    name: "answer",
    system: instructions,
    prompt: [
      ...brief,
      { label: "Answers that were wrong", text: wrong.join("\n") || undefined },
      "Reply with the answer alone, in the words of the pages: a name, a date, a number or a short phrase. No sentence.",
    ],
    read(reply) {
      const defect = defectOf(reply);
      return defect
        ? { unreadable: defect }
        : { value: reply.text.trim().replace(/^[*"]+|[*".]+$/g, "") };
    },
  });
  const others = isNew(written) ? [] : candidateAnswers(question, text, wrong).filter(isNew);
  return others.length > 0 ? among(others) : written;
}

/** `maxPages` is the most that a trial has before it. */
export function hops(book: Encyclopedia, maxPages: number): Actor<string, string> {
  return async (input, context) => {
    const { task: question, instructions } = input;
    const plan = changeFor<Plan>(input)?.plan;
    const { wrong = [] } = plan ?? {};
    const pages = [...(plan?.pages ?? [])];
    const trace: AgentStep[] = [];
    while (!plan && pages.length < Math.min(FIRST_HOPS, maxPages)) {
      const options = leadsFrom(book, question, pages).slice(0, SHOWN_TITLES);
      if (options.length === 0) break;
      const prompt = [
        ...briefOf(book, input, pages),
        `Which page should be read ${pages.length > 0 ? "next" : "first"}, to answer the question?`,
      ];
      const { option } = await choose(context, `page-${pages.length + 1}`, {
        instructions,
        prompt,
        options,
      });
      trace.push({ action: "search", observation: options.join("; ") });
      pages.push(option);
      trace.push({ action: `read ${option}`, observation: book.read(option) });
    }
    if (plan)
      trace.push(
        ...pages.map((title) => ({ action: `read ${title}`, observation: book.read(title) })),
      );
    const text = pages.map((title) => `${title}. ${book.read(title)}`).join("\n");
    const answer = await answerFrom(
      briefOf(book, input, pages),
      question,
      text,
      wrong,
      instructions,
      context,
    );
    const diagnosis = diagnose(book, question, { pages, wrong: [...wrong, answer] }, maxPages);
    return attempt(answer, { trace, state: { diagnosis } });
  };
}
