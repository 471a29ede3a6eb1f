import {
  foreignSmallWords,
  isForeign,
  SMALL_WORD_LETTERS,
  withoutEnding,
} from "../search/languages.js";
import {
  overlap,
  perWord,
  STOP_WORDS,
  stemOf,
  termsOf,
  UNSPACED,
  wordsOf,
} from "../search/terms.js";

/** Words of any task, advice or feedback. Sharing them says nothing about a subject. */
const GENERIC = new Set(
  termsOf(`always never write give make use using return answer task output result reply please ensure
  sure next time one get need want like new first check fail failure pass error wrong correct right
  expected got exit status printed nothing score attempt remember instead`),
);

/** Empty for a word that says nothing of a subject. */
const topicTerm = perWord((word) => {
  const stem = stemOf(word);
  return STOP_WORDS.has(word) || GENERIC.has(stem) || /^\d{1,2}$/.test(stem)
    ? ""
    : withoutEnding(stem);
});

/** The terms that say what a text is about. */
export function topicOf(text: string): string[] {
  const words = wordsOf(text);
  const small = foreignSmallWords(words);
  const terms = new Set<string>();
  for (const word of words) if (!small?.has(word)) terms.add(topicTerm(word));
  terms.delete("");
  return [...terms];
}

const FILLERS = new Set(termsOf("always please ensure make sure remember"));
const NEGATION = /\b(not|no|never|without|avoid|cannot)\b|n['’]t\b/gi;
/** Those that are no small word of their own, which counts anyway. */
const FOREIGN_NEGATION =
  /[不没沒别別勿无無非未않못없]|ない|ません|ไม่|อย่า|마세요|말고|никогда|нельзя|ніколи|(?<!\p{L})(nunca|jam[aá]i?s|nicht|niemals|kein\p{L}+|senza|nooit|zonder|aldrig|nigdy|evit\p{L}+|évit\p{L}+|vermeid\p{L}+|tidak|jangan|không)(?!\p{L})/giu;
/** Words, numbers and symbols that change the meaning of advice, though search ignores them. */
const QUALIFIER =
  /\b(before|after|above|below|over|under|only|off)\b|\w*\d[\w.]*\b|!?[<>=*/+%#]+|(?<!\w)--?\w+|(?<=["'`])\W(?=["'`])/gi;

/** Advice in a normal form, for detecting duplicates. */
export interface Fingerprint {
  terms: string[];
  /** Its negations, numbers and operators. Duplicates must agree on all of them. */
  qualifiers: string;
  /** Not English, so that any word which differs may be what turns its meaning. */
  foreign: boolean;
}

export function fingerprintOf(text: string): Fingerprint {
  const words = wordsOf(text);
  const foreign = isForeign(words);
  const terms = foreign
    ? [...new Set(words)]
    : termsOf(text.replace(NEGATION, " ")).filter((term) => !FILLERS.has(term));
  const qualifiers = (text.match(QUALIFIER) ?? []).map((word) =>
    word.toLowerCase().replace(/\.0+$/, ""),
  );
  if (foreign) {
    const small = words.filter((word) => word.length <= SMALL_WORD_LETTERS && !UNSPACED.test(word));
    qualifiers.push(...small.sort(), ...(text.toLowerCase().match(FOREIGN_NEGATION) ?? []));
  }
  return {
    terms: terms.length > 0 ? terms : [words.join(" ") || text],
    qualifiers: [text.match(NEGATION)?.length ?? 0, ...new Set(qualifiers)].join(" "),
    foreign,
  };
}

/** How alike two pieces of advice must be to count as duplicates. */
export const DUPLICATE = {
  /** By a person: a word may be added or missing, but not replaced by another. */
  written: { overlap: 0.8, substitutes: false },
  /** A model says the same thing a little differently each time. */
  learned: { overlap: 0.7, substitutes: true },
};

export type DuplicateRule = (typeof DUPLICATE)[keyof typeof DUPLICATE];

export function saysTheSame(a: Fingerprint, b: Fingerprint, rule: DuplicateRule): boolean {
  if (a.qualifiers !== b.qualifiers || overlap(a.terms, b.terms) < rule.overlap) return false;
  const inA = a.terms.filter((term) => b.terms.includes(term));
  const inB = b.terms.filter((term) => a.terms.includes(term));
  const substitutes = rule.substitutes && !a.foreign && !b.foreign;
  if (!substitutes && inA.length < Math.min(a.terms.length, b.terms.length)) return false;
  // "Prefer tabs to spaces" is not "prefer spaces to tabs": two terms that only trade places.
  return inA.filter((term, index) => term !== inB[index]).length !== 2;
}
