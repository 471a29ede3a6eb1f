// The ways in which one field is held against its answer.
import { parseJson } from "../core/codec.js";
import { comparable, isEqual } from "../core/equality.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { asText } from "../core/text.js";
import type { Comparison } from "./options.js";

/** As year, month and day; undefined if it is no date, and null if day and month could be either way round. */
function dateIn(value: unknown, order?: string): string | null | undefined {
  const text = (value instanceof Date ? value.toISOString() : asText(value))
    .normalize("NFKC")
    .trim();
  const [, ...iso] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/.exec(text)?.map(Number) ?? [];
  if (iso.length > 0) return iso.join("-");
  const [, a = 0, b = 0, year] = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(text)?.map(Number) ?? [];
  if (year) {
    if (!order && a !== b && Math.max(a, b) <= 12) return null;
    return ((order ?? (a > 12 ? "dmy" : "mdy")) === "dmy" ? [year, b, a] : [year, a, b]).join("-");
  }
  // Only with a month's name, a day and a year, as `Date` makes a date of almost anything.
  const spelt = text.replace(/(?<=\d)(st|nd|rd|th)\b( of)?/gi, "");
  const isWhole =
    /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(spelt) &&
    /\b\d\d?\b/.test(spelt) &&
    /\d{4}/.test(spelt);
  const date = new Date(isWhole ? spelt : "");
  return Number.isNaN(date.getTime())
    ? undefined
    : [date.getFullYear(), date.getMonth() + 1, date.getDate()].join("-");
}

/** The one number in a text. Its last mark is the decimal point, unless that is a comma before three digits, or comes twice. */
export function numberIn(value: unknown): number {
  if (typeof value !== "string")
    return typeof value === "number" || typeof value === "bigint" ? Number(value) : Number.NaN;
  const [, sign, numeral = ""] =
    /^([^\d.,]*)(\.?\d(?:[\d.,' \u00a0\u202f]*\d)?)\D*$/.exec(value.normalize("NFKC").trim()) ?? [];
  const digits = numeral.replace(/[^\d.,]/g, "");
  const point = /^[1-9]\d{0,2}(,\d{3})+$|^\d+(\.\d{3}){2,}$/.test(digits)
    ? -1
    : digits.search(/[.,]\d*$/);
  const plain = digits.replace(/[.,]/g, (_, at) => (at === point ? "." : ""));
  return (/[-−(]/.test(sign ?? "") ? -1 : 1) * Number(plain || Number.NaN);
}

function setIn(value: unknown): string {
  const list = typeof value === "string" ? (parseJson(value) ?? value) : value;
  const items =
    typeof list === "string" ? list.split(/[,;|\n]/).filter((item) => item.trim()) : [list].flat();
  return [...new Set(items.map((item) => hash(comparable(item))))].sort().join();
}

/** Throws if the answer cannot be read in the way that was asked for. `name` is the field's. */
export function isSame(
  output: unknown,
  answer: unknown,
  how: Comparison | undefined,
  name: string,
): boolean {
  if (typeof how === "function") return how(output as never, answer as never) === true;
  const [kind, detail] = how?.split(":") ?? [];
  const unreadable = (remedy: string): Error =>
    usageError(
      `The answer ${JSON.stringify(asText(answer))} cannot be read as a ${kind}. ${remedy}`,
    );
  if (kind === "set") return setIn(output) === setIn(answer);
  if (kind === "date") {
    const wanted = dateIn(answer, detail);
    if (wanted) return dateIn(output, detail) === wanted;
    throw unreadable(
      wanted === null
        ? `Say whether the day comes first: --compare ${name}=date:dmy or date:mdy.`
        : "Write it as 2026-03-01.",
    );
  }
  if (kind !== "number") return isEqual(output, answer);
  const wanted = numberIn(answer);
  if (Number.isNaN(wanted)) throw unreadable("Write it as 1234.5.");
  const tolerance =
    Number.parseFloat(detail ?? "0") * (detail?.endsWith("%") ? Math.abs(wanted) / 100 : 1);
  // A little more, for what binary fractions lose.
  return Math.abs(numberIn(output) - wanted) <= tolerance * (1 + 1e-9);
}
