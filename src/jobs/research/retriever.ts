import { usageError } from "../../core/errors.js";
import { indexDocuments, omissionsOf } from "../../documents/indexing.js";
import type { SearchOptions } from "../../documents/options.js";
import { search } from "../../documents/search.js";
import type { Resources } from "../../run/job.js";
import { scopeNamedIn } from "../../run/scope.js";
import type { Store } from "../../store/store.js";
import type { Retriever } from "./evidence.js";
import type { ResearchOptions, VerifyOptions } from "./options.js";
import { modelReranker } from "./rerank.js";

type Searching =
  "docs" | "retriever" | "top" | "filter" | "infer" | "under" | "embedder" | "rerank";

/** Takes the options for searching. `roots` are the paths that the search is held to. */
export async function takeRetriever<Options extends VerifyOptions>(
  options: Options,
  { useStore }: Resources,
): Promise<{
  retriever: Retriever;
  roots: SearchOptions["under"];
  rest: Omit<Options, Searching>;
}> {
  const { docs, retriever, top, filter, infer, under, embedder, rerank, ...rest } = options;
  const { store, parent } = options;
  if (!retriever && !docs && !store)
    throw usageError(
      "There is nothing to search. Pass `docs`, a `store` with an index, or a `retriever`.",
    );
  const roots = docs === undefined ? under : [docs].flat();
  const scope = scopeNamedIn(options, parent?.scope);
  const searching = { scope, top, filter, infer, under: roots, embedder, docs, rerank };
  return {
    retriever: retriever ?? (await indexRetriever(await useStore(store ?? ":memory:"), searching)),
    roots,
    rest,
  };
}

/** It indexes `docs` within the run, so that an abort or a fault there is an outcome like any other. */
async function indexRetriever(
  store: Store,
  {
    docs,
    rerank,
    ...options
  }: Pick<ResearchOptions, "docs" | "rerank"> & Omit<SearchOptions, "rerank">,
): Promise<Retriever> {
  if (!docs && (await store.documentsOf(options.scope).files()).every(({ problem }) => problem))
    throw usageError("No documents are indexed. Add --docs PATH, or run `reflexion index PATH`.");
  return async (query, context) => {
    const { scope, signal, notice: onNotice } = context;
    if (docs) {
      await context.oncePerRun("index", async () => {
        const { embedder } = options;
        const report = await indexDocuments(store, docs, { scope, embedder, signal, onNotice });
        for (const line of omissionsOf(report)) onNotice(line);
      });
    }
    const reranker =
      typeof rerank === "function" || rerank === undefined
        ? rerank
        : modelReranker(rerank, { parent: context });
    return search(store, query, { ...options, scope, rerank: reranker, signal, onNotice });
  };
}
