import type { ModelLike } from "../../core/model.js";
import { type OptionTable, omit, under } from "../../core/options.js";
import type { Critic } from "../../core/roles.js";
import { ANYTHING, COUNT, FUNCTION, oneOf, oneOrMore, TEXT } from "../../core/rules.js";
import type { Reranker, SearchOptions } from "../../documents/options.js";
import { SEARCH_OPTIONS } from "../../documents/options.js";
import {
  RUBRIC_OPTION,
  RUN_OPTIONS,
  type RunOptions,
  SOLVE_OPTIONS,
  type SolveOptions,
} from "../../run/options.js";
import type { PERSONAS } from "./actor.js";
import type { Retriever } from "./evidence.js";
import type { Findings } from "./findings.js";

export interface ResearchOptions
  extends RunOptions,
    Pick<SolveOptions<string, Findings>, "firstTrial">,
    Pick<SearchOptions, "top" | "filter" | "infer" | "under" | "embedder"> {
  /** Files and folders to index first, and to search. Without a `store`, the index is in memory. */
  docs?: string | readonly string[];
  /** A function, or a chat model, whose calls then count toward the budget. */
  rerank?: Reranker | ModelLike;
  /** In place of the store's index. */
  retriever?: Retriever;
  /** A ready persona; `instructions` is your own. Default `general`. */
  persona?: keyof typeof PERSONAS;
  /** The answer's greatest length. Default 250. */
  words?: number;
  /** The most that passages may take of a prompt. Default 8,000, or what the window leaves. */
  evidenceTokens?: number;
  /** `model`, the default, has the critic's model judge the claims that code cannot confirm. */
  judge?: "model" | "none";
  /** Criteria for a model that reviews an answer which the check has passed. `critic` also comes on top. */
  rubric?: string | readonly string[];
  critic?: Critic<string, Findings>;
}

export const RESEARCH_OPTIONS = {
  ...omit(SEARCH_OPTIONS, "onNotice"),
  rerank: {
    rule: ANYTHING,
    flag: "--rerank MODEL",
    heading: "Search",
    help: "a chat model that reorders what was found",
  },
  ...under("Research", {
    docs: { rule: oneOrMore(TEXT), identity: ["critic"] },
    retriever: { rule: FUNCTION },
    persona: {
      rule: oneOf(["general", "finance"]),
      default: "general",
      flag: "--persona NAME",
      help: "general or finance",
      identity: ["critic"],
    },
    words: {
      rule: COUNT,
      default: 250,
      flag: "--words N",
      help: "the answer's greatest length",
      identity: ["critic"],
    },
    judge: {
      rule: oneOf(["model", "none"]),
      default: "model",
      flag: "--judge WHO",
      help: "who judges the claims that code cannot confirm: model or none",
    },
    evidenceTokens: {
      rule: COUNT,
      default: 8000,
      flag: "--evidence-tokens N",
      help: "the most that passages take of a prompt",
    },
  }),
  rubric: RUBRIC_OPTION,
  critic: SOLVE_OPTIONS.critic,
  firstTrial: SOLVE_OPTIONS.firstTrial,
  ...RUN_OPTIONS,
} as const satisfies OptionTable<ResearchOptions>;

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
