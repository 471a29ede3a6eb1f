// What removed runs have left in memory.
import type { MemoryItem, MemoryTable } from "../store/lesson-store.js";
import { batchOf } from "../store/run-filter.js";
import type { RunFilter, Store } from "../store/store.js";
import { exampleBook } from "./examples/book.js";
import { editMemory, MemoryIndex } from "./item-index.js";
import { lessonBook } from "./lessons/book.js";

/**
 * The lessons and examples that quote the task of a run which the filter means, and which is gone.
 * They are found by their own record, so also after a removal that was cut short. `removed` went just now.
 */
export async function taughtBy(
  store: Store,
  {
    scope,
    runId: id,
    batchId,
    startedBefore = Number.POSITIVE_INFINITY,
  }: RunFilter & { runId?: string },
  removed: readonly string[],
): Promise<MemoryItem[]> {
  const justGone = new Set(removed);
  const items = [
    ...(await lessonBook(store, { scope }).list()),
    ...(await exampleBook(store, { scope }).list()),
  ];
  const found: MemoryItem[] = [];
  for (const item of items) {
    const { runId, createdAt } = item;
    if (runId === null) continue;
    const isMeant =
      (id ?? runId) === runId &&
      (batchId === undefined || runId.startsWith(`${batchOf(batchId)}/`)) &&
      createdAt < startedBefore;
    if (justGone.has(runId) || (isMeant && !(await store.runs.get(runId)))) found.push(item);
  }
  return found;
}

/** The runs that were shown these items, and so still quote them. */
export async function runsQuoting(store: Store, items: readonly MemoryItem[]): Promise<string[]> {
  const runIds: string[] = [];
  for (const scope of new Set(items.map((item) => item.scope))) {
    const ids = items.flatMap((item) => (item.scope === scope ? item.id : []));
    runIds.push(...(await store.runs.quoting(scope, ids)));
  }
  return runIds;
}

/** Gives `runsQuoting` them. */
export async function removeItems(store: Store, items: readonly MemoryItem[]): Promise<string[]> {
  const quoting = await runsQuoting(store, items);
  const keys = new Set(items.map(({ scope, id }) => `${scope}\0${id}`));
  for (const table of [store.lessons, store.examples] as MemoryTable<MemoryItem>[]) {
    const indexes = [...new Set(items.map((item) => MemoryIndex.of(table, item)))];
    await editMemory(indexes, () => {
      const due = indexes
        .flatMap(({ all }) => all)
        .filter(({ item }) => keys.has(`${item.scope}\0${item.id}`));
      return [{ remove: due.map(({ row }) => row) }, undefined];
    });
  }
  if (items.length > 0) await store.compact();
  return quoting;
}
