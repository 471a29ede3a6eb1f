import { stemmer } from "stemmer";

export const STOP_WORDS = new Set(
  `a about above after again all also am an and any are as at be because been before being below
  between both but by can could did do does doing down during each for from further had has have
  having he her here him his how i if in into is it its itself just may me might more most must my
  no nor not of off on once only or other our out over own s same shall she should so some such t
  than that the their them then there these they this those through to too under until up us very
  was we were what when where which while who whom why will with would you your`.split(/\s+/),
);

/** Each stands at the place of its value. */
export const NUMBER_WORDS =
  "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

/** Scripts that are written without spaces, and so are matched by pairs of characters. */
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

const ASCII = /^[\t-~]*$/;
/** A longer word may be a slice that keeps its whole text in memory. */
const REMEMBERED = { letters: 12, words: 30_000 };

/** Most words come again and again, so what is worked out from one is kept. */
export function perWord(work: (word: string) => string): (word: string) => string {
  const known = new Map<string, string>();
  return (word) => {
    let value = known.get(word);
    if (value !== undefined) return value;
    value = work(word);
    if (known.size >= REMEMBERED.words) known.clear();
    if (word.length <= REMEMBERED.letters) known.set(word, value);
    return value;
  };
}

const stemOfLetters = perWord(stemmer);

/** Numbers and ids have no ending, and seldom come again. */
export const stemOf = (word: string): string =>
  (word[word.length - 1] as string) <= "9" ? word : stemOfLetters(word);

/** Without case or accents. Passages and queries must both go through it. */
export function plainText(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();
}

const UNSPACED_RUN = /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+)/u;

/** A text's words in order, without case or accents. */
export function wordsOf(text: string): string[] {
  if (ASCII.test(text)) return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const plain = plainText(text);
  const words: string[] = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  if (!UNSPACED.test(plain)) return words;
  return words
    .flatMap((word) => word.split(UNSPACED_RUN).filter(Boolean))
    .flatMap((word) =>
      UNSPACED.test(word) && word.length > 2
        ? Array.from(word.slice(1), (_, index) => word.slice(index, index + 2))
        : word,
    );
}

/** The words with a space on both sides of each, so that `includes` matches only whole words. */
export const paddedWords = (text: string): string => ` ${wordsOf(text).join(" ")} `;

/** A text's distinct words in order, without stop words. */
export function contentWords(text: string): string[] {
  return [...new Set(wordsOf(text).filter((word) => !STOP_WORDS.has(word)))];
}

/** The distinct stems of a text's words, without stop words. */
export function termsOf(text: string): string[] {
  return [...new Set(contentWords(text).map(stemOf))];
}

/** Jaccard similarity: the shared terms as a fraction of all the terms of both. */
export function overlap(a: readonly string[], b: readonly string[]): number {
  const inB = new Set(b);
  const shared = a.filter((term) => inB.has(term)).length;
  return shared / (a.length + b.length - shared || 1);
}
