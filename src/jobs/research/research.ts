import type { Result } from "../../core/result.js";
import { NODE_HOST } from "../../host.js";
import { runJob } from "../../run/run-job.js";
import { type RunStream, streamJob } from "../../run/run-stream.js";
import type { Findings } from "./findings.js";
import { researchJob, verifyJob } from "./job.js";
import type { ResearchOptions, VerifyOptions } from "./options.js";

/**
 * Answers a question from documents. Code checks each citation, quotation and figure, and a model judges the rest.
 *
 * @example
 * ```ts
 * import { research } from "reflexion-ts/research";
 *
 * const { output } = await research("What were net sales?", { model: "ollama:qwen3", docs: "filings/" });
 * console.log(output?.answer, output?.claims);
 * ```
 */
export function research(question: string, options: ResearchOptions): Promise<Result<Findings>> {
  return runJob(researchJob, question, options, NODE_HOST);
}

/** As `research`, with the run's events as they happen. */
export function streamResearch(question: string, options: ResearchOptions): RunStream<Findings> {
  return streamJob(researchJob, question, options, NODE_HOST);
}

/** Checks each claim of an answer against the passages that a search finds for it. */
export function verifyAnswer(answer: string, options: VerifyOptions): Promise<Result<Findings>> {
  return runJob(verifyJob, answer, options, NODE_HOST);
}
