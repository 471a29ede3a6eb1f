// Office keeps part of a text's meaning in its formatting. Here that is put into the characters.
import { codePoint } from "dingbat-to-unicode";

/** A stretch of text in one formatting. */
export interface Run {
  text: string;
  font?: string;
  /** Any but `superscript` and `subscript` is on the line. */
  position?: string;
}

/** Ticks and boxes come in many rare shapes, which read as the usual one. */
const MARKS = Object.entries({ "✓": "✔🗸", "✗": "🗶🗴", "☑": "🗹", "☒": "🗷🗵⌧⮽", "☐": "🞎🞏🞐◻□❑❒" });

/** In Wingdings, `ü` is a tick, and in Symbol, `m` is μ. Either may be stored from U+F000 on. */
function unicodeOf({ text, font = "" }: Run): string {
  if (!/^(symbol|webdings|wingdings)/i.test(font)) return text;
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (stored) => {
    const sign = codePoint(font, stored.charCodeAt(0) % 256)?.string ?? stored;
    return MARKS.find(([, shapes]) => shapes.includes(sign))?.[0] ?? sign;
  });
}

/** A caret keeps an exponent, or a note's number, apart from the figure or the word before it. */
function raised(text: string, before: string): string {
  if (/^(st|nd|rd|th|er?|re|ème|[oaºª])$/.test(text) && /\d$/.test(before)) return text;
  if (/^[23]$/.test(text) && /(?<!\p{L})([kcdm]?m|ft|in|mi|yd)$/u.test(before))
    return text === "2" ? "²" : "³";
  return /[\p{L}\d]/u.test(text) ? `^${text}` : text;
}

function lowered(text: string, before: string): string {
  if (/^\d+$/.test(text)) return text.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉".charAt(Number(digit)));
  return /\d$/.test(before) || /\d$/.test(text) ? `_${text}` : text;
}

/** As `10^6`, `m²` and `H₂O`. */
export function textOfRuns(runs: readonly Run[]): string {
  let [text, last, stretch] = ["", "", ""];
  for (const [at, run] of runs.entries()) {
    const next = runs[at + 1];
    stretch += unicodeOf(run);
    if (next && next.position === run.position) continue;
    const move = { superscript: raised, subscript: lowered }[run.position ?? ""];
    const moved = move ? stretch.replace(/\S(.*\S)?/s, (inner) => move(inner, last)) : stretch;
    text += move && /\d$/.test(moved) && /^\d/.test(next?.text ?? "") ? `${moved} ` : moved;
    [last, stretch] = [moved.slice(-4), ""];
  }
  return text;
}
