// Whether a passage's figure is the one that a claim states.
import { lookUp } from "../../documents/glossary.js";
import { termsOf } from "../../search/terms.js";
import type { Fact } from "./facts.js";
import type { Figure } from "./figures.js";

/** Words that say a figure is negative, so that it may stand without its sign. */
export const NEGATIVE =
  /\b(loss|lost|deficit|negative|decreas|declin|fell|drop|down|lower|reduc|used|outflow|expense|cost|paid|pay|spen[td]|purchas|repurchas|repay|acquisition|expenditure|capex|dividend|tax|less|accumulated|treasury)/i;

export const near = (a: number, b: number, tolerance: number): boolean =>
  Math.abs(a - b) <= tolerance * (1 + 1e-9);

/** Rounding twice, as from 1.449 by 1.45 to 1.5, moves a figure by this many half-digits. */
const TWICE_ROUNDED = 1.1;

/** Whether `amount`, in the figure's own unit, may be written as the figure is. */
type Spelling = (figure: Figure, amount: number) => boolean;

export const isRounded: Spelling = ({ value, tolerance }, amount) => near(value, amount, tolerance);

/** With its last digits cut off, where that changes it by under 1%, or only in its decimals. */
export const isCut: Spelling = ({ value, tolerance }, amount) => {
  const lastDigit = 2 * tolerance;
  return (
    value >= (lastDigit < 1 ? 10 : 100) * lastDigit &&
    amount > value &&
    amount - value < lastDigit * (1 - 1e-6)
  );
};

export const isResult: Spelling = (figure, amount) =>
  near(figure.value, amount, figure.tolerance * (figure.tolerance < 0.5 ? TWICE_ROUNDED : 1)) ||
  isCut(figure, amount);

/** `declared` is the scale that the claim's own table or paragraph states. */
export function amountMatches(
  figure: Figure,
  fact: Fact,
  declared: number | undefined,
  isWrittenAs: Spelling,
): boolean {
  const { value, tolerance, scale, isPercent } = figure;
  if (figure.unit && fact.unit) {
    const [own, theirs] = [(scale ?? 1) * figure.unit.size, (fact.scale ?? 1) * fact.unit.size];
    return (
      figure.unit.kind === fact.unit.kind &&
      near(
        value * own,
        fact.value * theirs,
        own > theirs ? Math.min(tolerance, value / 20) * own : tolerance * own,
      )
    );
  }
  if (isPercent) return (fact.isPercent || fact.mayBePercent) && isWrittenAs(figure, fact.value);
  if (fact.isPercent || (fact.isYear && !fact.cell))
    return fact.isYear && !scale && value === fact.value;
  const scaled = (by: number): boolean =>
    [...fact.scales, ...(fact.scale ? [] : [1])].some((own) =>
      isWrittenAs(figure, (fact.value * own) / by),
    );
  // A passage that states no unit cannot contradict the claim's.
  const unitless = fact.scales.length === 0 && near(value, fact.value, tolerance);
  if (scale) return unitless || scaled(scale);
  if (declared && (unitless || scaled(declared))) return true;
  const isCopied =
    near(value, fact.value, tolerance) && !fact.scale && !(declared && value >= 1000);
  return isCopied || (!declared && scaled(1));
}

export function signMatches(figure: Figure, fact: Fact, claim: string): boolean {
  const isNegative =
    fact.sign === "minus" || (fact.sign === "brackets" && (fact.cell !== undefined || !fact.scale));
  if (figure.sign === "minus" || (figure.sign === "brackets" && claim.startsWith("|"))) {
    return fact.sign !== "plus" || (!fact.cell && NEGATIVE.test(fact.line));
  }
  // "Income (loss)" as a row's label says nothing of this figure.
  return (
    !isNegative ||
    figure.sign === "brackets" ||
    NEGATIVE.test(claim.replace(/\((loss(es)?|used( in)?|expense|decrease)\)/gi, ""))
  );
}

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

/** Another row, if the words that lead up to a figure name it in full, and not the fact's own. */
export function rowNamedInstead(
  fact: Fact,
  facts: readonly Fact[],
  lead: string,
  claim: string,
): string | undefined {
  if (!fact.cell || share(fact.cell.row, claim) >= 0.6) return undefined;
  const rows = new Set(
    facts.flatMap(({ cell }) => (cell && labelTerms(cell.row).length >= 2 ? cell.row : [])),
  );
  return [...rows].find((row) => share(row, lead) === 1);
}

const YEAR_AFTER =
  /^[\s,]*(in|for|during|as of|at|\()(?:(?!\b(?:and|to|from|compared|versus|vs)\b)[^.;]){0,40}$/i;

/** The year that a claim gives each figure, where that is plain. */
export function yearsOf(figures: readonly Figure[], claim: string): Map<Figure, number> {
  const years = figures.filter(({ isYear }) => isYear);
  const amounts = figures.filter(({ isYear }) => !isYear);
  // A fiscal year need not be that of its dates.
  if (years.length === 0 || /fiscal|FY/i.test(claim)) return new Map();
  if (new Set(years.map(({ value }) => value)).size === 1) {
    // A comparison speaks of two periods.
    const compares = /prior|previous|earlier|last|ago|from|compared|versus|\bvs\b|[=÷/]/i.test(
      claim,
    );
    return new Map(compares ? [] : amounts.map((figure) => [figure, years[0]?.value as number]));
  }
  if (/respectively/.test(claim))
    return new Map(
      amounts.length === years.length
        ? amounts.map((figure, at) => [figure, years[at]?.value as number])
        : [],
    );
  const yearsLead =
    /\bin (19|20)\d\d,? (?!and|to)/i.test(claim.slice(0, amounts[0]?.index)) &&
    !figures.at(-1)?.isYear;
  return new Map(
    figures.flatMap((figure, at): [Figure, number][] => {
      const other = figures[at + (yearsLead ? -1 : 1)];
      const isPlain = yearsLead
        ? !/\b(from|by|to|than)\b/.test(claim.slice(other?.end, figure.index))
        : YEAR_AFTER.test(claim.slice(figure.end, other?.index));
      return !figure.isYear && other?.isYear && isPlain ? [[figure, other.value]] : [];
    }),
  );
}

/** Whether that year heads another column, and not the fact's own. */
export function isOfAnotherYear({ cell }: Fact, year: number | undefined): boolean {
  if (!cell || !year) return false;
  const wrong = /\b(19|20)\d\d\b/.test(cell.column) && !cell.column.includes(`${year}`);
  return wrong && cell.columns.some((column) => column.includes(`${year}`));
}
