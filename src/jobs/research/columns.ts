// Which of a table's columns a question means.
import type { Metadata } from "../../documents/blocks.js";
import { isFiscal, yearsIn } from "../../documents/filters.js";
import { type Cell, headingOf } from "./cells.js";
import { datesIn, isSameDate } from "./dates.js";
import { monthsIn } from "./periods.js";

const PART_OF_A_YEAR =
  /(?<![a-z])(Q[1-4]|H[12])(?!\d)|\b(quarter|months?|weeks?|half|YTD|to[ -]date)/i;

/** The years that a question names, as a document's columns would: a fiscal year may end in another. */
function yearsMeant(question: string, { fiscalPeriod, periodEnd }: Metadata): number[] {
  const [own, dated] = [fiscalPeriod, periodEnd].map((text) => yearsIn(text ?? "")[0]);
  const shift = isFiscal(question) && own && dated ? Number(own) - Number(dated) : 0;
  return yearsIn(question).map((year) => Number(year) - shift);
}

/** False if the cell's column is headed by another year, date or length of period than the question names. */
export function isOfPeriod({ column }: Cell, question: string, metadata: Metadata = {}): boolean {
  const [asked, headed] = [yearsMeant(question, metadata), yearsIn(column).map(Number)];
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

/** Among the columns of one year: that of the document's own date, and for a whole year an annual report's. */
export function isUsualColumn(
  { column }: Cell,
  question: string,
  { periodEnd, quarter }: Metadata = {},
): boolean {
  const [month, own] = [column, periodEnd ?? ""].map((text) =>
    Number.parseInt(datesIn(text)[0]?.days[0] ?? "", 10),
  );
  // A year of 52 weeks may end a few days into the next month.
  const isOwnDate = !month || !own || [0, 1, 11].includes(Math.abs(month - own));
  return isOwnDate && (!quarter || PART_OF_A_YEAR.test(question));
}
