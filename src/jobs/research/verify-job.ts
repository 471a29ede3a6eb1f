import { type OptionTable, omit } from "../../core/options.js";
import type { Result } from "../../core/result.js";
import type { Job } from "../../run/job.js";
import type { Findings } from "./actor.js";
import { RESEARCH_OPTIONS, type ResearchOptions, researchJob } from "./job.js";

const ONLY_FOR_WRITING = [
  "persona",
  "words",
  "evidenceTokens",
  "rubric",
  "critic",
  "firstTrial",
  "instructions",
  "documents",
  "strategy",
  "lessons",
] as const;

export type VerifyOptions = Omit<ResearchOptions, (typeof ONLY_FOR_WRITING)[number]>;

export const VERIFY_OPTIONS = omit(
  RESEARCH_OPTIONS,
  ...ONLY_FOR_WRITING,
) satisfies OptionTable<VerifyOptions>;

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
