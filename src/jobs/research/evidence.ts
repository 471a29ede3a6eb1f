import { isRecord } from "../../core/codec.js";
import { ReflexionError } from "../../core/errors.js";
import type { Awaitable, Context } from "../../core/roles.js";
import type { Passage } from "../../documents/options.js";
import type { Section } from "../../prompts/prompt.js";
import { wordsOf } from "../../search/terms.js";

/** A passage, under the number by which an answer cites it. */
export type Source = Passage & { n: number };

export type Retriever = (query: string, context: Context) => Awaitable<readonly Passage[]>;

/** What the rounds so far have gathered. */
export interface Gathered {
  /** Each passage once, under the number that it first got. */
  sources: Source[];
  searched: string[];
  /** What the open facts would be searched by next, less what was searched. */
  queries: string[];
  /** Every fact was found, though it may have been stated wrongly. */
  isComplete: boolean;
  /** The passages have lines that were not yet shown for an open fact. */
  hasUnread?: boolean;
}

export function unsearched(queries: readonly string[], searched: readonly string[]): string[] {
  const keyOf = (query: string): string => wordsOf(query).sort().join(" ");
  const seen = new Set(searched.map(keyOf));
  return queries.filter((query) => !seen.has(keyOf(query)) && seen.add(keyOf(query)));
}

const hasText = (value: unknown): boolean => isRecord(value) && typeof value.text === "string";

/** Runs the queries side by side. Returns all sources, and those just found, best first. */
export async function gather(
  queries: readonly string[],
  known: readonly Source[],
  retriever: Retriever,
  context: Context,
  name = "search",
): Promise<{ sources: Source[]; found: Source[] }> {
  const searches = queries.map((query, index) => {
    const retrieve = async (inner: Context): Promise<{ query: string; passages: Passage[] }> => {
      const passages = await retriever(query, inner);
      if (Array.isArray(passages) && passages.every(hasText)) return { query, passages };
      throw new ReflexionError("role", "A retriever must return a list of { file, page, text }.");
    };
    return context.effect(`${name}-${index + 1}`, query, retrieve, "search");
  });
  const ranked = (await Promise.all(searches)).flatMap(({ passages }) =>
    passages.map((passage, rank) => ({ passage, rank })),
  );
  const keyOf = ({ file, page, text }: Passage): string => JSON.stringify([file, page, text]);
  const sources = new Map(known.map((source) => [keyOf(source), source]));
  let last = Math.max(0, ...known.map(({ n }) => n));
  const found = new Set<Source>();
  for (const { passage } of ranked.sort((a, b) => a.rank - b.rank)) {
    const { file = "unknown", page = 1, text, metadata } = passage;
    const key = keyOf({ file, page, text });
    const source = sources.get(key) ?? { n: ++last, file, page, text, metadata };
    sources.set(key, source);
    found.add(source);
  }
  return { sources: [...sources.values()], found: [...found] };
}

export function toSection({ n, file, page, text, metadata = {} }: Source): Section {
  const { periodEnd, fiscalPeriod } = metadata;
  const about = [
    `${file.split(/[/\\]/).at(-1)}, page ${page}`,
    periodEnd && `period ended ${periodEnd}`,
    fiscalPeriod && `fiscal ${fiscalPeriod}`,
  ];
  return {
    label: `Passage [${n}]`,
    text: `${about.filter(Boolean).join("; ")}\n${text}`,
    elastic: true,
  };
}
