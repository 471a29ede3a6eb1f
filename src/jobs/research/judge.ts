// A model judges the claims that code could not, and code then finds its evidence.

import { isRecord } from "../../core/codec.js";
import { messageOf, RunStopped } from "../../core/errors.js";
import { hash } from "../../core/hash.js";
import type { JsonSchema, Reply } from "../../core/model.js";
import type { Context } from "../../core/roles.js";
import type { Basis } from "../../core/verdict.js";
import { ask, defectOf, type Reading } from "../../prompts/ask.js";
import { findJson, unwrapToolCall } from "../../prompts/json.js";
import type { Section } from "../../prompts/prompt.js";
import { choose } from "../../roles/choose.js";
import { wordsOf } from "../../search/terms.js";
import { sentencesOf, withoutCitations } from "./claims.js";
import { type Source, toSection } from "./evidence.js";
import { findQuotation } from "./quotations.js";
import { type Citation, type ClaimVerdict, describeFault, type Verification } from "./verify.js";

// The verdict comes first, and the question names no fault: a small model otherwise copies the claim
// as its quote, and finds every claim wrong.
const SCHEMA: JsonSchema = {
  type: "object",
  properties: { verdict: { enum: ["true", "false"] }, quote: { type: "string" } },
  required: ["verdict", "quote"],
};
const REQUEST = `Is the claim true according to the passages? It may summarise or use other words. Reply in JSON: "verdict" (true or false) and "quote" (a few words of evidence, copied from a passage).`;
const IS_TRUE = new Map([
  ["true", true],
  ["supported", true],
  ["false", false],
  ["contradicted", false],
]);

interface Opinion {
  quote: string;
  isTrue: boolean;
}

function readOpinion(reply: Reply): Reading<Opinion> {
  const fields = findJson(reply.text).map(unwrapToolCall).findLast(isRecord);
  const isTrue = IS_TRUE.get(`${fields?.verdict}`.toLowerCase());
  if (!defectOf(reply) && isTrue !== undefined)
    return { value: { quote: `${fields?.quote ?? ""}`, isTrue } };
  return {
    unreadable: defectOf(reply) ?? 'it held no JSON object with a "verdict" of true or false',
  };
}

/** Where the quote's sentences are, if all of them are somewhere. */
function evidenceFor(quote: string, passages: readonly Source[]): Citation[] | undefined {
  const parts = quote
    .split("\n")
    .flatMap(sentencesOf)
    .filter((part) => wordsOf(part).length > 0);
  const found = parts.flatMap((part) => {
    const passage = passages.find(({ text }) => findQuotation(part, text) === "found");
    return passage ? { n: passage.n, file: passage.file, page: passage.page, quote: part } : [];
  });
  return wordsOf(quote).length > 1 && found.length === parts.length ? found : undefined;
}

async function judgeClaim(
  claim: ClaimVerdict,
  passages: readonly Source[],
  context: Context,
): Promise<ClaimVerdict> {
  const { quote, isTrue } = await ask(context, {
    name: "judgement",
    temperature: 0,
    prompt: [
      ...passages.map(toSection),
      { label: "Claim", text: withoutCitations(claim.text).trim() },
      REQUEST,
    ],
    schema: SCHEMA,
    read: readOpinion,
  });
  const evidence = evidenceFor(quote, passages);
  if (isTrue) return evidence ? { ...claim, status: "supported", citations: evidence } : claim;
  const reason = `A model found that its passages do not bear this out${evidence ? ` (they say "${quote}")` : ""}`;
  return { ...claim, status: "contradicted", citations: evidence ?? claim.citations, reason };
}

/** With the critic's model, and once: what a later trial repeats is not paid for again. Undefined if that model fails. */
function judged<T>(
  subject: unknown,
  role: Context,
  work: (context: Context) => Promise<T>,
): Promise<T | undefined> {
  return role.oncePerRun(`claim-${hash(subject).slice(0, 12)}`, work).catch((error: unknown) => {
    if (error instanceof RunStopped) throw error;
    role.signal.throwIfAborted();
    role.notice(`The claims were not judged: ${messageOf(error)}`);
    return undefined;
  });
}

/** On development questions, most of the wrong answers that a small model agreed to were below this. */
const LEAST_LIKELY = 0.9;

/**
 * Whether the evidence gives this answer to the question: a claim may be true and answer another.
 * With no `answer`, whether it gives any.
 */
export function judgeAnswer(
  question: string,
  answer: string | undefined,
  evidence: readonly Section[],
  role: Context,
): Promise<{ isRight: boolean; likelihood: number } | undefined> {
  return judged([question, answer, evidence], role, async (context) => {
    const { option, probability = 1 } = await choose(context, "judgement", {
      prompt: [
        ...evidence,
        { label: "Question", text: question },
        { label: "Answer", text: answer && withoutCitations(answer) },
        answer
          ? "Do the passages state this answer to the question: yes or no?"
          : "Do the passages have the facts that are needed to answer the question: yes or no?",
      ],
      options: ["yes", "no"],
      isListed: true,
      temperature: 0,
    });
    const likelihood = option === "yes" ? probability : 1 - probability;
    return { isRight: likelihood >= LEAST_LIKELY, likelihood };
  });
}

/** If the critic's model fails, the claims stay unchecked, and a pass is then only `partial`. */
export async function judgeClaims(
  verification: Verification,
  sources: readonly Source[],
  role: Context,
): Promise<Verification> {
  const claims: ClaimVerdict[] = [];
  const unsupported = [...verification.unsupported];
  let hasFailed = false;
  for (const claim of verification.claims) {
    const cited = claim.citations.length > 0 ? claim.citations : verification.citations;
    const passages = sources.filter(({ n }) => cited.some((citation) => citation.n === n));
    let verdict: ClaimVerdict | undefined;
    if (claim.status === "unchecked" && passages.length > 0 && !hasFailed) {
      verdict = await judged([claim, passages], role, (context) =>
        judgeClaim(claim, passages, context),
      );
      hasFailed = verdict === undefined;
      if (verdict?.reason) unsupported.push(describeFault(verdict.reason, claim.text));
    }
    claims.push(verdict ?? claim);
  }
  return { ...verification, claims, unsupported };
}

/** What a pass with these claims rests on. */
export function basisOf(claims: readonly ClaimVerdict[]): Basis {
  const has = (status: ClaimVerdict["status"]): boolean =>
    claims.some((claim) => claim.status === status);
  return has("unchecked") || claims.length === 0 ? "partial" : has("supported") ? "model" : "check";
}
