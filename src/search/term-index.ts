/** A word, or a number that stands for one. */
export type Term = string | number;

export interface TermMatch {
  /** How many terms the entry shares with the query, and how many it has. */
  shared: number;
  size: number;
  /** The shared terms weighed by their rarity, and against the entry's length. */
  weight: number;
}

/** Gets each entry that matches. It may return a weight that later ones must exceed. `match` is reused. */
// biome-ignore lint/suspicious/noConfusingVoidType: most visitors return nothing
export type Visit<Entry> = (entry: Entry, match: TermMatch) => number | void;

/** An inverted index in memory. Entries are numbered in the order in which they were added. */
export class TermIndex {
  /** A term's only entry, as most have just one; or else their count, the entries, and room for more. */
  private readonly postings = new Map<Term, number | Int32Array>();
  private readonly sizes: number[] = [];

  get length(): number {
    return this.sizes.length;
  }

  /** A term that comes again counts once. */
  add(terms: readonly Term[]): void {
    const entry = this.length;
    let size = 0;
    for (const term of terms) if (this.post(term, entry)) size++;
    this.sizes.push(size);
  }

  private post(term: Term, entry: number): boolean {
    let list = this.postings.get(term);
    if (list === entry) return false;
    if (typeof list !== "object") {
      this.postings.set(term, list === undefined ? entry : Int32Array.of(2, list, entry, 0));
      return true;
    }
    const count = list[0] as number;
    if (list[count] === entry) return false;
    if (count + 1 === list.length) {
      const full = list;
      list = new Int32Array(2 * full.length);
      list.set(full);
      this.postings.set(term, list);
    }
    list[0] = count + 1;
    list[count + 1] = entry;
    return true;
  }

  /** Oldest first. */
  entriesWith(term: Term): Int32Array {
    const list = this.postings.get(term) ?? Int32Array.of(0);
    return typeof list === "number" ? Int32Array.of(list) : list.subarray(1, 1 + Number(list[0]));
  }

  /** Visits the entries that share one of these distinct terms, newest first. */
  search(terms: readonly Term[], visit: Visit<number>): void {
    const { length } = this;
    const shared = new Uint32Array(length);
    const weights = new Float32Array(length);
    for (const term of terms) {
      const entries = this.entriesWith(term);
      const rarity = Math.log(1 + length / entries.length);
      for (let at = 0; at < entries.length; at++) {
        const entry = entries[at] as number;
        (shared[entry] as number)++;
        (weights[entry] as number) += rarity;
      }
    }
    const match: TermMatch = { shared: 0, size: 0, weight: 0 };
    let least = 0;
    for (let entry = length - 1; entry >= 0; entry--) {
      const size = this.sizes[entry] as number;
      const weight = (weights[entry] as number) / Math.sqrt(size);
      if (!(weight > least)) continue;
      match.shared = shared[entry] as number;
      match.size = size;
      match.weight = weight;
      const bar = visit(entry, match);
      if (typeof bar === "number") least = Math.max(least, bar);
    }
  }
}
