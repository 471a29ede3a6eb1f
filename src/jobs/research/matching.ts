// Whether a passage's figure is the one that a claim states.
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
