const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = String.raw`(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?:,? (?:19|20)\d\d\b)?`;

export const DATE: RegExp = new RegExp(
  [
    String.raw`\b${MONTH}\s${DAY}\b(?![,.]?\d)${YEAR}`,
    String.raw`(?<![\d,.$])\b${DAY}\s(?:of )?${MONTH}${YEAR}`,
    String.raw`\b(?:19|20)\d\d-\d\d-\d\d\b|\b\d\d?[/.]\d\d?[/.](?:19|20)\d\d\b|(?:\d{4}年)?\d\d?月\d\d?日`,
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
    const isAmbiguous = /^\d\d?[/.]/.test(date);
    const days = month
      ? [`${month}-${first}`]
      : [`${first}-${second}`, ...(isAmbiguous ? [`${second}-${first}`] : [])];
    return { text: date, days, year };
  });
}

export function isSameDate(a: StatedDate, b: StatedDate): boolean {
  return a.days.some((day) => b.days.includes(day)) && (!a.year || !b.year || a.year === b.year);
}
