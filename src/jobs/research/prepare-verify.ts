import { defineCritic } from "../../core/critic-traits.js";
import type { Actor } from "../../core/roles.js";
import { attempt } from "../../core/trial.js";
import type { JobOptions, Prepared, Resources } from "../../run/job.js";
import { verifyAnyAnswer } from "./any-answer.js";
import { checkFindings } from "./critic.js";
import type { Findings } from "./findings.js";
import type { VERIFY_OPTIONS, VerifyOptions } from "./options.js";
import { takeRetriever } from "./retriever.js";

export { claimsToMarkdown as format } from "./markdown.js";

/** A run of one trial, whose answer is the task. */
export async function prepare(
  answer: string,
  options: JobOptions<VerifyOptions, typeof VERIFY_OPTIONS>,
  resources: Resources,
): Promise<Prepared<VerifyOptions>> {
  const { retriever, roots, rest } = await takeRetriever(options, resources);
  const { judge, ...shared } = rest;
  const hasJudge =
    judge === "model" && Boolean(shared.criticModel ?? shared.model ?? shared.parent);
  const actor: Actor<string, Findings> = async (_, context) => {
    const { sources, citations, unsupported, claims } = await verifyAnyAnswer(
      answer,
      { numbered: [], retriever, hasJudge },
      context,
    );
    const unfound = claims.filter(
      (claim) => claim.status === "unchecked" && claim.citations.length === 0,
    );
    const gaps = unfound.map(({ text }) => `No passage was found for: ${text}`);
    return attempt({ answer, citations, gaps, unsupported, claims }, { state: { sources } });
  };
  const critic = defineCritic(checkFindings, {
    identity: ["verify", roots, options.filter, judge],
  });
  return { options: { ...shared, actor, critic, strategy: "single", lessons: false } };
}

export const needsModel = ({ judge, criticModel }: VerifyOptions): boolean =>
  judge !== "none" && !criticModel;

export const isOnlyVerdict = true;
