// Whether a claim says nothing that its evidence does not. Code can tell only where the words are the same.
import { lookUp } from "../../documents/glossary.js";
import { overlap, paddedWords, termsOf, wordsOf } from "../../search/terms.js";
import { headingOf } from "./cells.js";
import { sentencesOf, withoutCitations } from "./claims.js";
import { CHANGE } from "./direction.js";
import type { Source } from "./evidence.js";
import type { Fact } from "./facts.js";
import { negationsIn } from "./quotations.js";
import { share, subjectOf } from "./rows.js";

/** A figure of the claim, with the fact that bears it out. */
export interface Match {
  source: Source;
  fact: Fact;
  /** The claim's words that lead up to it. */
  lead: string;
}

/** Whether the claim's words pick out this fact, and no other of its sentence, row or column. */
function isSingledOut({ fact, lead }: Match, claim: string, facts: readonly Fact[]): boolean {
  const { cell } = fact;
  if (!cell) {
    const isAlone = !facts.some(
      (other) => other !== fact && other.line === fact.line && !other.isYear,
    );
    const theirs = termsOf(fact.lead);
    const yearsOf = (text: string): Set<string> => new Set(text.match(/(?<!\d)(19|20)\d\d(?!\d)/g));
    return (
      isAlone ||
      (yearsOf(fact.line).size < 2 && subjectOf(lead).every((term) => theirs.includes(term)))
    );
  }
  const said = new Set(termsOf(claim));
  const fit = (column: string): number => termsOf(column).filter((term) => said.has(term)).length;
  const isOnlyColumn = cell.columns
    .slice(1)
    .every((column) => column === cell.column || fit(column) < fit(cell.column));
  const isOnlyRow = facts.every(
    (other) =>
      other.line === fact.line ||
      other.cell?.row !== cell.row ||
      (cell.section !== "" &&
        share(cell.section, claim) === 1 &&
        share(other.cell.section, claim) < 1),
  );
  return isOnlyColumn && isOnlyRow && cell.row !== "" && share(cell.row, claim) === 1;
}

/** For a claim with figures. `rest` is its text without them, and `isWorkedOut` that code derived one. */
export function isWordedAsFacts(
  { claim, rest, isWorkedOut }: { claim: string; rest: string; isWorkedOut: boolean },
  matches: readonly Match[],
  factsOf: (source: Source) => readonly Fact[],
): boolean {
  const evidence = matches.map(({ source, fact }) => {
    const caption = fact.cell ? `${source.text.split("\n|")[0]} ${headingOf(fact.cell)}` : "";
    return `${fact.line} ${caption} ${Object.values(source.metadata ?? {}).join(" ")}`;
  });
  const known = new Set(termsOf(evidence.join(" ")));
  const isKnown = (word: string): boolean =>
    subjectOf(word).every((term) => known.has(term)) ||
    (isWorkedOut && CHANGE.test(word)) ||
    (/^(revenues?|turnover)$/.test(word) &&
      termsOf(lookUp(word).words).some((term) => known.has(term)));
  return (
    matches.length > 0 &&
    wordsOf(withoutCitations(rest)).every(isKnown) &&
    matches.every(
      (match) =>
        negationsIn(match.fact.line) === negationsIn(claim) &&
        // A forecast or a condition that the claim leaves out changes what the figure is.
        (
          match.fact.line.match(
            /\b(if|would|could|may|might|should|will|expect|forecast|target|at least|up to)/gi,
          ) ?? []
        ).every((word) => claim.toLowerCase().includes(word.toLowerCase())) &&
        isSingledOut(match, claim, factsOf(match.source)),
    )
  );
}

/** The passage's sentence or row that is most like a claim. */
export function closestLine(passage: string, claim: string): string {
  const terms = termsOf(claim);
  const scored = passage
    .split("\n")
    .flatMap(sentencesOf)
    .map((line) => ({ line, score: overlap(termsOf(line), terms) }));
  return scored.reduce((a, b) => (b.score > a.score ? b : a)).line;
}

/** For a claim with no figure: it is a whole sentence of the passage, or says only that the passage has one. */
export function isCopied(claim: string, quotations: readonly string[], passage: string): boolean {
  const plain = withoutCitations(claim);
  const around = quotations.reduce((text, quotation) => text.replace(quotation, ""), plain);
  const line = closestLine(passage, plain);
  if (quotations.length > 0)
    return subjectOf(around).length === 0 && negationsIn(line) === negationsIn(plain);
  return paddedWords(line) === paddedWords(plain);
}
