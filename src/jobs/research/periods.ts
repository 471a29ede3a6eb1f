// Whether a claim names the period that heads its figure's column.
import { datesIn, isSameDate } from "./dates.js";
import type { Fact } from "./facts.js";
import type { Figure } from "./figures.js";

/** With its months. A span up to a date has none that is known. */
const SPANS: [RegExp, number][] = [
  [/\b((three|3)[ -]months?|(13|14|thirteen)[ -]weeks?|quarter(ly)?|Q[1-4])\b/i, 3],
  [/\b((six|6)[ -]months?|(26|27)[ -]weeks?|(first|second)[ -]half|half[ -]year|H[12])\b/i, 6],
  [/\b((nine|9)[ -]months?|(39|40)[ -]weeks?)\b/i, 9],
  [/\b((twelve|12)[ -]months?|(52|53)[ -]weeks?|(?<!half.)years? ended|full[ -]year|TTM)\b/i, 12],
  [/\b(to[ -]date|YTD|through|so far|as of|cumulative\w*)\b/i, 0],
];
/** A comparison speaks of two periods. */
const COMPARES =
  /\b(prior|previous|earlier|last|ago|compared|versus|vs|from (\S+ )?\W?\d)|[=÷]|\d\W*\//i;

/** How many months a text's period has, if it names just one length. */
export function monthsIn(text: string): number | undefined {
  const found = SPANS.filter(([pattern]) => pattern.test(text));
  return found.length === 1 ? found[0]?.[1] || undefined : undefined;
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
    return new Map(
      COMPARES.test(claim) ? [] : amounts.map((figure) => [figure, years[0]?.value as number]),
    );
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

/**
 * What the claim says of a figure's period, if that heads another column and not the fact's own.
 * `year` is the one that it gives this figure.
 */
export function periodNamedInstead(
  { cell }: Fact,
  claim: string,
  year: number | undefined,
): string | undefined {
  if (!cell) return undefined;
  /** `fits` gives undefined for a header that says nothing of it. */
  const isElsewhere = (fits: (header: string) => boolean | undefined): boolean =>
    fits(cell.column) === false && cell.columns.some(fits);
  const months = monthsIn(claim);
  if (
    months &&
    isElsewhere((header) => (monthsIn(header) ? monthsIn(header) === months : undefined))
  )
    return `${months} months`;
  if (
    year &&
    isElsewhere((header) =>
      /\b(19|20)\d\d\b/.test(header) ? header.includes(`${year}`) : undefined,
    )
  )
    return `${year}`;
  const [date, ...others] = datesIn(claim);
  const isOnlyPeriod = date && others.length === 0 && year && date.year === `${year}`;
  const hasDate = (header: string): boolean | undefined => {
    const [own] = datesIn(header);
    return own && date && isSameDate(own, date);
  };
  return isOnlyPeriod && isElsewhere(hasDate) ? date.text : undefined;
}
