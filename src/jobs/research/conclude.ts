// Puts what was found together as an answer, and checks it.
import type { Context } from "../../core/roles.js";
import { companyFinder } from "../../documents/filters.js";
import { bullets } from "../../prompts/prompt.js";
import { paddedWords } from "../../search/terms.js";
import { claimsIn, withoutCitations } from "./claims.js";
import type { Source } from "./evidence.js";
import { excerptsOf } from "./excerpt.js";
import { figuresIn } from "./figures.js";
import type { Findings } from "./findings.js";
import {
  type Inquiry,
  isOpen,
  type Round,
  type Sought,
  unnamedCompanies,
  wordingOf,
} from "./inquiry.js";
import { judgeClaims } from "./judge.js";
import type { Line } from "./lines.js";
import { yesOrNoIn } from "./reply.js";
import { type Citation, type ClaimVerdict, describeFault, verify } from "./verify.js";
import { type Amount, columnOf, comparisons, workedOut } from "./workings.js";
import { isSound, type Written, writeAnswer } from "./written.js";

const NOT_FOUND = "The documents do not hold the answer, as far as they were searched.";
const DOUBTED = "Its passages were not found to give this as the answer";

interface Books {
  /** All that the facts rest on. */
  lines: Line[];
  figures: string[];
  tables: string[];
  workings: string[];
  /** The names of the sums that have no result. */
  unworked: string[];
  notes: string[];
}

function amountOf({ ask, cells, written }: Sought): Amount | [] {
  const [line] = cells ?? (isSound(written) ? (written?.lines ?? []) : []);
  const stated = figuresIn(written?.text ?? "").find(({ isYear }) => !isYear);
  const text = cells ? line?.amount : stated?.text;
  return line && text ? { ask, text, n: line.n } : [];
}

function describeCell({ n, text }: Line, sources: readonly Source[]): string {
  const { company, registrant = company } = sources.find((each) => each.n === n)?.metadata ?? {};
  return `${registrant ? `${registrant}, ` : ""}${text} [${n}]`;
}

/** Companies that the question names and passages were found for, of which the answer cites none. */
function uncitedCompanies(
  question: string,
  sources: readonly Source[],
  citations: readonly Citation[],
): string[] {
  const find = companyFinder(question);
  const nameOf = (source?: Source): string | undefined => find(source?.metadata ?? {})?.join(" ");
  const cited = new Set(citations.map(({ n }) => nameOf(sources[n - 1])));
  const lacking = new Set(
    sources.flatMap((source) => nameOf(source) ?? []).filter((name) => !cited.has(name)),
  );
  return Array.from(lacking, (name) => `Nothing is cited about ${name}.`);
}

/** What code can write: the cells, the sums, and in words what follows from them. */
function booksOf({ parts, sums, sources }: Inquiry, question: string): Books {
  const cells = parts.flatMap(({ cells: own = [] }) => (own.length === 1 ? own : []));
  const amounts = parts.flatMap(amountOf);
  const results = sums.map((sum) => workedOut(sum, amounts, question));
  const worked = results.filter((result) => result !== undefined);
  const isPair =
    amounts.length === 2 && sums.every(({ name }) => /^(difference|change)/i.test(name));
  const compared = isPair ? amounts.map(({ ask, text }) => ({ name: ask, result: text })) : worked;
  const stated = parts.flatMap(({ written }) => (written && isSound(written) ? written.text : []));
  return {
    lines: [...cells, ...parts.flatMap((part) => (!part.cells && part.written?.lines) || [])],
    figures: cells.map((cell) => describeCell(cell, sources)),
    tables: parts.flatMap(({ cells: own = [] }) => (own.length > 1 ? columnOf(own) : [])),
    workings: worked.map(({ text }) => text),
    unworked: sums.filter((_, at) => !results[at]).map(({ name }) => name),
    notes: [...comparisons(compared), ...stated.map(withoutCitations)],
  };
}

function gapsOf(inquiry: Inquiry, { unworked }: Books, question: string): string[] {
  const { parts } = inquiry;
  const open = parts
    .filter((part) => isOpen(part) && (parts.length > 1 || part.written?.standing !== "faulty"))
    .map((part) => (parts.length === 1 ? question : wordingOf(part, question, inquiry)));
  const companies = unnamedCompanies(question, inquiry);
  if (companies.length > 1)
    open.push(`The figures are those of ${companies.join(" and ")}: say which company is meant.`);
  return open.length > 0 ? open : unworked.map((name) => `${name} could not be worked out.`);
}

/** The model's words, and then what they do not repeat of code's. */
function assemble(written: Written | undefined, { figures, workings, tables }: Books): string {
  const said = paddedWords(withoutCitations(written?.text ?? ""));
  const listed = [...new Set([...figures, ...workings])].filter(
    (line) => !said.includes(paddedWords(withoutCitations(line))),
  );
  return [written?.text, bullets(listed), ...tables].filter(Boolean).join("\n\n") || NOT_FOUND;
}

/** What code copied from a table needs no judge, and it has seen an answer of one sentence already. */
function settled(claims: readonly ClaimVerdict[], written?: Written): ClaimVerdict[] {
  const own = claimsIn(written?.text ?? "").map(({ text }) => text);
  const isUpheld = written?.standing === "upheld" && own.length === 1;
  return claims.map((claim) => {
    if (claim.status !== "unchecked") return claim;
    if (!own.includes(claim.text)) return { ...claim, status: "confirmed" };
    return isUpheld ? { ...claim, status: "supported" } : claim;
  });
}

export async function conclude(
  inquiry: Inquiry,
  { question, brief, writer }: Round,
  context: Context,
): Promise<Findings> {
  const { parts, sums, sources } = inquiry;
  const books = booksOf(inquiry, question);
  const { lines, workings, notes } = books;
  const gaps = gapsOf(inquiry, books, question);

  let written = parts[0]?.written;
  if (parts.length > 1 || parts[0]?.cells) {
    const asking = { name: "answer", question, brief, lines, workings, notes, sources };
    written = lines.length > 0 ? await writeAnswer(asking, writer, context) : undefined;
    // One figure, sum or table answers a question by itself, unless that asks for a verdict.
    const standsAlone =
      parts.every(({ cells }) => cells) && sums.length < 2 && !yesOrNoIn(question);
    if (standsAlone && !isSound(written)) written = undefined;
    else if (gaps.length === 0 && (written?.standing ?? "doubted") === "doubted")
      gaps.push(question);
  }

  const answer = assemble(written, books);
  const byCode = verify(answer, sources, { question });
  const { citations } = byCode;
  if (citations.length > 0) gaps.push(...uncitedCompanies(question, sources, citations));
  const doubts = written?.standing === "doubted" ? [describeFault(DOUBTED, written.text)] : [];
  const checked = {
    ...byCode,
    unsupported: [...byCode.unsupported, ...doubts],
    claims: settled(byCode.claims, written),
  };
  // No model is paid to judge an answer that cannot pass anyway.
  const mayPass = gaps.length + checked.unsupported.length === 0;
  const { unsupported, claims } =
    mayPass && written?.standing === "upheld"
      ? await judgeClaims(checked, writer.isTerse ? excerptsOf(lines, sources) : sources, context)
      : checked;
  return { answer, citations, gaps, unsupported, claims };
}
