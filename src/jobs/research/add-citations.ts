import { paddedWords } from "../../search/terms.js";
import { citationsIn, claimsIn } from "./claims.js";
import type { Source } from "./evidence.js";
import { verifyClaims } from "./verify.js";

/** The end of a sentence or of a table's row, before which its citation goes. */
const ENDING = /[.。]?(?: ?\|)?$/;

/**
 * Small models often cite nothing. Each claim of such an answer then cites the passages in which
 * code finds its figures or its very words. One with a figure that is in none cites them all, so
 * that the feedback says what is wrong with the figure.
 */
export function withFoundCitations(answer: string, shown: readonly Source[]): string {
  if (citationsIn(answer).length > 0 || shown.length === 0) return answer;
  const all = shown.map(({ n }) => n);
  const { claims } = verifyClaims(
    claimsIn(answer).map((claim) => ({ ...claim, cites: all })),
    shown,
  );
  let [cited, from] = ["", 0];
  for (const { text, status, reason, figures = [], citations } of claims) {
    const isCopied = ({ quote }: { quote: string }): boolean =>
      status === "confirmed" && paddedWords(quote) === paddedWords(text);
    const found = [...figures, ...citations.filter(isCopied).slice(0, 1)].map(({ n }) => n);
    const numbers = reason ? all : [...new Set(found)];
    const start = answer.indexOf(text, from);
    if (start < 0 || numbers.length === 0) continue;
    cited += answer.slice(from, start) + text.replace(ENDING, ` [${numbers.join(", ")}]$&`);
    from = start + text.length;
  }
  return cited + answer.slice(from);
}
