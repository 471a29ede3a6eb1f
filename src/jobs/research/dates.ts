const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const NAMES =
  "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?";
const MONTH = String.raw`(?:${NAMES}|${NAMES.toUpperCase()})(?![A-Za-z])\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
/** A PDF's text may break a line within a date, or lose its spaces. */
const GAP = String.raw`[\s-]{0,3}`;
const YEAR = String.raw`(?:(?:,\s{0,3}|[\s-]{1,3})(?:19|20)\d\d\b)?`;

export const DATE: RegExp = new RegExp(
  [
    String.raw`(?<![A-Z])${MONTH}${GAP}${DAY}\b(?!\.\d|,\d{1,3}\b)${YEAR}`,
    String.raw`(?<![\d,.$])\b${DAY}${GAP}(?:(?:day )?of )?${MONTH}${YEAR}`,
    String.raw`\b(?:19|20)\d\d[-/]\d\d[-/]\d\d\b|\b\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|(?:\d{4}年)?\d\d?月\d\d?日`,
  ].join("|"),
  "g",
);

export interface StatedDate {
  text: string;
  /** As `month-day`. A date in numbers alone can be read in two ways. */
  days: string[];
  year?: string;
}

export function datesIn(text: string): StatedDate[] {
  return Array.from(text.matchAll(DATE), ([date]) => {
    const year = /\d{4}/.exec(date)?.[0];
    const [first, second] = (date.replace(/\d{4}/, "").match(/\d+/g) ?? []).map(Number);
    const month = MONTHS.indexOf(/[A-Z]../.exec(date)?.[0].toLowerCase() ?? "") + 1;
    const isAmbiguous = /^\d\d?[-/.]/.test(date);
    const days = month
      ? [`${month}-${first}`]
      : [`${first}-${second}`, ...(isAmbiguous ? [`${second}-${first}`] : [])];
    return { text: date, days, year };
  });
}

export function isSameDate(a: StatedDate, b: StatedDate): boolean {
  return a.days.some((day) => b.days.includes(day)) && (!a.year || !b.year || a.year === b.year);
}
