import { usageError } from "../../core/errors.js";
import { indexDocuments, omissionsOf } from "../../documents/indexing.js";
import { type SearchOptions, search } from "../../documents/search.js";
import type { Store } from "../../store/store.js";
import type { Retriever } from "./evidence.js";
import type { ResearchOptions } from "./options.js";
import { modelReranker } from "./rerank.js";

/** It indexes `docs` within the run, so that an abort or a fault there is an outcome like any other. */
export async function indexRetriever(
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
