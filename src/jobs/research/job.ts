import type { Result } from "../../core/result.js";
import { plural } from "../../core/text.js";
import type { Passage } from "../../documents/options.js";
import type { Job } from "../../run/job.js";
import type { Findings } from "./findings.js";
import {
  RESEARCH_OPTIONS,
  type ResearchOptions,
  VERIFY_OPTIONS,
  type VerifyOptions,
} from "./options.js";

export const researchJob: Job<ResearchOptions, Result<Findings>> = {
  name: "research",
  argument: "question",
  summary: "Answer from documents, with citations and figures that were checked",
  examples: [
    `"Compare Amazon's and Apple's revenue for Q1 2024" --docs filings/ --persona finance`,
  ],
  options: RESEARCH_OPTIONS,
  takes: ["out"],
  effects: {
    search: ({ query, passages }: { query: string; passages: Passage[] }) => ({
      mark: "⌕",
      title: "Search",
      headline: `${query} (${plural(passages.length, "passage")})`,
    }),
  },
  load: () => import("./prepare.js"),
};

export const verifyJob: Job<VerifyOptions, Result<Findings>> = {
  name: "verify",
  argument: "answer",
  summary: "Check each claim of an answer that was written anywhere against your documents",
  examples: [
    "@answer.md --docs filings/",
    "@answer.md --docs contract.pdf --judge none   # by code alone",
  ],
  options: VERIFY_OPTIONS,
  effects: researchJob.effects,
  load: () => import("./prepare-verify.js"),
};
