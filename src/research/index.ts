export type { Metadata } from "../documents/blocks.js";
export type { Filter } from "../documents/filters.js";
export { type IndexOptions, type IndexReport, indexDocuments } from "../documents/indexing.js";
export { type Passage, type Reranker, type SearchOptions, search } from "../documents/search.js";
export type { Findings } from "../jobs/research/actor.js";
export { type CitationOptions, citations } from "../jobs/research/citations.js";
export type { Retriever } from "../jobs/research/evidence.js";
export type { ResearchOptions } from "../jobs/research/job.js";
export { toMarkdown } from "../jobs/research/markdown.js";
export { modelReranker } from "../jobs/research/rerank.js";
export { research, streamResearch, verifyAnswer } from "../jobs/research/research.js";
export {
  type Citation,
  type ClaimVerdict,
  type Source,
  type Verification,
  verify,
} from "../jobs/research/verify.js";
export type { VerifyOptions } from "../jobs/research/verify-job.js";
