// Which tasks are all but the same, so that one would give the other's answer away.
import { wordsOf } from "../search/terms.js";

/** The cosine of two texts' words, weighed by their rarity, from which they are twins. */
const TWIN_LIKENESS = 0.8;
/** Twins are looked for among the texts that share one of their rarest words. */
const SOUGHT = { words: 4, mostTexts: 50 };

/** For each text, the number of the first of its twins, or its own. Words that most texts have count for little. */
export function firstTwins(texts: readonly string[]): number[] {
  const words = texts.map(wordsOf);
  const sets = words.map((each) => new Set(each));
  const holders = new Map<string, number[]>();
  for (const [at, set] of sets.entries())
    for (const word of set) if (!holders.get(word)?.push(at)) holders.set(word, [at]);
  const holdersOf = (word: string): number[] => holders.get(word) ?? [];
  const weigh = (some: Iterable<string>): number =>
    [...some].reduce(
      (sum, word) => sum + Math.log((texts.length + 1) / holdersOf(word).length) ** 2,
      0,
    );
  const weights = sets.map(weigh);

  const firsts = texts.map((_, at) => at);
  const firstOf = (at: number): number => {
    let first = at;
    while (firsts[first] !== first) first = firsts[first] as number;
    return first;
  };
  const join = (a: number, b: number): void => {
    const [first, later] = [firstOf(a), firstOf(b)].sort((x, y) => x - y) as [number, number];
    firsts[later] = first;
  };
  const bySpelling = new Map<string, number>();
  for (const [at, set] of sets.entries()) {
    const spelling = words[at]?.join(" ") || (texts[at] as string);
    join(at, bySpelling.get(spelling) ?? at);
    bySpelling.set(spelling, at);
    const candidates = [...set]
      .map(holdersOf)
      .filter(({ length }) => length > 1 && length <= SOUGHT.mostTexts)
      .sort((a, b) => a.length - b.length)
      .slice(0, SOUGHT.words);
    for (const other of new Set(candidates.flat())) {
      const shared = weigh([...set].filter((word) => sets[other]?.has(word)));
      if (shared >= TWIN_LIKENESS * Math.sqrt((weights[at] as number) * (weights[other] as number)))
        join(at, other);
    }
  }
  return firsts.map((_, at) => firstOf(at));
}
