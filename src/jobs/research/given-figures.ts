// Figures that report nothing, and so need no passage: a formula's constants, a span of years, a threshold.
import type { Operand } from "./calculator.js";
import { withoutCitations } from "./claims.js";
import type { Figure } from "./figures.js";

const OPERATOR_BEFORE =
  /([*×/÷^]|[)\]] ?[-+]|\b(x|times|(multipl|divid)\w+ (\w+ ){0,3}by))[\s(]*$/i;
const OPERATOR_AFTER = /^[\s)]*([*×/÷^]|[-+] ?[([]|(x|times) )/;
const STATISTIC = /^\W(\w+ ){0,3}(average|mean|CAGR|compound|period|span|trend)/i;
const COMPARISON =
  /\b(?:(above|over|exceed\w*|(?:more|greater|higher) than|at least)|below|under|(?:less|lower) than)( (the|a|an|of|typical|usual|ideal|threshold|benchmark))* $/i;
const STANDARD =
  /\b(generally|typically|usually|considered|ideal\w*|threshold|benchmark|indicat\w+|means|suggests?)\b/i;

/** In a written formula: `(a + b) / 2`, `× 100`, `365 ×`. */
export const isConstant = ({ value, scale, currency, isPercent }: Figure): boolean =>
  !scale &&
  !currency &&
  ((Number.isInteger(value) && value <= 12 && !isPercent) ||
    [52, 100, 360, 365, 1000].includes(value));

interface Setting {
  claim: string;
  /** The figures that the answer has established. */
  known: readonly Operand[];
  /** Those of the question. */
  asked: readonly Figure[];
}

/** One that the question sets; or a ratio or share that one of the answer's own is held against. */
function isThreshold(figure: Figure, { claim, known, asked }: Setting): boolean {
  const { value, isPercent, scale, currency, index, end } = figure;
  const comparison = COMPARISON.exec(claim.slice(Math.max(0, index - 60), index));
  const isNamed =
    /^ (threshold|benchmark|mark|level|or (more|less|higher|lower|above|below))\b/.test(
      claim.slice(end),
    );
  if (!comparison && !isNamed) return false;
  const isLike = (other: Figure): boolean => other.isPercent === isPercent && other.scale === scale;
  if (asked.some((other) => isLike(other) && other.value === value)) return true;
  const sides = known.flatMap(({ figure: other, amounts: [amount] }) =>
    isLike(other) && !other.currency && !other.unit ? Math.sign(amount - value) : [],
  );
  if (scale || currency || figure.unit || (!isPercent && value > 12)) return false;
  // A rule of thumb, or a denial, may name either side.
  const isEitherSide = isNamed || STANDARD.test(claim) || /\b(not?|none)\b|n't/i.test(claim);
  return sides.some((side) => isEitherSide || side === (comparison?.[1] ? 1 : -1));
}

export function isGiven(figure: Figure, setting: Setting): boolean {
  const { claim } = setting;
  const [before, after] = [claim.slice(0, figure.index), claim.slice(figure.end)].map((text) =>
    withoutCitations(text).replaceAll("**", ""),
  ) as [string, string];
  if (figure.unit?.kind === "time" && STATISTIC.test(after)) return isConstant(figure);
  const isInFormula = OPERATOR_BEFORE.test(before.slice(-60)) || OPERATOR_AFTER.test(after);
  return (isInFormula && isConstant(figure)) || isThreshold(figure, setting);
}
