// When two answers are the same: for `equals`, votes, and all that scores against a right answer.
import { circularDeepEqual } from "fast-equals";
import { isNestedTooDeep, isRecord, parseJson, STRING_OR_NUMBER, TAG } from "./codec.js";

const FINAL_STOP = /(?<=[^.\s])[.。]$/;
/** A word, with any marks between its digits; or any other character that is no space. */
const TOKEN = /[\p{L}\p{M}\p{N}_]+(?:(?<=\d)[.,:/]\d+)*|\S/gu;
const FULL_WIDTH = /[\uff01-\uff5e]+/g;
const FENCED = /^(`{3,}|~{3,})(?:json\w?)?(?![`~])([\s\S]*)\1$/i;
const NUMERAL = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;

/** A space counts only where it parts two words or numbers. */
const folded = (text: string): string =>
  text
    .replace(FULL_WIDTH, (wide) => wide.normalize("NFKC"))
    .normalize("NFC")
    .toLowerCase()
    .trim()
    .replace(FINAL_STOP, "")
    .match(TOKEN)
    ?.join(" ") ?? "";

/** One spelling for each number, however many digits it has. */
function spelling(numeral: string): string {
  const [, sign, whole = "", fraction = "", exponent = 0] = NUMERAL.exec(numeral) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/(?<!0)0+$/, "");
  return digits && `${sign}${significant}e${Number(exponent) + digits.length - fraction.length}`;
}

/** The number or, where that would round it, a record of its digits. */
function exactly(numeral: string): unknown {
  const [number, digits] = [Number(numeral), spelling(numeral)];
  return spelling(`${number}`) === digits ? number : { [TAG]: digits };
}

function formOfValue(value: unknown): unknown {
  if (typeof value === "string") return folded(value);
  if (typeof value === "bigint") return exactly(`${value}`);
  if (Array.isArray(value)) return value.map(formOfValue);
  if (!isRecord(value)) return value;
  if (typeof value.toJSON === "function") return formOfValue(value.toJSON());
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return value;
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(
    fields.map(([key, item]) => [key, key === TAG ? item : formOfValue(item)]),
  );
}

function formOf(value: unknown, isNumberMeant: boolean): unknown {
  if (typeof value !== "string") return formOfValue(value);
  const json = (FENCED.exec(value.trim())?.[2] ?? value).trim().replace(FINAL_STOP, "");
  // Unless a number is meant, 1.10 may be a version or a section.
  if (NUMERAL.test(json))
    return isNumberMeant || /^-?\d+$/.test(json) || json === `${Number(json)}`
      ? exactly(json)
      : folded(json);
  const held = parseJson(/^\w+$/.test(json) ? json.toLowerCase() : json);
  if (held === undefined || isNestedTooDeep(held)) return folded(value);
  if (typeof held === "string") return formOf(held, isNumberMeant);
  if (typeof held !== "object" || held === null) return held;
  const exact = json.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') ? token : JSON.stringify(exactly(token)),
  );
  return formOfValue(JSON.parse(exact));
}

/** Plain data that is the same for answers that are equal, if they are plain data themselves. */
export const comparable = (value: unknown): unknown => formOf(value, false);

/**
 * JSON is compared as values, and JSON text, fenced or not, is the value that it holds. Text, also
 * within JSON, may differ in case, width, spacing and a final stop. "1.10" equals the number 1.1, but not
 * the text "1.1".
 */
export function isEqual(a: unknown, b: unknown): boolean {
  const isNumberMeant = [a, b].some((each) => ["number", "bigint"].includes(typeof each));
  return circularDeepEqual(formOf(a, isNumberMeant), formOf(b, isNumberMeant));
}
