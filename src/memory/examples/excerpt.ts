import { contentWords } from "../../search/terms.js";

/** Lines and sentences, and pieces of those that are long. */
const PASSAGE = /[\s\S]{1,300}?(?:\n+|\\n|[.!?] |$)|[\s\S]{1,300}/g;
/** A text's first passages say what it is. */
const OPENING = 3;

/** A text within `length`: its opening, and then the passages with the rarest words of `output`. */
export function excerpt(text: string, output: string, length: number): string {
  if (text.length <= length) return text;
  const sought = new Set(contentWords(output));
  const passages = (text.match(PASSAGE) ?? []).map((passage, at) => ({
    at,
    passage,
    words: contentWords(passage).filter((word) => sought.has(word)),
  }));
  const counts = new Map<string, number>();
  for (const word of passages.flatMap(({ words }) => words))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const worth = ({ at, words }: (typeof passages)[number]): number =>
    at < OPENING ? sought.size : words.reduce((sum, word) => sum + 1 / (counts.get(word) ?? 1), 0);
  let left = length;
  const kept = new Set<number>();
  for (const { at, passage } of passages.toSorted((a, b) => worth(b) - worth(a))) {
    left -= passage.length;
    if (left < 0) break;
    kept.add(at);
  }
  return passages
    .map(({ at, passage }) => (kept.has(at) ? passage : kept.has(at - 1) ? "[…]\n" : ""))
    .join("");
}
