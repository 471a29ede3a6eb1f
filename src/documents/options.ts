import { type OptionTable, under } from "../core/options.js";
import { ANYTHING, COUNT, checked, FLAG, FUNCTION, RUN_ID } from "../core/rules.js";
import type { Filter } from "./filters.js";
import type { SearchOptions } from "./search.js";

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
