export type { Metadata } from "../documents/blocks.js";
export type { Filter } from "../documents/filters.js";
export { type IndexOptions, type IndexReport, indexDocuments } from "../documents/indexing.js";
export type { Passage, Reranker, SearchOptions } from "../documents/options.js";
export { search } from "../documents/search.js";
export { type CitationOptions, citations } from "../jobs/research/citations.js";
export type { Retriever, Source } from "../jobs/research/evidence.js";
export type { Findings } from "../jobs/research/findings.js";
export { toMarkdown } from "../jobs/research/markdown.js";
export type { ResearchOptions, VerifyOptions } from "../jobs/research/options.js";
export { modelReranker } from "../jobs/research/rerank.js";
export { research, streamResearch, verifyAnswer } from "../jobs/research/research.js";
export {
  type Citation,
  type ClaimVerdict,
  type Verification,
  verify,
} from "../jobs/research/verify.js";
