// What matching needs to know of languages other than English.
import { createRequire } from "node:module";
import { STOP_WORDS, UNSPACED, wordsOf } from "./terms.js";

const LANGUAGES = [
  "spa",
  "por",
  "fra",
  "ita",
  "deu",
  "nld",
  "swe",
  "dan",
  "fin",
  "pol",
  "ces",
  "ron",
  "hun",
  "tur",
  "ind",
  "vie",
  "rus",
  "ukr",
  "ell",
  "ara",
  "fas",
  "heb",
  "hin",
] as const;

/** The longer words of these lists are often words of substance. */
export const SMALL_WORD_LETTERS = 4;
/** Most endings in Cyrillic, Greek and the like fall after this many letters. */
const STEM_LETTERS = 5;
/** Korean joins particles to a noun, which most often has two syllables. */
const STEM_SYLLABLES = 2;

const NOT_LATIN = /(?!\p{sc=Latin})\p{L}/u;

let smallWords: Set<string>[] | undefined;

/** Loaded at first need, as importing the lists would slow every start. */
function loadSmallWords(): Set<string>[] {
  const lists: typeof import("stopword") = createRequire(import.meta.url)("stopword");
  const isSmall = ({ length }: string): boolean => length <= SMALL_WORD_LETTERS;
  return LANGUAGES.map((language) => new Set(wordsOf(lists[language].join(" ")).filter(isSmall)));
}

/** The small words of the language that `words` are in; undefined if that is English or unknown. */
export function foreignSmallWords(words: readonly string[]): ReadonlySet<string> | undefined {
  const hitsIn = (list: ReadonlySet<string>): number =>
    words.filter((word) => list.has(word)).length;
  const english = hitsIn(STOP_WORDS);
  if (4 * english >= words.length) return undefined;
  smallWords ??= loadSmallWords();
  // One word proves nothing: "die", "per" and "sin" are English too.
  let [best, most]: [Set<string> | undefined, number] = [undefined, Math.max(1, english)];
  for (const list of smallWords) if (hitsIn(list) > most) [best, most] = [list, hitsIn(list)];
  return best;
}

/** Whether a text is in another language than English, as far as its script and small words show. */
export function isForeign(words: readonly string[]): boolean {
  return words.some((word) => NOT_LATIN.test(word)) || foreignSmallWords(words) !== undefined;
}

/** Cuts the ending off a word in a script that the English stemmer leaves alone. */
export function withoutEnding(word: string): string {
  if (!NOT_LATIN.test(word) || UNSPACED.test(word)) return word;
  const length = /\p{sc=Hangul}/u.test(word) ? STEM_SYLLABLES : STEM_LETTERS;
  return [...word.normalize("NFC")].slice(0, length).join("");
}

/** As `isForeign`, for a longer text, in which a foreign name or a Greek letter means nothing. */
export function isMostlyForeign(text: string): boolean {
  const words = wordsOf(text).filter((word) => /\p{L}/u.test(word));
  if (2 * words.filter((word) => NOT_LATIN.test(word)).length > words.length) return true;
  const small = foreignSmallWords(words);
  return small !== undefined && 6 * words.filter((word) => small.has(word)).length > words.length;
}

/** For full-text search: such a word as `start*`, which also finds its other forms. */
export function withAnyEnding(word: string): string {
  const start = withoutEnding(word);
  const isLongEnough =
    start.length >= (/\p{sc=Hangul}/u.test(word) ? STEM_SYLLABLES : STEM_LETTERS - 1);
  return NOT_LATIN.test(word) && !UNSPACED.test(word) && isLongEnough ? `${start}*` : word;
}
