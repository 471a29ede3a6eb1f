import { type Owner, ownerKey, ownerOf } from "../core/scope.js";
import { type Term, TermIndex, type Visit } from "../search/term-index.js";
import type { MemoryEdit, MemoryItem, MemoryRow, MemoryTable } from "../store/lesson-store.js";

export interface Entry<Item> extends MemoryRow<Item> {
  removed: boolean;
  /** Embeddings, loaded on demand, by vector space (see `MemoryTable.vectors`). */
  vectors?: Record<string, Float32Array | undefined>;
}

/** Gives the terms by which an item is found. */
export type Field<Item> = (item: Item) => readonly Term[];

const NONE: readonly never[] = [];

/** By table, then by the items given, then by owner. */
const indexes = new WeakMap<object, WeakMap<object, Map<string, unknown>>>();

/**
 * One owner's lessons or examples in memory, kept up with the store. Searching here and not in the
 * database keeps one scope's words from weighing another's, and works the same on any store.
 */
export class MemoryIndex<Item extends MemoryItem> {
  /** In row order. Removed entries stay, to keep positions valid, until the indexes are rebuilt. */
  private entries: Entry<Item>[];
  private readonly byRow = new Map<number, Entry<Item>>();
  private readonly termIndexes = new Map<Field<Item>, TermIndex>();
  private lastRefresh: Promise<unknown> = Promise.resolve();
  /** Items of a memory file. They are searched with the stored ones, and have rows below zero. */
  readonly given: readonly Entry<Item>[];
  /** Kept apart, so that no task has to go through all the items. */
  readonly pinned = new Set<Entry<Item>>();
  readonly retired = new Set<Entry<Item>>();
  /** Those that runs have left, and that are neither pinned nor retired. */
  readonly evictable = new Set<Entry<Item>>();
  /** The store's revision at the last refresh. */
  revision = 0;

  private constructor(
    readonly table: MemoryTable<Item>,
    readonly owner: Owner,
    given: readonly Item[],
  ) {
    this.given = given.map((item, at) => ({ row: -1 - at, item, removed: false }));
    this.entries = [...this.given];
  }

  static of<Item extends MemoryItem>(
    table: MemoryTable<Item>,
    owner: Owner,
    given: readonly Item[] = NONE,
  ): MemoryIndex<Item> {
    const byGiven = indexes.get(table) ?? new WeakMap<object, Map<string, unknown>>();
    const byOwner = byGiven.get(given) ?? new Map<string, unknown>();
    const key = JSON.stringify(ownerKey(owner));
    const index = byOwner.get(key) ?? new MemoryIndex(table, ownerOf(owner), given);
    indexes.set(table, byGiven.set(given, byOwner.set(key, index)));
    return index as MemoryIndex<Item>;
  }

  /** The stored ones, oldest row first. */
  get all(): Entry<Item>[] {
    return [...this.byRow.values()];
  }

  get size(): number {
    return this.byRow.size;
  }

  /** Reads what has changed in the store. */
  refresh(): Promise<void> {
    const done = this.lastRefresh.then(() => this.readChanges());
    this.lastRefresh = done.catch(() => {});
    return done;
  }

  private async readChanges(): Promise<void> {
    const { revision, changed, present } = await this.table.changes(this.owner, this.revision);
    for (const { row, item } of changed) {
      const entry = this.byRow.get(row) ?? { row, item, removed: false, vectors: undefined };
      if (!this.byRow.has(row)) this.entries.push(entry);
      entry.item = item;
      this.byRow.set(row, entry);
      this.classify(entry);
    }
    if (present) {
      const kept = new Set(present);
      for (const entry of this.byRow.values()) {
        entry.removed = !kept.has(entry.row) && this.byRow.delete(entry.row);
        if (entry.removed) this.classify(entry);
      }
    }
    if (this.entries.length > 2 * (this.byRow.size + this.given.length) + 100) {
      this.entries = [...this.given, ...this.all];
      this.termIndexes.clear();
    }
    this.revision = revision;
  }

  private classify(entry: Entry<Item>): void {
    const place = (set: Set<Entry<Item>>, belongs: boolean): unknown =>
      belongs && !entry.removed ? set.add(entry) : set.delete(entry);
    const { pinned, status, source } = entry.item;
    place(this.pinned, pinned);
    place(this.retired, status === "retired");
    place(this.evictable, source === "run" && !pinned && status !== "retired");
  }

  /** Visits the items whose `field` shares a term, newest first. */
  search(field: Field<Item>, terms: readonly Term[], visit: Visit<Entry<Item>>): void {
    this.termIndex(field).search(terms, (position, match) => {
      const entry = this.entries[position] as Entry<Item>;
      return entry.removed ? undefined : visit(entry, match);
    });
  }

  /** The items whose `field` has this term, newest first. It takes no longer among many. */
  find(field: Field<Item>, term: Term): Entry<Item>[] {
    const positions = this.termIndex(field).entriesWith(term);
    return Array.from(positions, (at) => this.entries[at] as Entry<Item>)
      .filter(({ removed }) => !removed)
      .reverse();
  }

  private termIndex(field: Field<Item>): TermIndex {
    const termIndex = this.termIndexes.get(field) ?? new TermIndex();
    this.termIndexes.set(field, termIndex);
    for (const { item } of this.entries.slice(termIndex.length)) termIndex.add(field(item));
    return termIndex;
  }
}

/**
 * Plans an edit on up-to-date indexes and applies it, planning again if another writer got in
 * between. So writers in any number of processes neither lose nor duplicate an item.
 */
export async function editMemory<Item extends MemoryItem, T>(
  indexes: readonly MemoryIndex<Item>[],
  plan: () => [MemoryEdit<Item>, T],
): Promise<T> {
  for (;;) {
    for (const index of indexes) await index.refresh();
    const revision = Math.min(...indexes.map((index) => index.revision));
    const [edit, result] = plan();
    const table = indexes[0]?.table;
    if (!table || Object.values(edit).every((rows) => rows.length === 0)) return result;
    if (await table.edit(revision, edit)) return result;
  }
}
