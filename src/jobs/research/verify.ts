import { clip } from "../../core/text.js";
import { contentWords } from "../../search/terms.js";
import { headingOf } from "./cells.js";
import { checkAnswer } from "./check-answer.js";
import type { ClaimCheck } from "./check-claim.js";
import {
  type Claim,
  citationsIn,
  claimsIn,
  withoutCitations,
  withPlainCitations,
} from "./claims.js";
import type { Source } from "./evidence.js";
import { quotationsIn } from "./quotations.js";
import { closestLine } from "./wording.js";

/** An honest word on what was not found needs no passage. */
const ABOUT_THE_PASSAGES =
  /^\W*(however, |but )?the (provided |given )?(passages?|documents?|filings?|sources?) (do|does) not\b/i;

export interface Citation {
  n: number;
  file: string;
  page: number;
  /** The row, sentence or quotation of the passage that bears out what it is cited for. */
  quote: string;
}

/** A sentence, a list item or a table's row of an answer, and what became of it. */
export interface ClaimVerdict {
  text: string;
  /** `confirmed` by code, `supported` by a model, `contradicted` by its passages, `not-found` in them, or `unchecked`. */
  status: "confirmed" | "supported" | "contradicted" | "not-found" | "unchecked";
  citations: Citation[];
  /** The passages' figures that bear out its own, each with its row or sentence. Set if there are any. */
  figures?: {
    n: number;
    text: string;
    line: string;
    /** In a table: its row's and its column's labels, and its place in the row, from 0. */
    cell?: { heading: string; position: number };
  }[];
  /** Why it is contradicted, or what was not found. */
  reason?: string;
}

export interface Verification {
  citations: Citation[];
  /** Each thing that the cited passages do not bear out, with the reason. */
  unsupported: string[];
  /** How many citations, quotations and figures were checked. */
  checked: number;
  claims: ClaimVerdict[];
}

export const describeFault = (fault: string, claim: string): string =>
  `${fault}, in: ${clip(claim.trim(), 200).replaceAll("\n", "")}`;

/** Checks an answer against the passages that it cites. No model takes part. */
export function verify(
  answer: string,
  sources: readonly Source[],
  { question }: { /** A threshold that it sets needs no passage. */ question?: string } = {},
): Verification {
  return verifyClaims(claimsIn(withPlainCitations(answer)), sources, question);
}

export function verifyClaims(
  claims: readonly Claim[],
  sources: readonly Source[],
  question = "",
): Verification {
  const cited = [
    ...new Set(claims.flatMap(({ text, cites }) => [...cites, ...citationsIn(text)])),
  ].sort((a, b) => a - b);
  const used = sources.filter(({ n }) => cited.includes(n));
  const byNumber = new Map(used.map((source) => [source.n, source]));
  const checks = checkAnswer(claims, used, question);
  const missing = (n: number): string[] =>
    byNumber.has(n) ? [] : [`[${n}] is not a passage that was retrieved.`];
  const unsupported = cited.flatMap(missing);
  const verdicts: ClaimVerdict[] = [];
  const quotes = new Map<number, Citation>();
  const withFigure = new Set<number>();
  let checked = cited.length;

  for (const [index, claim] of claims.entries()) {
    const { text, cites } = claim;
    const passages = cites.flatMap((n) => byNumber.get(n) ?? []);
    const check = checks[index] as ClaimCheck;
    const faults = check.faults.map(({ words }) => words);
    checked += check.checked;
    for (const fault of faults) unsupported.push(describeFault(fault, text));
    const isMatched = ({ n }: Source): number =>
      Number(check.matches.some(({ source }) => source.n === n));
    const citations = passages
      .toSorted((a, b) => isMatched(b) - isMatched(a))
      .map(({ n, file, page, text: passage }): Citation => {
        const line = check.matches.find(({ source }) => source.n === n)?.fact.line;
        const quoted = quotationsIn(text).find((each) => passage.includes(each));
        const citation = { n, file, page, quote: line ?? quoted ?? closestLine(passage, text) };
        // A line that bears out a figure is a better quote than one that only has like words.
        if (!withFigure.has(n) && (line || !quotes.has(n))) quotes.set(n, citation);
        if (line) withFigure.add(n);
        return citation;
      });
    const reason = [...cites.flatMap(missing), ...faults].join("; ");
    const statesNothing =
      claim.isHeading ||
      ABOUT_THE_PASSAGES.test(text) ||
      contentWords(withoutCitations(text)).length === 0;
    const figures = check.matches.map(({ source, fact }) => ({
      n: source.n,
      text: fact.text,
      line: fact.line,
      ...(fact.cell && { cell: { heading: headingOf(fact.cell), position: fact.cell.position } }),
    }));
    const evidence = { citations, ...(figures.length > 0 && { figures }) };
    const status = check.faults.every(({ isAbsent }) => isAbsent) ? "not-found" : "contradicted";
    if (reason) verdicts.push({ text, status, ...evidence, reason });
    else if (!statesNothing)
      verdicts.push({ text, status: check.isConfirmed ? "confirmed" : "unchecked", ...evidence });
  }
  return {
    citations: cited.flatMap((n) => quotes.get(n) ?? []),
    unsupported: [...new Set(unsupported)],
    checked,
    claims: verdicts,
  };
}
