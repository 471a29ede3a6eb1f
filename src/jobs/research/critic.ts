import type { Critic } from "../../core/roles.js";
import type { PartialVerdict } from "../../core/verdict.js";
import { bullets } from "../../prompts/prompt.js";
import type { Findings } from "./findings.js";
import { basisOf } from "./judge.js";

/** An honest answer with gaps ranks above one with an invented figure, and a later one above an earlier. */
export function verdictOn({
  gaps,
  unsupported,
  claims,
}: Pick<Findings, "gaps" | "unsupported" | "claims">): PartialVerdict {
  if (gaps.length + unsupported.length === 0)
    return { passed: true, basis: claims ? basisOf(claims) : "check" };
  const feedback = [
    unsupported.length > 0 &&
      `The cited passages do not bear these out. Correct each, cite the right passage, or leave it out:\n${bullets(unsupported)}`,
    gaps.length > 0 && `The answer is not complete:\n${bullets(gaps)}`,
  ];
  const score = unsupported.length > 0 ? 4 / unsupported.length : 6;
  return {
    passed: false,
    score,
    feedback: feedback.filter(Boolean).join("\n"),
    issues: [...unsupported, ...gaps],
  };
}

export const checkFindings: Critic<string, Findings> = ({ output, trials }) => {
  const verdict = verdictOn(output);
  return verdict.passed ? verdict : { ...verdict, tiebreak: trials.length };
};
