import type { Actor, Context } from "../../core/roles.js";
import { asText, estimateTokens } from "../../core/text.js";
import { type Act, attempt } from "../../core/trial.js";
import { companyFinder } from "../../documents/filters.js";
import { ask } from "../../prompts/ask.js";
import { experience } from "../../prompts/experience.js";
import { briefSections } from "../../prompts/prompt.js";
import { withFoundCitations } from "./add-citations.js";
import { citationsIn, withoutReferences, withPlainCitations } from "./claims.js";
import {
  fitSources,
  type Gathered,
  gather,
  type Retriever,
  type Source,
  toSection,
  unsearched,
} from "./evidence.js";
import { judgeClaims } from "./judge.js";
import { REPLY_SCHEMA, type ResearchReply, readResearchReply } from "./reply.js";
import { type Citation, type ClaimVerdict, verify } from "./verify.js";

export const PERSONAS = {
  general:
    "You are a careful researcher. You state only what your sources show, and say plainly what they do not.",
  finance:
    "You are a careful financial analyst. You state only what the filings show, give each figure with its unit and the date on which its period ends, and keep fiscal and calendar periods apart.",
};

export interface Findings {
  /** Markdown, with [n] citations. */
  answer: string;
  citations: Citation[];
  /** What the answer lacks. */
  gaps: string[];
  /** What it states that its citations do not bear out. */
  unsupported: string[];
  /** A verdict for each claim. A stored run may have none. */
  claims?: ClaimVerdict[];
}

interface ResearchSetup {
  retriever: Retriever;
  persona: string;
  words: number;
  evidenceTokens: number;
  hasJudge: boolean;
}

const DRAFT_FORM =
  'Reply in JSON: "answer" (whole sentences, in Markdown), "reflection" with "missing" (what the answer still lacks) and "superfluous" (what could go), "search_queries" (1 to 3 searches for what is missing), and "is_complete" (true only if nothing important is missing).';
/** Asked what an answer lacks, a model always finds something. So only the question sets what is missing. */
const ANSWER_FORM =
  'Reply in JSON: "answer" (whole sentences, in Markdown), "reflection" with "missing" (the part of the task\'s question that is not answered, or "none") and "superfluous" (what could go, or "none"), "search_queries" (up to 3 searches for that part), and "is_complete" (true if "missing" is "none", or else false).';
const UNGROUNDED = "This draft was written before any document was read.";
const PROMPT_TOKENS = 300;

/** Trial 1 drafts and asks; each later trial retrieves, and revises. */
export function researchActor(setup: ResearchSetup): Actor<string, Findings> {
  const { retriever, persona, words, evidenceTokens, hasJudge } = setup;
  return async (input, context) => {
    const { task: question } = input;
    const last = input.trials.at(-1);
    const before = last?.state as Gathered | undefined;
    const consult = (...prompt: Parameters<typeof ask>[1]["prompt"]): Promise<ResearchReply> =>
      ask(context, {
        name: "answer",
        system: persona,
        prompt,
        schema: REPLY_SCHEMA,
        read: readResearchReply,
      });

    if (!last || !before) {
      const request =
        "Documents will be searched for you. Draft a short answer with no figures that you are unsure of, and say what to search for.";
      const draft = await consult(
        ...briefSections(input),
        ...experience(input),
        request,
        DRAFT_FORM,
      );
      return concluded(question, draft, { sources: [], searched: [] });
    }

    const queries = unsearched([question, ...before.queries], before.searched);
    const { sources, found } = await gather(queries, before.sources, retriever, context);
    const gathered = { sources, searched: [...before.searched, ...queries] };
    if (sources.length === 0) {
      const answer = "The documents do not hold the answer: no search found a passage.";
      const critique = { missing: question, superfluous: "", searchQueries: [], isComplete: false };
      return concluded(question, { answer, ...critique }, gathered);
    }

    // The first draft is a guess, and a model that is shown it keeps its figures.
    const isFirst = before.searched.length === 0;
    const previous = (input.lastAttempt as Findings | undefined)?.answer;
    const learned = experience(
      isFirst
        ? { ...input, lastAttempt: undefined, feedback: undefined, reflections: [] }
        : { ...input, lastAttempt: previous },
    );
    const inUse = isFirst
      ? []
      : citationsIn((last.output as Findings).answer).flatMap((n) => sources[n - 1] ?? []);
    const room =
      (await context.promptRoom()) -
      PROMPT_TOKENS -
      estimateTokens(asText([persona, question, input.documents, learned]));
    const shown = fitSources([...inUse, ...found, ...sources], Math.min(room, evidenceTokens));
    const reply = await consult(
      ...shown.map(toSection),
      ...briefSections(input),
      ...learned,
      `Answer from the passages alone, in at most ${words} words. End each sentence with the number of its passage, as in [${shown[0]?.n}]. Copy the digits of each figure exactly, with its unit as a word, and state the operands of any that you work out. If the passages do not hold the answer, say so, and that it is not complete.`,
      ANSWER_FORM,
    );
    const answer = withFoundCitations(withPlainCitations(withoutReferences(reply.answer)), shown);
    return concluded(question, { ...reply, answer }, gathered, hasJudge ? context : undefined);
  };
}

/** Companies that the question names and passages were found for, of which the answer cites none. */
function uncitedCompanies(
  question: string,
  sources: readonly Source[],
  citations: readonly Citation[],
): string[] {
  const find = companyFinder(question);
  const nameOf = (source?: Source): string | undefined => find(source?.metadata ?? {})?.join(" ");
  const cited = new Set(citations.map(({ n }) => nameOf(sources[n - 1])));
  const lacking = new Set(
    sources.flatMap((source) => nameOf(source) ?? []).filter((name) => !cited.has(name)),
  );
  return Array.from(lacking, (name) => `Nothing is cited about ${name}.`);
}

/** The model's word that an answer is complete counts only if code finds no gap either. */
async function concluded(
  question: string,
  reply: ResearchReply,
  { sources, searched }: Pick<Gathered, "sources" | "searched">,
  judging?: Context,
): Promise<Act<Findings>> {
  const answer = withPlainCitations(withoutReferences(reply.answer));
  const byCode = verify(answer, sources, { question });
  const { citations } = byCode;
  const missing = reply.missing || "The model did not find its answer complete.";
  const gaps = reply.isComplete ? [] : missing.split("\n");
  if (citations.length > 0) gaps.push(...uncitedCompanies(question, sources, citations));
  else if (gaps.length === 0)
    gaps.push(
      "The answer cites no passage. End each sentence with its passage's number in square brackets.",
    );
  // No model is paid to judge an answer that cannot pass anyway.
  const mayPass = gaps.length + byCode.unsupported.length === 0;
  const { unsupported, claims } =
    judging && mayPass ? await judgeClaims(byCode, sources, judging) : byCode;
  const state: Gathered = {
    sources,
    searched,
    queries: unsearched(reply.searchQueries, searched),
    isComplete: reply.isComplete,
  };
  const reflection = [
    reply.missing && `Missing: ${reply.missing}`,
    reply.superfluous && `Superfluous: ${reply.superfluous}`,
  ]
    .filter(Boolean)
    .join("\n");
  return attempt(
    { answer, citations, gaps, unsupported, claims },
    { state, reflection, ...(searched.length === 0 && { failure: UNGROUNDED }) },
  );
}
