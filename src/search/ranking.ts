/** The usual constant of reciprocal rank fusion: it keeps one list's first place from deciding alone. */
const RANK_OFFSET = 60;

/** Fuses rankings by reciprocal rank, which needs no common scale. Best first. */
export function fuse<T>(rankings: readonly (readonly T[])[]): Map<T, number> {
  const scores = new Map<T, number>();
  for (const ranking of rankings) {
    for (const [rank, item] of ranking.entries()) {
      scores.set(item, (scores.get(item) ?? 0) + 1 / (RANK_OFFSET + rank + 1));
    }
  }
  return new Map([...scores].sort(([, a], [, b]) => b - a));
}

/** Keeps the `size` items with the highest scores. Of equal scores, the one offered first wins. */
export class Best<T> {
  readonly entries: { item: T; score: number }[] = [];

  constructor(private readonly size: number) {}

  /** The score that an item must exceed to be kept. */
  get bar(): number {
    return this.entries[this.size - 1]?.score ?? Number.NEGATIVE_INFINITY;
  }

  offer(item: T, score: number): void {
    const { entries, size } = this;
    if (score <= this.bar) return;
    const index = entries.findIndex((entry) => entry.score < score);
    entries.splice(index < 0 ? entries.length : index, 0, { item, score });
    if (entries.length > size) entries.pop();
  }

  get items(): T[] {
    return this.entries.map(({ item }) => item);
  }
}

/**
 * Maximal marginal relevance: picks `count` items, each time the best by its score less its
 * similarity (0 to 1) to those already picked. `weight` is the share of similarity in that choice.
 */
export function diversify<T>(
  scores: ReadonlyMap<T, number>,
  count: number,
  similarity: (a: T, b: T) => number,
  weight: number,
): T[] {
  const top = Math.max(...scores.values());
  const left = Array.from(scores, ([item, score]) => ({ item, merit: score / top, overlap: 0 }));
  const value = ({ merit, overlap }: (typeof left)[number]): number =>
    (1 - weight) * merit - weight * overlap;
  const picked: T[] = [];
  while (picked.length < count) {
    const next = left.sort((a, b) => value(b) - value(a)).shift();
    if (!next) break;
    picked.push(next.item);
    for (const other of left)
      other.overlap = Math.max(other.overlap, similarity(next.item, other.item));
  }
  return picked;
}
