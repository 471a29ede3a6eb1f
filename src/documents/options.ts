import { type OptionTable, under } from "../core/options.js";
import type { Awaitable } from "../core/roles.js";
import { ANYTHING, COUNT, checked, FLAG, FUNCTION, RUN_ID } from "../core/rules.js";
import type { EmbedderLike } from "../search/embedder.js";
import type { Metadata } from "./blocks.js";
import type { Filter } from "./filters.js";

export interface Passage {
  file: string;
  /** From 1. A document without pages is all page 1. */
  page: number;
  text: string;
  /** Higher is better; comparable within one search only. */
  score?: number;
  metadata?: Metadata;
}

/** Gives each passage a score, higher for better. */
export type Reranker = (
  query: string,
  passages: readonly Passage[],
) => Awaitable<readonly number[]>;

export interface SearchOptions {
  /** Also the documents that were indexed under this scope. */
  scope?: string;
  /** Default 5. */
  top?: number;
  filter?: Filter;
  /** Narrow by the company, period and form that the query names. Default true. */
  infer?: boolean;
  /** Only the documents in these files and folders. */
  under?: readonly string[];
  /** By default the one that the index was made with. */
  embedder?: EmbedderLike;
  /** Reorders three times `top` passages. */
  rerank?: Reranker;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

type Pair = [key: string, value: string];

function parsePair(raw: unknown, source: string): Pair {
  const pair = checked<string>(raw, ["KEY=VALUE", (each) => /^\w+=./.test(`${each}`)], source);
  return [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)];
}

function toFilter(pairs: Pair[] = []): Filter {
  const valuesOf = (key: string): string[] =>
    pairs.flatMap(([other, value]) => (other === key ? value : []));
  return Object.fromEntries(pairs.map(([key]) => [key, valuesOf(key)]));
}

export const SEARCH_OPTIONS = under("Search", {
  under: {
    rule: ["a list of paths", Array.isArray],
    flag: "--docs PATH...",
    help: "a file or folder to index first, and to search",
    identity: ["critic"],
  },
  scope: {
    rule: RUN_ID,
    flag: "--scope NAME",
    help: "also search what was indexed under this scope",
  },
  top: { rule: COUNT, default: 5, flag: "--top N", help: "passages for each search" },
  filter: {
    rule: [
      "an object of texts or lists of texts",
      (filter) => typeof filter === "object" && !Array.isArray(filter),
    ],
    flag: "--filter KEY=VALUE...",
    help: "only documents with this metadata, such as company=apple or year=2023",
    parse: parsePair,
    fromFlag: toFilter,
    identity: ["critic"],
  },
  infer: {
    rule: FLAG,
    flag: "--no-infer",
    help: "do not narrow by the company, period and form that a query names",
  },
  embedder: {
    rule: ANYTHING,
    flag: "--embedder MODEL",
    help: "match by meaning: local, ollama:NAME or none (default: local, if it is installed)",
  },
  rerank: { rule: FUNCTION },
  signal: { rule: ANYTHING },
  onNotice: { rule: FUNCTION },
}) satisfies OptionTable<SearchOptions>;
