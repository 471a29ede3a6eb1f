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

let smallWords: { lists: Set<string>[]; listsOf: Map<string, number[]> } | undefined;

/** Loaded at first need, as importing the lists would slow every start. */
function loadSmallWords(): NonNullable<typeof smallWords> {
  const all: typeof import("stopword") = createRequire(import.meta.url)("stopword");
  const isSmall = ({ length }: string): boolean => length <= SMALL_WORD_LETTERS;
  const lists = LANGUAGES.map(
    (language) => new Set(wordsOf(all[language].join(" ")).filter(isSmall)),
  );
  const listsOf = new Map<string, number[]>();
  for (const [at, list] of lists.entries())
    for (const word of list) if (!listsOf.get(word)?.push(at)) listsOf.set(word, [at]);
  return { lists, listsOf };
}

/** The small words of the language that `words` are in; undefined if that is English or unknown. */
export function foreignSmallWords(words: readonly string[]): ReadonlySet<string> | undefined {
  const english = words.filter((word) => STOP_WORDS.has(word)).length;
  if (4 * english >= words.length) return undefined;
  smallWords ??= loadSmallWords();
  const hits = LANGUAGES.map(() => 0);
  for (const word of words)
    for (const at of smallWords.listsOf.get(word) ?? []) (hits[at] as number)++;
  const most = Math.max(...hits);
  // One word proves nothing: "die", "per" and "sin" are English too.
  return most > Math.max(1, english) ? smallWords.lists[hits.indexOf(most)] : undefined;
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
