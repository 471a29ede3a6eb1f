// Whether a claim names the row that its figure stands in.
import { lookUp } from "../../documents/glossary.js";
import { termsOf } from "../../search/terms.js";
import type { Fact } from "./facts.js";

/** They report a figure or work one out, and add nothing to it. */
const REPORTING = new Set(
  termsOf(`reported report stated states says said according total totalled totaled amounted reached came
  stood company approximately roughly around per respectively compared less plus minus divided leave
  equals gives difference sum average mean`),
);

export const subjectOf = (text: string): string[] =>
  termsOf(text).filter((term) => !REPORTING.has(term) && !/^\d/.test(term));

/** "other" is a stop word, but often the only difference between two row labels. */
const rowTerms = (text: string): string[] => termsOf(text.replace(/\bother\b/gi, "miscellaneous"));

const labelTerms = (text: string): string[] =>
  rowTerms(text.replace(/\([^)]*\)/g, "")).filter((term) => !/^(total|\d+)$/.test(term));

/** How much of a row's label a text has. */
export function share(label: string, text: string): number {
  const said = rowTerms(`${text} ${lookUp(text).words}`);
  // `net` tells net income from other income, but nobody says "net revenue".
  const terms = labelTerms(label).filter((term) => term !== "net" || !/sales|revenue/i.test(label));
  return terms.length === 0 ? 1 : terms.filter((term) => said.includes(term)).length / terms.length;
}

/** Another row, if the words that lead up to a figure name it in full, and name the fact's own less well. */
export function rowNamedInstead(
  { cell }: Fact,
  facts: readonly Fact[],
  lead: string,
  claim: string,
): string | undefined {
  if (!cell) return undefined;
  const [own, ownShare] = [labelTerms(cell.row), share(cell.row, claim)];
  const ofTime = termsOf(cell.columns.join(" "));
  const subject = subjectOf(lead).filter((term) => !ofTime.includes(term));
  const rows = new Set(facts.flatMap((fact) => fact.cell?.row ?? []));
  return [...rows].find((row) => {
    const terms = labelTerms(row);
    if (terms.every((term) => own.includes(term)) && ownShare === 1) return false;
    if (terms.length === 0 || share(row, lead) < 1) return false;
    // A short label may stand in a sentence by chance, unless the sentence speaks of nothing else.
    const isAllSaid = subject.every((term) => terms.includes(term));
    if (ownShare === 1)
      return (
        isAllSaid &&
        own.length > 0 &&
        own.every((term) => terms.includes(term)) &&
        terms.some((term) => term !== "net" && !own.includes(term))
      );
    return (
      (terms.length > 1 && ownShare < 0.6) ||
      (isAllSaid && !terms.every((term) => own.includes(term)))
    );
  });
}
