import { resolve } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import type { ModelControls } from "../core/model.js";
import { type NoOptions, omit, withDefaults } from "../core/options.js";
import { checkFields } from "../core/rules.js";
import { type EmbedderLike, embedAll, resolveEmbedder } from "../search/embedder.js";
import { isMostlyForeign, withAnyEnding } from "../search/languages.js";
import { Best, diversify, fuse } from "../search/ranking.js";
import { contentWords, overlap, termsOf } from "../search/terms.js";
import { dot, fromBytes } from "../search/vectors.js";
import type { DocumentStore, StoredFile, StoredPassage } from "../store/document-store.js";
import type { Store } from "../store/store.js";
import { isUnder, shownPath } from "../system/paths.js";
import { embedNeeded, embedPassages, type Need } from "./embedding.js";
import { inferGroups, matches, phrasesIn } from "./filters.js";
import { lookUp } from "./glossary.js";
import { refreshOutdated } from "./indexing.js";
import { type Passage, SEARCH_OPTIONS, type SearchOptions } from "./options.js";

const POOL = 50;
const ENGLISH_ONLY = /all-minilm/i;
const MAX_QUERY_CHARS = 4000;
const MAX_QUERY_WORDS = 64;
const DIVERSITY = 0.15;
/** How many of the best passages are read for the names of other documents. */
const HOPS_FROM = 2;

interface Query {
  text: string;
  /** Words for full-text search, and titles of which any may head a passage. */
  words: string[];
  titles: string[][];
  meaning?: { embedder: string; vector: Float32Array; embed(need: Need): Promise<unknown> };
}

/** The best passages for a query, by full text and by meaning, and unlike one another. */
export async function search(
  store: Store,
  query: string,
  options: SearchOptions = {},
): Promise<Required<Passage>[]> {
  checkFields(options, SEARCH_OPTIONS);
  if (typeof query !== "string" || !query.trim())
    throw usageError("The query is empty. Say what to look for.");
  const {
    top,
    filter = {},
    infer = true,
    under,
    scope,
    ...rest
  } = withDefaults(options, SEARCH_OPTIONS);
  const { embedder, rerank, signal = new AbortController().signal, onNotice, ...unread } = rest;
  unread satisfies NoOptions;
  const documents = store.documentsOf(scope);
  await refreshOutdated(store, { scope, signal, onNotice });
  const indexed = (await documents.files()).filter(({ problem }) => !problem);
  if (indexed.length === 0)
    throw usageError("No documents are indexed. Add --docs PATH, or run `reflexion index PATH`.");
  const keys = new Set(indexed.flatMap(({ metadata }) => Object.keys(metadata)));
  const unknown = Object.keys(filter).find((key) => !keys.has(key));
  if (unknown !== undefined)
    throw usageError(
      `No indexed document has a "${unknown}" to filter by. They have: ${[...keys].join(", ") || "none"}.`,
    );
  const roots = under?.map((path) => resolve(path));
  const files = indexed.filter(
    ({ path, metadata }) =>
      matches(metadata, filter) && (!roots || roots.some((root) => isUnder(path, root))),
  );

  const text = query.slice(0, MAX_QUERY_CHARS);
  const { groups, named } = infer ? inferGroups(files, text) : { groups: [files], named: [] };
  const { words: synonyms, titles } = lookUp(text);
  const all = contentWords(`${text.replace(/\b(FY|Q[1-4])(?=\d)/gi, "$1 ")} ${synonyms}`);
  const others = all.filter((word) => !named.includes(word));
  const words = (others.length > 0 ? others : all).slice(0, MAX_QUERY_WORDS).map(withAnyEnding);
  const controls = { signal, onNotice };
  const meaning = await meaningOf(documents, `${text} ${synonyms}`, embedder, controls);

  const wanted = rerank ? 3 * top : top;
  const rank = (group: StoredFile[]): Promise<Scored[]> =>
    ranked(documents, group, { text, words, titles, meaning }, wanted);
  let lists = await Promise.all(groups.map(rank));
  if (lists.every((list) => list.length === 0)) lists = [await rank(files)];

  // Take from the lists in turn, so that each company of a comparison gets passages.
  const turns = lists
    .flatMap((list) => list.map((each, turn) => ({ ...each, turn })))
    .sort((a, b) => a.turn - b.turn || b.score - a.score);
  const byNumber = new Map(files.map((file) => [file.n, file]));
  let passages = [...new Map(turns.map((each) => [each.n, each])).values()]
    .slice(0, wanted)
    .map(({ document, page, text: found }, index) => {
      const { path, metadata: stored } = byNumber.get(document) as StoredFile;
      // The names of what was left out must not pass for evidence.
      const metadata = omit(stored, "unreadParts");
      return { file: shownPath(path), page, text: found, score: 1 / (index + 1), metadata };
    });
  if (rerank && passages.length > 0) {
    const scores = await rerank(query, passages);
    if (scores.length !== passages.length || !scores.every(Number.isFinite))
      throw usageError("`rerank` must give one number for each passage.");
    passages = passages
      .map((passage, index) => ({ ...passage, score: scores[index] as number }))
      .sort((a, b) => b.score - a.score);
  }
  return passages.slice(0, top);
}

async function meaningOf(
  documents: DocumentStore,
  text: string,
  named: EmbedderLike | undefined,
  controls: ModelControls,
): Promise<Query["meaning"]> {
  // The index's own embedder may fail, but one that was asked for must work.
  const goWithout = (error: unknown): undefined => {
    controls.signal.throwIfAborted();
    if (named !== undefined) throw error;
    controls.onNotice?.(`${messageOf(error)} Searching by full text alone.`);
  };
  try {
    const embedder = resolveEmbedder(named ?? (await documents.embedder()));
    if (!embedder) return undefined;
    if (named !== undefined)
      await embedPassages(documents, embedder, await documents.unembedded(embedder.id), controls);
    return {
      embedder: embedder.id,
      vector: (await embedAll(embedder, [text], controls))[0] as Float32Array,
      embed: (need) => embedNeeded(documents, embedder, need, controls).catch(goWithout),
    };
  } catch (error) {
    return goWithout(error);
  }
}

type Scored = StoredPassage & { score: number };

async function ranked(
  documents: DocumentStore,
  files: StoredFile[],
  query: Query,
  count: number,
): Promise<Scored[]> {
  const within = files.map(({ n }) => n);
  const pool = Math.max(POOL, 2 * count);
  const byWords = await documents.match(within, { words: query.words }, pool);
  const rankings = [byWords];
  // An embedder that knows only English ranks other languages at random.
  const matched = await documents.passages(byWords.slice(0, 3));
  const isUnknownToIt =
    ENGLISH_ONLY.test(query.meaning?.embedder ?? "") &&
    isMostlyForeign(matched.map(({ text }) => text).join(" ") || query.text);
  if (query.meaning && !isUnknownToIt) {
    const { embedder, vector, embed } = query.meaning;
    await embed({ within, matches: byWords, count });
    const best = new Best<number>(pool);
    await documents.eachVector(embedder, within, (n, bytes) => {
      if (bytes.length === vector.byteLength) best.offer(n, dot(vector, fromBytes(bytes)));
    });
    rankings.push(best.items);
  }
  const scores = fuse(rankings);
  /** What is asked for by name counts for as much as a first place in every ranking. */
  const full = rankings.length * (fuse([[0]]).get(0) as number);
  const promote = (passages: readonly number[], share: number): void => {
    for (const n of passages) scores.set(n, (scores.get(n) ?? 0) + full * share);
  };
  for (const titles of query.titles)
    promote(await documents.match(within, { words: query.words, titles }, 2), 1.5);

  // Documents that the query names, and then those that its best passages name: an answer often takes two.
  const byTitle = new Map<string, number>();
  for (const { n, metadata } of files) {
    const name = (metadata.title ?? "").replace(/\s*\(.*\)$/, "");
    if (contentWords(name).length === 0) continue;
    const longest = [...phrasesIn(name, 12).keys()].reduce((a, b) => (b.length > a.length ? b : a));
    byTitle.set(longest, n);
  }
  const promoted = new Set<number>();
  const follow = async (text: string, share: number, from?: number): Promise<void> => {
    for (const phrase of phrasesIn(text, 8).keys()) {
      const document = byTitle.get(phrase);
      if (document === undefined || document === from || promoted.has(document)) continue;
      promoted.add(document);
      promote(await documents.match([document], { words: query.words }, 1), share);
    }
  };
  const best = (size: number): Promise<StoredPassage[]> => {
    const sorted = [...scores].sort(([, a], [, b]) => b - a);
    return documents.passages(sorted.slice(0, size).map(([n]) => n));
  };
  await follow(query.text, 0.5);
  for (const { text, document } of await best(HOPS_FROM)) await follow(text, 0.5, document);

  const candidates = (await best(pool)).map((passage) => ({
    ...passage,
    score: scores.get(passage.n) as number,
    terms: termsOf(passage.text),
  }));
  const likeness = (a: (typeof candidates)[number], b: (typeof candidates)[number]): number =>
    Math.max(overlap(a.terms, b.terms), a.document === b.document && a.page === b.page ? 0.8 : 0);
  const candidateScores = new Map(candidates.map((each) => [each, each.score]));
  return diversify(candidateScores, count, likeness, DIVERSITY);
}
