// Holds one claim's quotations, dates and figures to its passages.
import {
  faultOfDirection,
  faultOfFormula,
  isDerived,
  type Operand,
  otherYearsOf,
  toOperand,
} from "./calculator.js";
import type { Claim } from "./claims.js";
import { DATE, datesIn, isSameDate } from "./dates.js";
import { directionIn, directionOf } from "./direction.js";
import type { Source } from "./evidence.js";
import { type Fact, leadsOf } from "./facts.js";
import { type Figure, figuresIn } from "./figures.js";
import { formulasIn } from "./formula.js";
import {
  amountMatches,
  isOfAnotherYear,
  rowNamedInstead,
  signMatches,
  yearsOf,
} from "./matching.js";
import { findQuotation, quotationsIn } from "./quotations.js";
import { isCopied, isWordedAsFacts, type Match } from "./wording.js";

/** In a written formula: `(a + b) / 2`, `× 100`, `365 ×`. */
const isConstant = ({ value, scale, currency, isPercent }: Figure): boolean =>
  !scale &&
  !currency &&
  ((Number.isInteger(value) && value <= 12 && !isPercent) ||
    [52, 100, 360, 365, 1000].includes(value));

export type ReadSource = Source & { facts: Fact[] };

/** What the claims of one answer share. */
export interface Reading {
  isComma: boolean;
  /** The figures that earlier claims have established. */
  operands: Operand[];
}

export interface ClaimCheck {
  /** What its passages do not bear out. */
  faults: string[];
  matches: Match[];
  /** How many quotations, dates and figures were checked. */
  checked: number;
  isConfirmed: boolean;
}

interface Sought {
  figure: Figure;
  lead: string;
  year?: number;
  /** The scale that the claim's own table or paragraph states. */
  declared?: number;
  /** Its sign and its name are then the formula's business. */
  isOperand: boolean;
}

/** The fact that bears a figure out; or why the nearest does not; or undefined if none is near. */
function findFact(
  sought: Sought,
  claim: string,
  passages: readonly ReadSource[],
): Match | string | undefined {
  const { figure, lead, year, declared, isOperand } = sought;
  let why: string | undefined;
  for (const source of passages) {
    const { n, facts } = source;
    const isBare = isOperand && !figure.scale && !figure.currency;
    const isExact = ({ value }: Fact): boolean => value === figure.value;
    const fitting = facts.filter(
      (each) => amountMatches(figure, each, declared) || (isBare && isExact(each)),
    );
    for (const fact of [...fitting.filter(isExact), ...fitting.filter((each) => !isExact(each))]) {
      const row = isOperand ? undefined : rowNamedInstead(fact, facts, lead, claim);
      const [ours, theirs] = [
        directionIn(lead) && directionOf(figure, claim),
        directionIn(fact.lead),
      ];
      if (figure.currency && fact.currency && figure.currency !== fact.currency)
        why = `is in ${fact.currency} in [${n}]`;
      else if (isOperand) return { source, fact, lead };
      else if (!signMatches(figure, fact, claim.trim())) why = `has the other sign in [${n}]`;
      else if (ours && theirs && ours !== theirs)
        why = `is a ${theirs > 0 ? "rise" : "fall"} in [${n}]`;
      else if (row) why = `is in [${n}] for "${fact.cell?.row}", not "${row}"`;
      else if (isOfAnotherYear(fact, year))
        why = `is in [${n}] for ${fact.cell?.column}, not ${year}`;
      else return { source, fact, lead };
    }
  }
  return why;
}

/** Dates and years are checked only against passages that state one. */
function faultsOfTime(
  claim: string,
  figures: readonly Figure[],
  passages: readonly Source[],
  where: string,
): string[] {
  const known = passages
    .map(({ text, file, metadata }) => `${text} ${file} ${Object.values(metadata ?? {}).join(" ")}`)
    .join(" ");
  const dates = datesIn(known);
  const wrongDates = datesIn(claim).filter(
    // A table's header may give the day once, and the years under it.
    (date) =>
      dates.length > 0 &&
      !dates.some((other) => isSameDate(date, other)) &&
      !(
        known.includes("| ---") &&
        dates.some((other) => isSameDate({ ...date, year: undefined }, other))
      ),
  );
  const hasYears = /(?<!\d)(19|20)\d\d(?!\d)/.test(known) && figures.some(({ isYear }) => !isYear);
  const wrongYears = figures.filter(
    ({ isYear, text }) =>
      isYear &&
      hasYears &&
      !known.includes(text) &&
      !new RegExp(`(FY ?|F|/|-)${text.slice(2)}\\b`).test(known),
  );
  return [
    ...wrongDates.map(({ text }) => `The date ${text} ${where}`),
    ...(wrongDates.length > 0 ? [] : wrongYears).map(({ text }) => `The year ${text} ${where}`),
  ];
}

export function checkClaim(
  { text }: Claim,
  passages: readonly ReadSource[],
  declared: number | undefined,
  { isComma, operands }: Reading,
): ClaimCheck {
  const where =
    passages.length > 0
      ? `is not in ${passages.map(({ n }) => `[${n}]`).join(" or ")}`
      : "has no citation";
  const quotations = quotationsIn(text);
  const faults = quotations.flatMap((quotation) => {
    const outcomes = passages.map((passage) => findQuotation(quotation, passage.text));
    if (outcomes.includes("found")) return [];
    return `The quotation "${quotation}" ${outcomes.includes("cut") ? "leaves out a negation" : where}`;
  });

  const figures = figuresIn(text, isComma);
  const formulas = formulasIn(text, figures);
  const inFormula = new Set(formulas.flatMap((formula) => formula.figures));
  const results = new Set(formulas.map(({ result }) => result));
  const isAmount = (figure: Figure): boolean =>
    !figure.isYear || inFormula.has(figure) || results.has(figure);
  faults.push(
    ...faultsOfTime(
      text,
      figures.filter((figure) => !figure.isYear || !isAmount(figure)),
      passages,
      where,
    ),
  );

  const [leads, years] = [leadsOf(figures, text), yearsOf(figures, text)];
  const own = new Map<Figure, Operand>();
  const matches: Match[] = [];
  const pending = new Map<Figure, string>();
  for (const [position, figure] of figures.entries()) {
    if (!isAmount(figure) || results.has(figure)) continue;
    const isOperand = inFormula.has(figure);
    const sought = {
      figure,
      lead: leads[position] ?? "",
      year: years.get(figure),
      declared,
      isOperand,
    };
    const found = findFact(sought, text, passages);
    if (
      isOperand &&
      isConstant(figure) &&
      !(
        typeof found === "object" &&
        found.fact.value === figure.value &&
        /[+-]\s*$/.test(sought.lead)
      )
    )
      continue;
    if (typeof found === "object") {
      matches.push(found);
      own.set(figure, toOperand(figure, text, found.fact));
    } else pending.set(figure, found ?? where);
  }
  faults.push(...[faultOfDirection(text, [...own.values()]) ?? []].flat());

  // After the rest, as a result may stand before its operands.
  const earlier = [...operands];
  const derive = (figure: Figure): void => {
    own.set(
      figure,
      toOperand(figure, text, undefined, [...earlier, ...own.values()].at(-1)?.scale),
    );
  };
  for (const formula of formulas) {
    const { result } = formula;
    const fault = result && faultOfFormula(formula, result, text, own);
    if (fault) faults.push(`${result.text} ${fault}`);
    else if (result) derive(result);
  }
  for (const [figure, why] of pending) {
    const known = [...earlier, ...own.values()];
    const implied = known
      .slice(-1)
      .flatMap((operand) => passages.flatMap(({ facts }) => otherYearsOf(operand, facts)));
    const isRepeat = known.some(
      ({ figure: other, fact }) =>
        !fact &&
        other.value === figure.value &&
        other.isPercent === figure.isPercent &&
        (other.scale ?? figure.scale) === (figure.scale ?? other.scale),
    );
    const follows =
      isRepeat ||
      formulas.some(
        (formula) =>
          !formula.figures.includes(figure) && !faultOfFormula(formula, figure, text, own),
      ) ||
      isDerived(figure, text, known) ||
      (directionOf(figure, text) !== undefined &&
        isDerived(figure, text, [...implied, ...known.slice(-1)]));
    if (follows) derive(figure);
    else faults.push(`${figure.text} ${why}`);
  }
  operands.splice(0, operands.length, ...[...earlier, ...own.values()].slice(-12));

  const amounts = figures.filter(isAmount);
  const rest = amounts
    .reduceRight((words, { index, end }) => `${words.slice(0, index)} ${words.slice(end)}`, text)
    .replace(DATE, " ");
  const claim = { claim: text, rest, isWorkedOut: own.size > matches.length };
  const isConfirmed =
    faults.length === 0 &&
    (passages.some((passage) => isCopied(text, quotations, passage.text)) ||
      isWordedAsFacts(claim, matches, (source) => (source as ReadSource).facts));
  return { faults, matches, checked: quotations.length + amounts.length, isConfirmed };
}
