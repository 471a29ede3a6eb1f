import { clip } from "../../core/text.js";
import { contentWords } from "../../search/terms.js";
import { checkClaim, type Reading, type ReadSource } from "./check-claim.js";
import {
  type Claim,
  citationsIn,
  claimsIn,
  withoutCitations,
  withPlainCitations,
} from "./claims.js";
import type { Source } from "./evidence.js";
import { factsIn } from "./facts.js";
import { declaredScales, hasDecimalComma } from "./figures.js";
import { closestLine } from "./wording.js";

/** The time to check a sentence grows faster than its length. */
const MAX_CLAIM_CHARS = 3000;
/** An honest word on what was not found needs no passage. */
const ABOUT_THE_PASSAGES =
  /^\W*(however, |but )?the (provided |given )?(passages?|documents?|filings?|sources?) (do|does) not\b/i;

export interface Citation {
  n: number;
  file: string;
  page: number;
  /** The row or sentence of the passage that bears out what it is cited for. */
  quote: string;
}

/** A sentence, a list item or a table's row of an answer, and what became of it. */
export interface ClaimVerdict {
  text: string;
  /** `confirmed` by code, `supported` by a model, `contradicted` or not borne out by its passages, or `unchecked`. */
  status: "confirmed" | "supported" | "contradicted" | "unchecked";
  citations: Citation[];
  /** The passages' figures that bear out its own, each with its row or sentence. Set if there are any. */
  figures?: { n: number; text: string; line: string }[];
  /** Why it is contradicted. */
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
export function verify(answer: string, sources: readonly Source[]): Verification {
  return verifyClaims(claimsIn(withPlainCitations(answer)), sources);
}

export function verifyClaims(claims: readonly Claim[], sources: readonly Source[]): Verification {
  const cited = [
    ...new Set(claims.flatMap(({ text, cites }) => [...cites, ...citationsIn(text)])),
  ].sort((a, b) => a - b);
  const used = sources.filter(({ n }) => cited.includes(n));
  const theirComma = hasDecimalComma(used.map(({ text }) => text).join("\n"));
  const ourComma = hasDecimalComma(claims.map(({ text }) => withoutCitations(text)).join("\n"));
  const byNumber = new Map(
    used.map((source): [number, ReadSource] => [
      source.n,
      {
        ...source,
        facts: factsIn(source.text, hasDecimalComma(source.text) ?? theirComma ?? false),
      },
    ]),
  );
  const missing = (n: number): string[] =>
    byNumber.has(n) ? [] : [`[${n}] is not a passage that was retrieved.`];
  const unsupported = cited.flatMap(missing);
  const reading: Reading = { isComma: ourComma ?? theirComma ?? false, operands: [] };
  const verdicts: ClaimVerdict[] = [];
  const quotes = new Map<number, Citation>();
  const withFigure = new Set<number>();
  let checked = cited.length;
  let declared: { surroundings: string; scale?: number } | undefined;

  for (const claim of claims) {
    const { text, cites, surroundings } = claim;
    if (declared?.surroundings !== surroundings)
      declared = { surroundings, scale: declaredScales(surroundings)[0] };
    const passages = cites.flatMap((n) => byNumber.get(n) ?? []);
    const check =
      text.length > MAX_CLAIM_CHARS
        ? {
            faults: [`A sentence of over ${MAX_CLAIM_CHARS} characters is not checked`],
            matches: [],
            checked: 0,
            isConfirmed: false,
          }
        : checkClaim(claim, passages, declared.scale, reading);
    checked += check.checked;
    for (const fault of check.faults) unsupported.push(describeFault(fault, text));
    const isMatched = ({ n }: Source): number =>
      Number(check.matches.some(({ source }) => source.n === n));
    const citations = passages
      .toSorted((a, b) => isMatched(b) - isMatched(a))
      .map(({ n, file, page, text: passage }): Citation => {
        const line = check.matches.find(({ source }) => source.n === n)?.fact.line;
        const citation = { n, file, page, quote: line ?? closestLine(passage, text) };
        // A line that bears out a figure is a better quote than one that only has like words.
        if (!withFigure.has(n) && (line || !quotes.has(n))) quotes.set(n, citation);
        if (line) withFigure.add(n);
        return citation;
      });
    const reason = [...cites.flatMap(missing), ...check.faults].join("; ");
    const statesNothing =
      claim.isHeading ||
      ABOUT_THE_PASSAGES.test(text) ||
      contentWords(withoutCitations(text)).length === 0;
    const figures = check.matches.map(({ source, fact }) => ({
      n: source.n,
      text: fact.text,
      line: fact.line,
    }));
    const evidence = { citations, ...(figures.length > 0 && { figures }) };
    if (reason) verdicts.push({ text, status: "contradicted", ...evidence, reason });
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
