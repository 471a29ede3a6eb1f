import { UNITS } from "../../documents/blocks.js";
import { DATE } from "./dates.js";
import {
  anyWord,
  CURRENCIES,
  MAGNITUDE_LETTERS,
  MAGNITUDES,
  UNITS_OF_MEASURE,
  type Unit,
} from "./units.js";

/** A number as a text gives it. */
export interface Figure {
  /** As written, without any brackets around it, and where. */
  text: string;
  index: number;
  end: number;
  /** Without its sign or its scale. Basis points are given as a percentage. */
  value: number;
  /** Half of its last digit: how far rounding can have moved it. */
  tolerance: number;
  /** From a word after it, such as `billion`. */
  scale?: number;
  currency?: string;
  unit?: Unit;
  /** Brackets mean a negative in accounts, and an aside in prose. */
  sign: "plus" | "minus" | "brackets";
  isPercent: boolean;
  /** A bare number from 1900 to 2099. */
  isYear: boolean;
}

/** Numbers that are names: citations, forms, sections, quarters, and the marks of a list. */
const NOT_FIGURES = new RegExp(
  [
    String.raw`\[\^?\d+(?:\s*[,;–-]\s*\d+)*\]`,
    String.raw`(?<=\b(?:19|20)\d\d)[-–/]\d\d\b(?![,.]\d)`,
    String.raw`\b\d\d?-[KQF]\b|\b\d\d?[KQkq](?= (?:filing|report|form))|\b\d\d?(?:st|nd|rd|th)\b|(?<=[A-Z]{2}-)\d+\b`,
    String.raw`\b(?:[Ii]tem|[Nn]ote|[Pp]ages?|pp?\.|[Pp]art|[Ss]ection|[Cc]lause|[Aa]rticle|[Tt]able|[Ff]igure|[Ee]xhibit) \d+(?:\.\d+)*(?![\d,]\d)`,
    String.raw`^[ \t#>*]*\d\d?[.)] `,
  ].join("|"),
  "gm",
);
const SIGN = "[$€£¥₹₽₩]";
const CODE = String.raw`\b(?:USD|EUR|GBP|JPY|CNY|RMB|INR|CHF)`;
const PERCENT = String.raw`%|per ?cent(?:age points?)?\b|prozent|por ciento|pour cent|процент[а-я]*`;
const DIGITS = [
  String.raw`\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3})+(?!\d)(?:[.,]\d+)?`,
  String.raw`\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}(?!\d)`,
  String.raw`\d{1,3}(?:(?:,\d\d)*,\d{3})+(?!\d)(?:\.\d+)?`,
  String.raw`\d+(?:\.\d+|,\d+(?!,?\d))?|\.\d+`,
].join("|");
const FIGURE = new RegExp(
  String.raw`(?<open>(?<outer>${SIGN})?\s?\(\s?)?(?<core>(?<minus>(?<![\w)%])[-−–](?=${SIGN}?\d))?(?:(?<currency>${SIGN}|${CODE})\s?)?(?<inner>(?<=${SIGN})[-−])?` +
    String.raw`(?<!\d[.,]|\d|[A-Za-z](?<!${CODE}))(?<digits>${DIGITS})(?<early>(?<=\(.{1,30})\s?\)(?=\s?(?:%|[mb]illion)))?` +
    String.raw`(?:[\s-]?(?:(?<percent>${PERCENT})|(?<points>basis points?\b|bps?\b)|(?<word>${anyWord(MAGNITUDES.keys())})\.?(?=\s?[€$]|\seuro|\sруб)|(?<plain>${anyWord(MAGNITUDES.keys())}))|(?<letter>mm|[kmbt])\b)?` +
    String.raw`(?:\s?(?:de |d')?(?<after>${anyWord(CURRENCIES.keys())})(?!\s?\(?\d)|[\s-]?(?<unit>${anyWord(UNITS_OF_MEASURE.keys(), "s?")}))?)(?<late>\s?\))?`,
  "dgi",
);
const RANGE = /^(\s?[–—]\s?|-|\s(to|and|bis|a|à|до)\s|至|到)$/;

/** Whether a text writes 1.234,5 for 1,234.5; undefined if none of its numbers shows it. */
export function hasDecimalComma(text: string): boolean | undefined {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const commas = count(
    /(?<![\d,[])\d+,\d\d?(?![\d,\]])|\d\.\d{3}\.\d{3}|\d\s?(Mio|Mrd|млн|млрд|millones|€(?!\s?\d))/g,
  );
  const points = count(/\d\.\d\d?(?![\d.])|\d,\d{3},\d{3}|[$£]\d+,\d{3}/g);
  return commas === points ? undefined : commas > points;
}

function numberOf(
  digits: string,
  isComma: boolean,
): { value: number; whole: string; decimals: number } {
  const [, mark, rest = ""] = /([.,])(\d+)$/.exec(digits) ?? [];
  const before = digits.slice(0, -rest.length - 1);
  // Only one mark, with three digits after it, can be read both ways.
  const isDecimal =
    mark !== undefined &&
    !before.includes(mark) &&
    (rest.length !== 3 || !/^[1-9]\d{0,2}$/.test(before) || (mark === ",") === isComma);
  const whole = (isDecimal ? before : digits).replace(/\D/g, "");
  return {
    value: Number(`${whole}.${isDecimal ? rest : 0}`),
    whole,
    decimals: isDecimal ? rest.length : 0,
  };
}

function toFigure(match: RegExpExecArray, plain: string, isComma: boolean): Figure {
  const {
    open,
    outer,
    core = "",
    minus,
    inner,
    currency,
    early,
    late,
    digits = "",
    ...rest
  } = match.groups ?? {};
  const { percent, points, word = rest.plain, letter = "", after, unit = "" } = rest;
  const [index = 0, end = 0] = match.indices?.groups?.core ?? [];
  const { value, whole, decimals } = numberOf(digits, isComma);
  const isRough = /\b(about|around|approximately|roughly|nearly|almost|some)\s*$|~$/i.test(
    plain.slice(Math.max(0, index - 16), index),
  );
  const zeros = isRough && decimals === 0 ? whole.length - whole.replace(/0+$/, "").length : 0;
  const share = points ? 0.01 : 1;
  const money = CURRENCIES.get((currency ?? outer ?? after ?? "").toLowerCase());
  // "$5 mm" is money, and "5mm" a length.
  const short = (letter || (money && /^m+$/i.test(unit) ? unit : "")).toLowerCase();
  const scale = word
    ? MAGNITUDES.get(word.toLowerCase())
    : letter === "mm" && !money
      ? undefined
      : MAGNITUDE_LETTERS[short];
  const name = (unit || (scale ? "" : letter)).toLowerCase();
  return {
    text: core.replace(/[()]/g, ""),
    index,
    end,
    value: value * share,
    tolerance: 0.5 * 10 ** (zeros - decimals) * share,
    scale,
    currency: money,
    unit: money
      ? undefined
      : (UNITS_OF_MEASURE.get(name) ?? UNITS_OF_MEASURE.get(name.replace(/s$/, ""))),
    sign: minus || inner ? "minus" : open && (early || late) ? "brackets" : "plus",
    isPercent: Boolean(percent || points),
    isYear: /^(19|20)\d\d$/.test(core),
  };
}

const blank = (text: string): string => " ".repeat(text.length);

export function figuresIn(
  text: string,
  isComma: boolean = hasDecimalComma(text) ?? false,
): Figure[] {
  // Each replacement keeps the length, so that places in it are places in the text.
  const plain = text
    .replace(/[０-９％．]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\*\*|_|\b(FY|CY)(?=\d{4})/g, blank)
    .replace(/\b(FY|CY) ?\d\d\b/g, blank)
    .replace(DATE, (date) => date.replace(/(?<!\d)\d\d?(?!\d)|[-/.]/g, blank))
    .replace(NOT_FIGURES, blank)
    .replace(/(?<=(?<![\d,.])\d{1,3}(?: \d{3}){0,5}) (?=\d{3}(?!\d))/g, isComma ? "\u00a0" : " ");
  const figures: Figure[] = [];
  for (const match of plain.matchAll(FIGURE)) {
    const figure = toFigure(match as RegExpExecArray, plain, isComma);
    const last = figures.at(-1);
    const gap = last ? plain.slice(last.end, figure.index) : "";
    const isBare = last && !last.isYear && !last.isPercent && !last.scale && !last.unit;
    // In "4-7%", the first has the unit of the second.
    if (
      isBare &&
      last.value < figure.value &&
      100 * last.value >= figure.value &&
      RANGE.test(gap)
    ) {
      const { scale, unit, isPercent, currency = last.currency } = figure;
      if (!(isPercent && last.currency)) Object.assign(last, { scale, unit, isPercent, currency });
    }
    if (last?.text === "10" && gap === "^") {
      const value = 10 ** (figure.sign === "minus" ? -figure.value : figure.value);
      const { end, unit, text } = figure;
      Object.assign(last, { end, unit, text: `10^${text}`, value, tolerance: value / 2000 });
      continue;
    }
    // Chinese, Japanese and Korean write one number in parts: 1亿2000万.
    if (
      last?.scale &&
      figure.scale &&
      figure.scale < last.scale &&
      /^ ?$/.test(gap) &&
      /[^\0-\u2fff]$/.test(last.text)
    ) {
      const value = (last.value * last.scale) / figure.scale + figure.value;
      Object.assign(last, figure, {
        index: last.index,
        text: last.text + gap + figure.text,
        value,
      });
    } else figures.push(figure);
  }
  return figures;
}

const DECLARED = new RegExp(
  String.raw`${UNITS.source}|[$€£] ?(M|B|K|bn|million|billion)\b|([$€£]|\bRMB|\bUSD) ?['’]?(000)|单位[:：] ?(万|亿|千|百万)`,
  "gi",
);

/** The scale that a table or a passage declares: `(in millions)`, `€m` or `$'000`. */
export function declaredScales(text: string): number[] {
  const scales = Array.from(text.matchAll(DECLARED), (match) => {
    const word = (match.findLast(Boolean) ?? "").toLowerCase();
    return MAGNITUDES.get(word) ?? MAGNITUDE_LETTERS[word] ?? 1e3;
  });
  return [...new Set(scales)];
}
