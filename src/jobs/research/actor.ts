import type { Actor } from "../../core/roles.js";
import { asText, estimateTokens } from "../../core/text.js";
import { attempt } from "../../core/trial.js";
import { advice, failures } from "../../prompts/experience.js";
import { briefSections } from "../../prompts/prompt.js";
import { conclude } from "./conclude.js";
import type { Retriever } from "./evidence.js";
import type { Findings } from "./findings.js";
import { type Inquiry, inquire, isOpen, newInquiry } from "./inquiry.js";
import { splitQuestion } from "./plan.js";
import type { Writer } from "./reply.js";
import { isSound } from "./written.js";

export const PERSONAS = {
  general:
    "You are a careful researcher. You state only what your sources show, and say plainly what they do not.",
  finance:
    "You are a careful financial analyst. You state only what the filings show, give each figure with its unit and the date on which its period ends, and keep fiscal and calendar periods apart.",
};

interface ResearchSetup extends Omit<Writer, "isTerse"> {
  retriever: Retriever;
  evidenceTokens: number;
}

/** A model with less room than this is taken to be a small one, which answers best from a few lines. */
const SMALL_ROOM = 20_000;
const FEW_LINES = { first: 170, later: 360 };
const PROMPT_TOKENS = 400;

/** Trial 1 splits the question into facts. Each trial looks for those that are open, and answers. */
export function researchActor(setup: ResearchSetup): Actor<string, Findings> {
  const { retriever, evidenceTokens, ...writer } = setup;
  return async (input, context) => {
    const { task: question, trials } = input;
    const last = trials.at(-1)?.state as Partial<Inquiry> | undefined;
    // A stored trial may have passages and no parts.
    let before = last?.parts
      ? (last as Inquiry)
      : newInquiry(await splitQuestion(context, question), last?.sources);

    // A model that is shown a wrong answer to an open fact keeps to it.
    const isRevising = before.isComplete;
    const lastAttempt = (input.lastAttempt as Findings | undefined)?.answer;
    const brief = [
      ...advice(input),
      ...briefSections(input),
      ...(isRevising ? failures({ ...input, lastAttempt, reflections: [] }) : []),
    ];
    const [only, other] = before.parts;
    if (only && !other && isSound(only.written))
      before = { ...before, parts: [{ ...only, written: undefined, shown: [] }] };

    const whole = await context.promptRoom();
    const room = whole - PROMPT_TOKENS - estimateTokens(asText([writer.persona, brief]));
    const isTerse = whole < SMALL_ROOM;
    const few = before.rounds === 0 ? FEW_LINES.first : FEW_LINES.later;
    const share = Math.min(evidenceTokens, room) / (before.parts.filter(isOpen).length || 1);
    const tokens = isTerse ? Math.min(few, share) : share;
    const round = { question, brief, retriever, writer: { ...writer, isTerse }, tokens };

    const state = await inquire(before, round, context);
    const findings = await conclude(state, round, context);
    const reflection = `Missing: ${findings.gaps.join("; ") || "nothing"}`;
    return attempt(findings, { state, reflection });
  };
}
