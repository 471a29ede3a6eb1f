import { wordsOf } from "../search/terms.js";
import type { Metadata } from "./blocks.js";
import { formIn, ORDINALS } from "./metadata.js";

/** Metadata that a document must have: for each key, this value or one of these. Case is ignored. */
export type Filter = Record<string, string | readonly string[]>;

const squashed = (text: string): string =>
  wordsOf(text)
    .filter((word) => word !== "and")
    .join("");

export function matches(metadata: Metadata, filter: Filter): boolean {
  return Object.entries(filter).every(([key, wanted]) =>
    [wanted].flat().some((value) => squashed(`${value}`) === squashed(metadata[key] ?? "")),
  );
}

/** Maps every run of up to `longest` words, joined without spaces, to its words. */
export function phrasesIn(text: string, longest: number): Map<string, string[]> {
  const words = wordsOf(text).filter((word) => word !== "and");
  const phrases = new Map<string, string[]>();
  for (let start = 0; start < words.length; start++) {
    for (let end = start + 1; end <= Math.min(words.length, start + longest); end++) {
      const run = words.slice(start, end);
      phrases.set(run.join(""), run);
    }
  }
  return phrases;
}

/** Returns a function that finds the words of the query that name a document's company. */
export function companyFinder(query: string): (metadata: Metadata) => string[] | undefined {
  const phrases = phrasesIn(query, 4);
  const capitals = new Set(
    query.match(/\b[A-Z][A-Za-z]{0,3}[A-Z]\b/g)?.map((word) => word.toUpperCase()),
  );
  return ({ company, ticker = "" }) =>
    company
      ? (phrases.get(squashed(company)) ??
        (capitals.has(ticker) ? [ticker.toLowerCase()] : undefined))
      : undefined;
}

/** In four digits, also for FY24. */
export function yearsIn(text: string): string[] {
  return Array.from(
    text.matchAll(/(?<!\d)((?:19|20)\d\d)(?!\d)|\bFY ?'?(\d\d)(?!\d)/gi),
    ([, full, short]) => full ?? `20${short}`,
  );
}

export const isFiscal = (query: string): boolean => /\bfiscal|\bFY/i.test(query);

/** Narrows by what the query says of period and form, skipping any step that would leave nothing. */
function narrowed<T extends { metadata: Metadata }>(documents: T[], query: string): T[] {
  const years = yearsIn(query);
  const quarters = Array.from(
    query.matchAll(/(?<![a-z])Q([1-4])(?!\d)|\b(first|second|third|fourth) (?:fiscal )?quarter/gi),
    ([, digit, word = ""]) => `Q${digit ?? ORDINALS.indexOf(word.toLowerCase()) + 1}`,
  );
  const periodOf = ({ fiscalPeriod, quarter, year }: Metadata): (string | undefined)[] =>
    isFiscal(query) && fiscalPeriod ? fiscalPeriod.split(" ") : [quarter, year];
  const form = /\d/.test(formIn(query) ?? "") ? formIn(query) : undefined;
  const steps: ((metadata: Metadata) => boolean)[] = [
    (metadata) => years.includes(periodOf(metadata)[1] ?? ""),
    (metadata) => metadata.form === form,
    (metadata) => quarters.includes(periodOf(metadata)[0] ?? ""),
    // A year with no quarter means the whole year.
    (metadata) =>
      years.length > 0 &&
      quarters.length === 0 &&
      !/\b(quarter|months)/i.test(query) &&
      metadata.form !== "10-Q",
  ];
  return steps.reduce((left, step) => {
    const kept = left.filter(({ metadata }) => step(metadata));
    return kept.length > 0 ? kept : left;
  }, documents);
}

/**
 * The documents that a query is about: a group for each company that it names, and the words that
 * named them. Documents that state no company or year are never ruled out by one.
 */
export function inferGroups<T extends { metadata: Metadata }>(
  documents: T[],
  query: string,
): { groups: T[][]; named: string[] } {
  const find = companyFinder(query);
  const byCompany = new Map<string, T[]>();
  const named = new Set<string>();
  for (const document of documents) {
    const words = find(document.metadata);
    if (!words) continue;
    for (const word of words) named.add(word);
    const group = byCompany.get(words.join("")) ?? [];
    byCompany.set(words.join(""), group);
    group.push(document);
  }
  const general = documents.filter(({ metadata }) => !metadata.company);
  const groups =
    byCompany.size > 0
      ? [...byCompany.values()]
      : [documents.filter(({ metadata }) => metadata.company)];
  // The name stays a search term if some documents state no company, as they may mention it.
  return {
    groups: groups.map((group) => [...narrowed(group, query), ...general]),
    named: general.length > 0 ? [] : [...named],
  };
}
