export type { Metadata } from "../documents/blocks.js";
export type { Filter } from "../documents/filters.js";
export { type IndexOptions, type IndexReport, indexDocuments } from "../documents/indexing.js";
export { type Passage, type Reranker, type SearchOptions, search } from "../documents/search.js";
export type { Findings } from "./actor.js";
export { type CitationOptions, citations } from "./citations.js";
export type { Retriever } from "./evidence.js";
export type { ResearchOptions } from "./job.js";
export { toMarkdown } from "./markdown.js";
export { modelReranker } from "./rerank.js";
export { research, streamResearch, verifyAnswer } from "./research.js";
export {
  type Citation,
  type ClaimVerdict,
  type Source,
  type Verification,
  verify,
} from "./verify.js";
export type { VerifyOptions } from "./verify-job.js";
