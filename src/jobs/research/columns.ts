// Which of a table's columns a question means.
import type { Metadata } from "../../documents/blocks.js";
import { isFiscal, yearsIn } from "../../documents/filters.js";
import { type Cell, headingOf } from "./cells.js";
import { datesIn, isSameDate } from "./dates.js";
import { monthsIn } from "./periods.js";

const PART_OF_A_YEAR =
  /(?<![a-z])(Q[1-4]|H[12])(?!\d)|\b(quarter|months?|weeks?|half|YTD|to[ -]date)/i;

const QUARTER_MS = (365.25 / 4) * 86_400_000;

/** The fiscal year and quarter that end at a column's date, counted from those of its quarterly report. */
function fiscalPeriodOf(
  column: string,
  { fiscalPeriod = "", periodEnd = "" }: Metadata,
): { year: number; quarter: number } | undefined {
  const [, quarter, year] = /^Q(\d) (\d{4})$/.exec(fiscalPeriod) ?? [];
  const [date] = year ? datesIn(column) : [];
  if (!date?.year) return undefined;
  const since = Date.parse(`${date.year}-${date.days[0]}`) - Date.parse(periodEnd);
  if (Number.isNaN(since)) return undefined;
  const count = 4 * Number(year) + Number(quarter) - 1 + Math.round(since / QUARTER_MS);
  return { year: Math.floor(count / 4), quarter: (count % 4) + 1 };
}

/** The years that head a column, as the question would name them: a fiscal year may end in another. */
function yearsHeading(column: string, question: string, metadata: Metadata): number[] {
  const fiscal = isFiscal(question) && fiscalPeriodOf(column, metadata);
  return fiscal ? [fiscal.year] : yearsIn(column).map(Number);
}

/** False if the cell's column is headed by another year, date or length of period than the question names. */
export function isOfPeriod({ column }: Cell, question: string, metadata: Metadata = {}): boolean {
  const [asked, headed] = [yearsIn(question).map(Number), yearsHeading(column, question, metadata)];
  if (asked.length > 0 && headed.length > 0 && !headed.some((year) => asked.includes(year)))
    return false;
  const [dates, [date]] = [datesIn(question), datesIn(column)];
  const isAllDated = dates.length > 0 && dates.length >= asked.length;
  if (date && isAllDated && !dates.some((each) => isSameDate(each, date))) return false;
  const [months, own] = [monthsIn(question), monthsIn(column)];
  const isWholeYear = asked.length > 0 && dates.length === 0 && !PART_OF_A_YEAR.test(question);
  return !own || own === (months ?? (isWholeYear ? 12 : own));
}

/** Whether part of a year is asked for, and nothing that heads the cell says that it is less than the whole. */
export function isWholeYearInstead(
  cell: Cell,
  caption: string,
  question: string,
  { quarter }: Metadata = {},
): boolean {
  const isBareYear = yearsIn(cell.column).length > 0 && datesIn(cell.column).length === 0;
  const isPart = quarter || PART_OF_A_YEAR.test(`${caption} ${headingOf(cell)}`);
  return (monthsIn(question) ?? 12) < 12 && isBareYear && !isPart;
}

/** Among the columns of one year: that of the document's own date, and for a whole year that of its end. */
export function isUsualColumn(
  { column }: Cell,
  question: string,
  metadata: Metadata = {},
): boolean {
  const { periodEnd, quarter } = metadata;
  if (quarter && !PART_OF_A_YEAR.test(question))
    return fiscalPeriodOf(column, metadata)?.quarter === 4;
  const [month, own] = [column, periodEnd ?? ""].map((text) =>
    Number.parseInt(datesIn(text)[0]?.days[0] ?? "", 10),
  );
  // A year of 52 weeks may end a few days into the next month.
  return !month || !own || [0, 1, 11].includes(Math.abs(month - own));
}
