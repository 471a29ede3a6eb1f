// Holds one claim's quotations, dates and figures to its passages.
import {
  faultOfDirection,
  faultOfFormula,
  isDerived,
  isRepeat,
  MAX_OPERANDS,
  type Operand,
  otherYearsOf,
  toOperand,
} from "./calculator.js";
import type { Claim } from "./claims.js";
import { DATE, datesIn, isSameDate } from "./dates.js";
import { directionOf } from "./direction.js";
import type { Source } from "./evidence.js";
import { type Fact, leadsOf } from "./facts.js";
import { type Figure, figuresIn } from "./figures.js";
import { formulasIn, withPlainMath } from "./formula.js";
import { isConstant, isGiven } from "./given-figures.js";
import { amountMatches, isCut, isRounded, signMatches } from "./matching.js";
import { periodNamedInstead, yearsOf } from "./periods.js";
import { findQuotation, quotationsIn } from "./quotations.js";
import { rowNamedInstead } from "./rows.js";
import { isCopied, isWordedAsFacts, type Match } from "./wording.js";

export type ReadSource = Source & { facts: Fact[] };

/** Whether a figure of a later claim is the result of a formula that was left without one. */
type OpenFormula = (figure: Figure, claim: string) => boolean;

/** What the rest of the answer, and its question, give a claim to rest on. */
export interface Reading {
  isComma: boolean;
  asked: readonly Figure[];
  /** The figures that the claims before it have established, and those after it. */
  earlier: readonly Operand[];
  later: readonly Operand[];
  formulas: readonly OpenFormula[];
}

/** Something that the passages do not bear out. */
export interface Fault {
  words: string;
  /** They say nothing of it, as opposed to something else. */
  isAbsent: boolean;
}

export interface ClaimCheck {
  faults: Fault[];
  matches: Match[];
  /** How many quotations, dates and figures were checked. */
  checked: number;
  isConfirmed: boolean;
  /** What it gives the other claims. */
  operands: Operand[];
  formulas: OpenFormula[];
}

const absent = (words: string): Fault => ({ words, isAbsent: true });
const contrary = (words: string): Fault => ({ words, isAbsent: false });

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
    const rounded = facts.filter(
      (each) => amountMatches(figure, each, declared, isRounded) || (isBare && isExact(each)),
    );
    const fitting =
      rounded.length > 0
        ? rounded
        : facts.filter((each) => amountMatches(figure, each, declared, isCut));
    for (const fact of [...fitting.filter(isExact), ...fitting.filter((each) => !isExact(each))]) {
      const row = isOperand ? undefined : rowNamedInstead(fact, facts, lead, claim);
      const period = periodNamedInstead(fact, claim, year);
      const ours = directionOf(figure, claim, lead);
      const theirs = !fact.cell && directionOf(fact, fact.line, fact.lead);
      if (figure.currency && fact.currency && figure.currency !== fact.currency)
        why = `is in ${fact.currency} in [${n}]`;
      else if (isOperand) return { source, fact, lead };
      else if (!signMatches(figure, fact, claim.trim())) why = `has the other sign in [${n}]`;
      else if (ours && theirs && ours !== theirs)
        why = `is a ${theirs > 0 ? "rise" : "fall"} in [${n}]`;
      else if (row) why = `is in [${n}] for "${fact.cell?.row}", not "${row}"`;
      else if (period) why = `is in [${n}] for ${fact.cell?.column}, not ${period}`;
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
  { text: written }: Claim,
  passages: readonly ReadSource[],
  declared: number | undefined,
  { isComma, asked, earlier, later, formulas: open }: Reading,
): ClaimCheck {
  const text = withPlainMath(written);
  const where =
    passages.length > 0
      ? `is not in ${passages.map(({ n }) => `[${n}]`).join(" or ")}`
      : "has no citation";
  const quotations = quotationsIn(text);
  const faults = quotations.flatMap((quotation) => {
    const outcomes = passages.map((passage) => findQuotation(quotation, passage.text));
    if (outcomes.includes("found")) return [];
    return outcomes.includes("cut")
      ? contrary(`The quotation "${quotation}" leaves out a negation`)
      : absent(`The quotation "${quotation}" ${where}`);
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
    ).map(absent),
  );

  const [leads, years] = [leadsOf(figures, text), yearsOf(figures, text)];
  const own = new Map<Figure, Operand>();
  const matches: Match[] = [];
  const pending = new Map<Figure, string | undefined>();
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
    } else pending.set(figure, found);
  }
  faults.push(...[faultOfDirection(text, [...own.values()]) ?? []].flat().map(contrary));

  // After the rest, as a result may stand before its operands.
  const derive = (figure: Figure): void => {
    own.set(
      figure,
      toOperand(figure, text, undefined, ([...own.values()].at(-1) ?? earlier.at(-1))?.scale),
    );
  };
  for (const formula of formulas) {
    const { result } = formula;
    const fault = result && faultOfFormula(formula, result, text, own);
    if (fault) faults.push(contrary(`${result.text} ${fault}`));
    else if (result) derive(result);
  }
  const unfinished = formulas.map(
    (formula): OpenFormula =>
      (figure, claim) =>
        !formula.figures.includes(figure) && !faultOfFormula(formula, figure, claim, own),
  );
  for (const [figure, why] of pending) {
    const known = [...earlier, ...own.values()];
    const implied = known
      .slice(-1)
      .flatMap((operand) => passages.flatMap(({ facts }) => otherYearsOf(operand, facts)));
    const all = [...known, ...later];
    const follows =
      isRepeat(
        figure,
        all.filter(({ fact }) => !fact),
      ) ||
      // A passage's figure may be converted where it stands. Anywhere else it needs its citation.
      (!why &&
        isRepeat(
          figure,
          [...own.values()].filter(({ figure: { scale } }) => scale && scale !== figure.scale),
        )) ||
      [...open, ...unfinished].some((gives) => gives(figure, text)) ||
      isDerived(figure, text, known) ||
      (directionOf(figure, text) !== undefined &&
        isDerived(figure, text, [...implied, ...known.slice(-1)])) ||
      // An answer often gives its result first, and then the figures that it comes from.
      (!why && isDerived(figure, text, [...own.values(), ...later].slice(0, MAX_OPERANDS)));
    if (follows) derive(figure);
    else if (why) faults.push(contrary(`${figure.text} ${why}`));
    else if (!isGiven(figure, { claim: text, known: all, asked }))
      faults.push(absent(`${figure.text} ${where}`));
  }

  const amounts = figures.filter(isAmount);
  const rest = amounts
    .reduceRight((words, { index, end }) => `${words.slice(0, index)} ${words.slice(end)}`, text)
    .replace(DATE, " ");
  const claim = { claim: text, rest, isWorkedOut: own.size > matches.length };
  const isConfirmed =
    faults.length === 0 &&
    [...pending.keys()].every((figure) => own.has(figure)) &&
    (passages.some((passage) => isCopied(text, quotations, passage.text)) ||
      isWordedAsFacts(claim, matches, (source) => (source as ReadSource).facts));
  return {
    faults,
    matches,
    checked: quotations.length + amounts.length,
    isConfirmed,
    operands: [...own.values()],
    formulas: faults.length > 0 ? [] : unfinished,
  };
}
