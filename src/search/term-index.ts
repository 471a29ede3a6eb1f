export interface TermMatch {
  /** How many terms the entry shares with the query, and how many it has. */
  shared: number;
  size: number;
  /** The shared terms weighed by their rarity, and against the entry's length. */
  weight: number;
}

/** An inverted index in memory. Entries are numbered in the order in which they were added. */
export class TermIndex {
  private readonly postings = new Map<string, number[]>();
  private readonly sizes: number[] = [];

  get length(): number {
    return this.sizes.length;
  }

  /** `terms` must be distinct. */
  add(terms: readonly string[]): void {
    const entry = this.sizes.push(terms.length) - 1;
    for (const term of terms) {
      const entries = this.postings.get(term);
      if (entries) entries.push(entry);
      else this.postings.set(term, [entry]);
    }
  }

  /** Visits each entry that shares a term, newest first. `match` is reused between visits. */
  search(terms: readonly string[], visit: (entry: number, match: TermMatch) => void): void {
    const { length } = this;
    const shared = new Uint32Array(length);
    const weights = new Float32Array(length);
    for (const term of terms) {
      const entries = this.postings.get(term) ?? [];
      const rarity = Math.log(1 + length / entries.length);
      for (const entry of entries) {
        (shared[entry] as number)++;
        (weights[entry] as number) += rarity;
      }
    }
    const match: TermMatch = { shared: 0, size: 0, weight: 0 };
    for (let entry = length - 1; entry >= 0; entry--) {
      match.shared = shared[entry] as number;
      if (match.shared === 0) continue;
      match.size = this.sizes[entry] as number;
      match.weight = (weights[entry] as number) / Math.sqrt(match.size);
      visit(entry, match);
    }
  }
}
