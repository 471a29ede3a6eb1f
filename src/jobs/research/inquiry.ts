// One round of looking for the facts that are still open.
import type { Context } from "../../core/roles.js";
import { companyFinder } from "../../documents/filters.js";
import type { Prompt } from "../../prompts/prompt.js";
import { withoutCitations } from "./claims.js";
import { type Gathered, gather, type Retriever, type Source, unsearched } from "./evidence.js";
import { fitLines, rankedLines } from "./excerpt.js";
import { findCell, wholeColumn } from "./find-cells.js";
import type { Line } from "./lines.js";
import type { Part, Plan, Sum } from "./plan.js";
import type { Writer } from "./reply.js";
import { isSound, type Written, writeAnswer } from "./written.js";

/** A part of the question, with what the rounds so far have made of it. */
export interface Sought extends Part {
  /** The one cell that gives it, or the column that it asks for. */
  cells?: Line[];
  /** Otherwise the best that the model has written. */
  written?: Written;
  /** The lines that the model was shown, as `passage:place`. */
  shown: string[];
  /** The best of those, whose names may lead to the next hop. */
  lead?: Line;
  hasUnread?: boolean;
}

/** A trial's `state`. */
export interface Inquiry extends Gathered {
  parts: Sought[];
  sums: Sum[];
  rounds: number;
}

export interface Round {
  question: string;
  brief: Prompt;
  retriever: Retriever;
  writer: Writer;
  /** The most that one fact's lines may take of a prompt. */
  tokens: number;
}

export const isOpen = ({ cells, written }: Sought): boolean => !cells && !isSound(written);

const keyOf = ({ n, at }: Line): string => `${n}:${at}`;

export function newInquiry({ parts, sums }: Plan, sources: Source[] = []): Inquiry {
  const sought = parts.map((part) => ({ ...part, shown: [] }));
  return { parts: sought, sums, rounds: 0, sources, searched: [], queries: [], isComplete: false };
}

function companiesIn(text: string, sources: readonly Source[]): string[] {
  const find = companyFinder(text);
  const names = sources.flatMap(({ metadata = {} }) => (find(metadata) && metadata.company) || []);
  return [...new Set(names)];
}

/** A part in words that stand alone: with the answers that it builds on, and the question's one company. */
export function wordingOf({ ask }: Part, question: string, { parts, sources }: Inquiry): string {
  const text = ask.replace(/#(\d+)/g, (mark, n: string) => {
    const answer = parts[Number(n) - 1]?.written?.text;
    return answer ? `(${withoutCitations(answer)})` : mark;
  });
  const [company, other] = companiesIn(question, sources);
  const isLacking = company && !other && companiesIn(text, sources).length === 0;
  return isLacking ? `${company} ${text}` : text;
}

/** The companies whose documents gave the figures that name none. More than one is a mix-up. */
export function unnamedCompanies(question: string, inquiry: Inquiry): string[] {
  const { parts, sources } = inquiry;
  if (companiesIn(question, sources).length > 0) return [];
  const companies = parts
    .filter((part) => companiesIn(wordingOf(part, question, inquiry), sources).length === 0)
    .flatMap(
      (part) => (part.isFigure && !isOpen(part) && (part.cells ?? part.written?.lines)) || [],
    )
    .flatMap(({ n }) => sources[n - 1]?.metadata?.company || []);
  return [...new Set(companies)];
}

function queryFor(part: Sought, question: string, inquiry: Inquiry): string {
  const wording = wordingOf(part, question, inquiry);
  if (inquiry.rounds === 0) return wording;
  const lead = part.written?.lines[0] ?? part.lead;
  // A figure of another period would only lead away.
  const isProse = lead && !lead.cell && !part.isFigure;
  return `${wording} ${isProse ? lead.text.replace(/\b(19|20)\d\d\b/g, "") : wording === question ? "" : question}`.trim();
}

/** One company's documents say nothing of another's figures. */
function ofCompanyNamed(wording: string, found: Source[]): Source[] {
  const named = companiesIn(wording, found);
  return found.filter(
    ({ metadata }) => named.length === 0 || !metadata?.company || named.includes(metadata.company),
  );
}

/** `found` are the passages of this round's searches, best first. */
async function lookFor(
  part: Sought,
  name: string,
  found: Source[],
  inquiry: Inquiry,
  { question, brief, writer, tokens }: Round,
  context: Context,
): Promise<Sought> {
  const wording = wordingOf(part, question, inquiry);
  const sources = ofCompanyNamed(wording, [...new Set([...found, ...inquiry.sources])]);
  const column = wholeColumn(wording, sources);
  if (column.length > 0) return { ...part, cells: column };
  const cell = part.isFigure && (await findCell(context, `${name}-cell`, wording, sources));
  if (cell) return { ...part, cells: [cell] };

  const isWhole = inquiry.parts.length === 1;
  // No row was labelled as this operand, and a small model would take any that it was shown.
  const isProseOnly = writer.isTerse && part.isFigure && inquiry.sums.length > 0;
  const ranked = rankedLines(queryFor(part, question, inquiry), wording, sources).filter(
    (line) => !(isProseOnly && line.cell),
  );
  // A later round reads the best lines again beside new ones, as a hop needs both.
  const fresh = ranked.filter((line) => !part.shown.includes(keyOf(line)));
  const old = ranked.filter((line) => part.shown.includes(keyOf(line)));
  const kept = fitLines(old, writer.isTerse ? tokens / 3 : tokens / 2);
  const lines = [...kept, ...fitLines(fresh, kept.length > 0 ? tokens / 1.5 : tokens)];
  if (lines.length === 0) return part;
  const asking = { name, lines, sources: inquiry.sources };
  const written = isWhole
    ? await writeAnswer({ ...asking, question, brief }, writer, context)
    : await writeAnswer({ ...asking, question: wording }, { ...writer, isTerse: true }, context);
  const isBetter = written && (isSound(written) || written.merit >= (part.written?.merit ?? 0));
  return {
    ...part,
    written: isBetter ? written : part.written,
    shown: [...new Set([...part.shown, ...lines.map(keyOf)])],
    lead: fresh[0] ?? part.lead,
    hasUnread: fresh.some((line) => !lines.includes(line)),
  };
}

/** The parts are taken in turn, as one may build on the answer to another. */
export async function inquire(before: Inquiry, round: Round, context: Context): Promise<Inquiry> {
  const { question, retriever } = round;
  const inquiry = { ...before, parts: [...before.parts], searched: [...before.searched] };
  const search = async (query: string, name: string): Promise<Source[]> => {
    const queries = unsearched([query], inquiry.searched);
    const { sources, found } = await gather(queries, inquiry.sources, retriever, context, name);
    inquiry.sources = sources;
    inquiry.searched.push(...queries);
    return found;
  };
  const general = await search(question, "search");
  for (const [at, part] of before.parts.entries()) {
    if (!isOpen(part)) continue;
    const name = `fact-${at + 1}`;
    const own = await search(queryFor(part, question, inquiry), `${name}-search`);
    const found = before.parts.length === 1 ? [...general, ...own] : own;
    inquiry.parts[at] = await lookFor(part, name, found, inquiry, round, context);
  }
  inquiry.rounds++;
  const open = inquiry.parts.filter(isOpen);
  const queries = open.map((part) => queryFor(part, question, inquiry));
  return {
    ...inquiry,
    queries: unsearched(queries, inquiry.searched),
    hasUnread: open.some((part) => part.hasUnread),
    // A figure that was copied wrongly can be put right with no new search.
    isComplete: open.every(({ written }) => written?.standing === "faulty"),
  };
}
