import { defineCritic } from "../../core/critic-traits.js";
import type { Critic } from "../../core/roles.js";
import { checkFields, FUNCTION } from "../../core/rules.js";
import { asText } from "../../core/text.js";
import { unjudged } from "../../core/verdict.js";
import type { Passage } from "../../documents/options.js";
import { piecesOf } from "../../documents/pieces.js";
import { readMarkdown } from "../../documents/readers/markdown.js";
import { termsOf } from "../../search/terms.js";
import { verifyAnyAnswer } from "./any-answer.js";
import { verdictOn } from "./critic.js";
import type { Retriever, Source } from "./evidence.js";
import { RESEARCH_OPTIONS } from "./options.js";

export interface CitationOptions {
  /** What `[n]` means. By default the run's `documents`, numbered from 1. */
  sources?: readonly Source[];
  /** Finds passages for a claim that cites none. By default they are sought in the sources. */
  retriever?: Retriever;
  /** Default `model`, if the run has one. */
  judge?: "model" | "none";
}

/** Ranks the passages of a few texts by the rare words that they share with a query. */
function retrieverOver(sources: readonly Source[]): Retriever {
  const passages = sources.flatMap((source) =>
    piecesOf(readMarkdown(source.text).blocks).map(({ page, text }) => ({
      passage: {
        file: source.file,
        page: source.page + page - 1,
        text,
        metadata: source.metadata,
      } satisfies Passage,
      terms: new Set(termsOf(text)),
    })),
  );
  return (query) => {
    const weights = termsOf(query).map(
      (term) => [term, 1 / passages.filter(({ terms }) => terms.has(term)).length] as const,
    );
    return passages
      .map(({ passage, terms }) => ({
        ...passage,
        score: weights.reduce((sum, [term, weight]) => sum + (terms.has(term) ? weight : 0), 0),
      }))
      .sort((a, b) => b.score - a.score)
      .slice(0, 3);
  };
}

/** Passes an output whose claims its sources bear out. The verdict's `details.claims` has each claim's. */
export function citations<Task = unknown, Output = unknown>(
  options: CitationOptions = {},
): Critic<Task, Output> {
  checkFields(options, {
    sources: ["a list", Array.isArray],
    retriever: FUNCTION,
    judge: RESEARCH_OPTIONS.judge.rule,
  });
  const critic: Critic<Task, Output> = async ({ output, documents }, context) => {
    const texts = documents.map(({ name, text }, index) => ({
      n: index + 1,
      file: name,
      page: 1,
      text,
    }));
    const { sources: numbered = texts, judge = "model" } = options;
    if (!options.retriever && !numbered.some(({ text }) => text))
      return unjudged(
        "There is nothing to check the claims against. Give the run `documents` of text, or `citations` its `sources` or a `retriever`.",
      );
    const retriever = options.retriever ?? retrieverOver(numbered);
    const hasJudge = judge === "model" && context.model !== undefined;
    const { claims, unsupported } = await verifyAnyAnswer(
      asText(output),
      { numbered, retriever, hasJudge },
      context,
    );
    return { ...verdictOn({ claims, unsupported, gaps: [] }), details: { claims } };
  };
  return defineCritic(critic, {
    identity: ["citations", options.sources, options.judge],
    order: 1,
  });
}
