// Sorts wrong outputs into kinds, by what their right outputs changed.

/** A task with a wrong output and a right one. */
export interface Correction {
  task: string;
  wrong: string;
  right: string;
  /** What a critic said of the wrong one. */
  feedback?: string;
}

/** Corrections that all make one change, the plainest first. */
export interface FailureKind {
  /** The change in words, for the model that words the rule. */
  change: string;
  corrections: Correction[];
}

const tokensOf = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|[^\s]/gu) ?? [];
const lowerCase = (text: string): Set<string> => new Set(tokensOf(text.toLowerCase()));

/** One thing that a right output does otherwise. */
interface Difference {
  /** As the end of "The right answers …". It is the same for every correction of its kind. */
  change: string;
  /** As advice. A lone mark of punctuation gives none. */
  rule?: string;
}

function differencesIn({ task, wrong, right }: Correction): Difference[] {
  const [asked, after] = [lowerCase(task), lowerCase(right)];
  const written = new Set(tokensOf(wrong));
  const spellings = new Map([...written].map((token) => [token.toLowerCase(), token]));
  const ifWord = (token: string, rule: string): string | undefined =>
    /[\p{L}\p{N}]/u.test(token) ? rule : undefined;
  const added = tokensOf(right).flatMap((token): Difference | Difference[] => {
    const lower = token.toLowerCase();
    const before = spellings.get(lower);
    if (written.has(token)) return [];
    if (before !== undefined && token === lower)
      return {
        change: "write in lower case what the wrong ones capitalise",
        rule: `Write names and values in lower case: "${token}", not "${before}".`,
      };
    if (before !== undefined)
      return {
        change: "capitalise what the wrong ones do not",
        rule: `Capitalise names and values: "${token}", not "${before}".`,
      };
    // A word of the task belongs to that task, and is no rule.
    if (asked.has(lower)) return [];
    return {
      change: `have "${token}", which the wrong ones lack`,
      rule: ifWord(token, `Use "${token}" in the answer wherever it fits.`),
    };
  });
  const dropped = [...written]
    .filter((token) => !after.has(token.toLowerCase()) && !asked.has(token.toLowerCase()))
    .map((token) => ({
      change: `leave out "${token}", which the wrong ones have`,
      rule: ifWord(token, `Leave "${token}" out of the answer, unless the task asks for it.`),
    }));
  return [...added, ...dropped];
}

const changesIn = (correction: Correction): string[] => [
  ...new Set(differencesIn(correction).map(({ change }) => change)),
];

/** A kind's change as advice, worded with no model. It is literal, so it must be tried before it is kept. */
export function plainRule({ change, corrections }: FailureKind): string | undefined {
  return corrections
    .slice(0, 1)
    .flatMap(differencesIn)
    .find((difference) => difference.change === change)?.rule;
}

/**
 * The kinds that have at least `least` corrections, the clearest first. A correction that changes
 * little says more of each change than one that changes everything. None is in two kinds.
 */
export function kindsOf(
  corrections: readonly Correction[],
  least: number,
  most: number,
): FailureKind[] {
  let left = corrections
    .map((correction) => ({ correction, changes: changesIn(correction) }))
    .sort((a, b) => a.changes.length - b.changes.length);
  const kinds: FailureKind[] = [];
  while (kinds.length < most) {
    const tallies = new Map<string, { count: number; weight: number }>();
    for (const { changes } of left) {
      for (const change of changes) {
        const { count, weight } = tallies.get(change) ?? { count: 0, weight: 0 };
        tallies.set(change, { count: count + 1, weight: weight + 1 / changes.length });
      }
    }
    const [[change] = []] = [...tallies]
      .filter(([, { count }]) => count >= least)
      .sort(([, a], [, b]) => b.weight - a.weight);
    if (change === undefined) break;
    kinds.push({
      change,
      corrections: left.flatMap(({ correction, changes }) =>
        changes.includes(change) ? correction : [],
      ),
    });
    left = left.filter(({ changes }) => !changes.includes(change));
  }
  return kinds;
}

/** The kind that `correction` shares with the most of `others`, with it first. */
export function kindWith(
  correction: Correction,
  others: readonly Correction[],
): FailureKind | undefined {
  const changed = others
    .map((other) => ({ other, changes: changesIn(other) }))
    .sort((a, b) => a.changes.length - b.changes.length);
  const [best] = changesIn(correction)
    .map((change) => {
      const alike = changed.filter(({ changes }) => changes.includes(change));
      const weight = alike.reduce((sum, { changes }) => sum + 1 / changes.length, 0);
      return { change, corrections: [correction, ...alike.map(({ other }) => other)], weight };
    })
    .sort((a, b) => b.weight - a.weight);
  return best?.weight ? best : undefined;
}
