// Whether a figure that no passage states follows from some that one does.
import { CHANGE, type Direction, directionIn, directionOf } from "./direction.js";
import { type Fact, yearOf } from "./facts.js";
import type { Figure } from "./figures.js";
import { asChange, evaluate, type Formula } from "./formula.js";
import { isResult, isRounded, NEGATIVE } from "./matching.js";

/** Among more figures, some two would give nearly any number by chance. */
export const MAX_OPERANDS = 6;

/** A figure that was found in a passage, or derived from such. */
export interface Operand {
  figure: Figure;
  fact?: Fact;
  /** With its sign, in ones: as the answer states it, and exactly. */
  amounts: [stated: number, exact: number];
  /** What it was stated in. */
  scale: number;
  /** It stands after "from": it is where a change started. */
  isStart?: boolean;
}

export function toOperand(figure: Figure, claim: string, fact?: Fact, usualScale = 1): Operand {
  const { value, isPercent, index } = figure;
  const own = isPercent ? 1 : fact?.scales[0];
  const scale =
    figure.scale ?? (isPercent ? 1 : fact ? (value === fact.value ? (own ?? 1) : 1) : usualScale);
  const isNegative =
    figure.sign === "minus" || (figure.sign === "brackets" && fact?.cell && fact.sign !== "plus");
  const sign = isNegative ? -1 : 1;
  const exact = fact ? fact.value * (own ?? scale) : value * scale;
  const isStart = /\bfrom (about )?\W{0,3}$/i.test(claim.slice(Math.max(0, index - 16), index));
  // A unit that the answer converted is not the passage's.
  const isConverted = figure.unit && fact?.unit && figure.unit.size !== fact.unit.size;
  return {
    figure,
    fact,
    amounts: [sign * value * scale, sign * (isConverted ? value * scale : exact)],
    scale,
    isStart,
  };
}

/** Whether `a` is the earlier of two amounts of one thing; undefined if nothing says. */
function isEarlier(a: Operand, b: Operand): boolean | undefined {
  if (Boolean(a.isStart) !== Boolean(b.isStart)) return a.isStart === true;
  const [first, second] = [a, b].map(({ fact }) => fact && yearOf(fact));
  return first && second && first !== second && a.fact?.line === b.fact?.line
    ? first < second
    : undefined;
}

/** The sign that a claim gives a result, by a minus or by a word. */
function signOf(figure: Figure, claim: string): Direction | undefined {
  return figure.sign === "minus" ? -1 : directionOf(figure, claim);
}

const shown = (value: number): string =>
  Number(value.toPrecision(6)).toLocaleString("en-US", { maximumFractionDigits: 6 });

/** What a formula may be taken to give, in the units of `result`. The first is the plainest reading. */
function valuesOf(
  { expression, figures }: Formula,
  result: Figure,
  operands: ReadonlyMap<Figure, Operand>,
): number[] {
  const scales = figures.flatMap((figure) => operands.get(figure)?.scale ?? []);
  const hasUnit = figures.some(
    (figure) => figure.scale || operands.get(figure)?.fact?.scales.length,
  );
  const values: number[] = [];
  const isLoss = (figure: Figure): boolean =>
    (operands.get(figure)?.fact?.sign ?? "plus") !== "plus";
  const readings = figures.some(isLoss) ? [-1, 1] : [1, -1];
  for (const brackets of figures.some(({ sign }) => sign === "brackets") ? readings : [1]) {
    const signed = (figure: Figure): number =>
      figure.sign === "minus" ? -1 : figure.sign === "brackets" ? brackets : 1;
    const written = evaluate(expression, (figure) => signed(figure) * figure.value);
    const isUniform = new Set(figures.flatMap(({ scale }) => scale ?? [])).size <= 1;
    if (isUniform && (!result.scale || !hasUnit || scales.includes(result.scale)))
      values.push(written);
    for (const reading of [0, 1] as const)
      for (const percent of figures.some(({ isPercent }) => isPercent) ? [1, 0.01] : [1]) {
        const inOnes = evaluate(expression, (figure) => {
          const amount = Math.abs(
            operands.get(figure)?.amounts[reading] ?? figure.value * (figure.scale ?? 1),
          );
          return signed(figure) * amount * (figure.isPercent ? percent : 1);
        });
        values.push(inOnes / (result.scale ?? 1));
      }
  }
  const isRatio =
    JSON.stringify(expression).includes('"operator":"/"') &&
    !figures.some(({ value }) => value === 100);
  const isOfPercents =
    figures.some(({ isPercent }) => isPercent) ||
    figures.some((figure) => operands.get(figure)?.fact?.mayBePercent);
  if (!result.isPercent || !isRatio) return values;
  return [...values.map((value) => 100 * value), ...(isOfPercents ? values : [])];
}

/** Why a formula does not give `result`, with its sign, its direction and its base; undefined if it does. */
export function faultOfFormula(
  formula: Formula,
  result: Figure,
  claim: string,
  operands: ReadonlyMap<Figure, Operand>,
): string | undefined {
  const values = valuesOf(formula, result, operands);
  const fitting = values.filter((value) => isResult(result, Math.abs(value)));
  if (fitting.length === 0)
    return `is not what its formula gives, which is ${shown(values[0] ?? 0)}`;
  if (result.value === 0) return undefined;
  const sign = signOf(result, claim);
  const change = asChange(formula.expression);
  const [a, b] = [change?.a, change?.b].map((figure) => figure && operands.get(figure));
  const startsWithOld = a && b && isEarlier(a, b);
  const isSignRight = (value: number): boolean => {
    if (result.sign === "minus") return value < 0;
    if (sign === -1) return value < 0 || startsWithOld !== false;
    if (sign === 1) return value > 0 !== (startsWithOld === true);
    return value > 0 || result.sign === "brackets" || NEGATIVE.test(claim);
  };
  if (!fitting.some(isSignRight))
    return "has the other sign, or the other direction, by its formula";

  if (!change?.base || !a || !b || !CHANGE.test(claim) || a.fact?.line !== b.fact?.line)
    return undefined;
  // With no dates to go by, a change is the new less the old, and only a fall is written the other way round.
  const old =
    (startsWithOld ?? (sign === -1 && result.sign !== "minus" && a.amounts[0] > b.amounts[0]))
      ? a
      : b;
  const isOnNew =
    change.base.value === (old === a ? b : a).figure.value && a.figure.value !== b.figure.value;
  return isOnNew
    ? `is worked out on the later figure, and the base of a change is the earlier, ${old.figure.text}`
    : undefined;
}

/** The same row's other years, from which a claim may state a change without quoting them. */
export function otherYearsOf({ fact, figure, scale }: Operand, facts: readonly Fact[]): Operand[] {
  const year = fact && yearOf(fact);
  if (!fact || !year) return [];
  return facts
    .filter((other) => other.line === fact.line && yearOf(other) === year - 1)
    .map((other) => {
      const amount = other.value * (other.isPercent ? 1 : (other.scales[0] ?? scale));
      return {
        figure: { ...figure, value: other.value },
        fact: other,
        amounts: [amount, amount],
        scale,
      };
    });
}

/** Whether a figure is one of the operands again, perhaps rounded further, in another scale or as a percentage. */
export function isRepeat(figure: Figure, operands: readonly Operand[]): boolean {
  return operands.some(({ figure: other, amounts: [amount], scale }) => {
    if (figure.sign === "minus" && other.sign === "plus" && !other.isPercent) return false;
    const size = Math.abs(amount);
    if (figure.isPercent !== other.isPercent)
      return (
        other.scale === undefined &&
        isRounded(figure, other.value * (figure.isPercent ? 100 : 0.01))
      );
    const isSameUnit = (other.scale ?? figure.scale) === (figure.scale ?? other.scale);
    return isRounded(figure, isSameUnit ? other.value : size / (figure.scale ?? scale));
  });
}

/** Whether a figure with no formula is a change between two operands, or their sum, mean, product or ratio. */
export function isDerived(figure: Figure, claim: string, operands: readonly Operand[]): boolean {
  const latest = operands.slice(-MAX_OPERANDS);
  const { scale, isPercent } = figure;
  const sign = signOf(figure, claim);
  const gives = (result: number, unit: number): boolean =>
    isResult(figure, Math.abs(result) / unit);
  const isMean = /\b(averag|mean\b)/i.test(claim);
  const isShare =
    /^\W{0,3}of\b/.test(claim.slice(figure.end)) ||
    /margin|ratio|share|rate|represent/i.test(claim);
  return ([0, 1] as const).some((reading) =>
    latest.some((old, i) => {
      const a = old.amounts[reading];
      const unit = scale ?? old.scale;
      const totals = latest.slice(i + 1).map((_, more) => {
        const run = latest.slice(i, i + more + 2);
        return (
          run.reduce((sum, { amounts }) => sum + amounts[reading], 0) / (isMean ? run.length : 1)
        );
      });
      if (isPercent === old.figure.isPercent && totals.some((total) => gives(total, unit)))
        return true;
      return latest.some((other) => {
        if (other === old) return false;
        const b = other.amounts[reading];
        const order = isEarlier(old, other);
        // `old` is tried as the start of a change to `other`.
        const mayBeChange =
          order !== false &&
          (sign === undefined ? order === undefined || b >= a : sign * (b - a) > 0);
        if (isPercent && mayBeChange && gives((100 * (b - a)) / a, 1)) return true;
        if (isPercent === old.figure.isPercent && mayBeChange && gives(b - a, unit)) return true;
        if (isPercent) return (sign === undefined || isShare) && gives((100 * b) / a, 1);
        const product = (a * b) / (old.figure.isPercent || other.figure.isPercent ? 100 : 1);
        const results = [product, b / a, ...(scale ? [] : [(365 * b) / a])];
        return (
          gives((a + b) / (isMean ? 2 : 1), unit) ||
          results.some((result) => gives(result, scale ?? 1))
        );
      });
    }),
  );
}

/** Why a claim that something rose or fell is not borne out by its own two figures; undefined if it is. */
export function faultOfDirection(claim: string, own: readonly Operand[]): string | undefined {
  const amounts = own.filter(({ fact }) => fact);
  for (const [index, start] of amounts.entries()) {
    const ends = [amounts[index + 1], amounts[index - 1]];
    const end = ends.find(
      (each) =>
        each &&
        each.figure.isPercent === start.figure.isPercent &&
        /\bto \W{0,3}$/i.test(claim.slice(Math.max(0, each.figure.index - 8), each.figure.index)),
    );
    if (!start.isStart || !end) continue;
    const direction = directionIn(claim.slice(0, Math.min(start.figure.index, end.figure.index)));
    // A loss that grows is a larger amount with a minus.
    const isLoss = start.amounts[1] < 0 || end.amounts[1] < 0;
    if (direction && !isLoss && direction * (end.amounts[1] - start.amounts[1]) < 0)
      return `From ${start.figure.text} to ${end.figure.text} is a ${direction > 0 ? "fall, not a rise" : "rise, not a fall"}`;
  }
  return undefined;
}
