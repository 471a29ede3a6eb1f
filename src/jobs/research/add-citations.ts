import { overlap, termsOf } from "../../search/terms.js";
import { claimsIn } from "./claims.js";
import type { Source } from "./evidence.js";
import { verifyClaims } from "./verify.js";

/** The end of a sentence or of a table's row, before which its citation goes. */
const ENDING = /[.。]?(?: ?\|)?$/;

/** The passages that between them have a claim's words, each adding two or more: the best first. */
function passagesWorded(claim: string, shown: readonly Source[]): number[] {
  const numbers: number[] = [];
  for (let left = termsOf(claim); ; ) {
    const wanted = left;
    const [best] = shown
      .map(({ n, text }) => {
        const terms = termsOf(text);
        const fit = Math.max(...text.split("\n").map((line) => overlap(termsOf(line), wanted)));
        return { n, fit, rest: wanted.filter((term) => !terms.includes(term)) };
      })
      .sort((a, b) => a.rest.length - b.rest.length || b.fit - a.fit);
    if (!best || left.length - best.rest.length < (numbers.length > 0 ? 2 : 1)) return numbers;
    numbers.push(best.n);
    left = best.rest;
  }
}

/**
 * Each claim that cites nothing is made to cite the excerpts in which code finds its figures, or else
 * its words. One with a figure that is in none cites them all, so that the feedback says what is wrong.
 */
export function withFoundCitations(
  answer: string,
  excerpts: readonly Source[],
  sources: readonly Source[],
): string {
  const all = excerpts.map(({ n }) => n);
  const uncited = claimsIn(answer).filter(({ cites }) => cites.length === 0);
  const { claims } = verifyClaims(
    uncited.map((claim) => ({
      ...claim,
      cites: [...new Set([...passagesWorded(claim.text, excerpts), ...all])],
    })),
    sources,
  );
  let [cited, from] = ["", 0];
  for (const { text, reason, figures = [] } of claims) {
    const found = [...figures.map(({ n }) => n), ...passagesWorded(text, excerpts)];
    const numbers = reason ? all : [...new Set(found)];
    const start = answer.indexOf(text, from);
    if (start < 0 || numbers.length === 0) continue;
    cited +=
      answer.slice(from, start) +
      text.replace(ENDING, ` [${numbers.toSorted((a, b) => a - b).join(", ")}]$&`);
    from = start + text.length;
  }
  return cited + answer.slice(from);
}
