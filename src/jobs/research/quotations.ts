import { paddedWords, wordsOf } from "../../search/terms.js";

const NEGATION =
  /\b(not|no|never|neither|nor|without|cannot|unless|except|t|nicht|kein\w*|pas|non)\b|(?<![а-я])не(?![а-я])|[不没未无非]/g;

export const negationsIn = (text: string): number => paddedWords(text).match(NEGATION)?.length ?? 0;

export function quotationsIn(claim: string): string[] {
  const marked = Array.from(
    claim.matchAll(/"([^"]+)"|“([^”“]+)”|«([^»«]+)»|「([^」「]+)」/g),
    (match) => match.findLast(Boolean) ?? "",
  );
  const block =
    marked.length === 0 ? /^>\s*(.+?)(\s*\[[\d,\s]+\])*\.?$/.exec(claim)?.[1] : undefined;
  return [...marked, block ?? []].flat().filter((text) => wordsOf(text).length > 1);
}

/** Looks for a quotation's parts in their order. `cut` if an ellipsis in it stands for a negation. */
export function findQuotation(quotation: string, passage: string): "found" | "cut" | "missing" {
  const [first, ...parts] = quotation
    .split(/…|\.{3}|\[[^\]]*\]/)
    .map(paddedWords)
    .filter((part) => part.trim());
  const words = paddedWords(passage);
  let outcome: "cut" | "missing" = "missing";
  for (
    let start = first ? words.indexOf(first) : -1;
    first && start >= 0;
    start = words.indexOf(first, start + 1)
  ) {
    let [end, isCut] = [start + first.length - 1, false];
    for (const part of parts) {
      const next = words.indexOf(part, end);
      if (next < 0) return outcome;
      isCut ||= negationsIn(words.slice(end, next)) > 0;
      end = next + part.length - 1;
    }
    if (!isCut) return "found";
    outcome = "cut";
  }
  return outcome;
}
