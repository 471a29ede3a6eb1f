import { inParallel } from "../system/parallel.js";

/** How many finished results may wait for an earlier one. It bounds the memory. */
const MAX_WAITING = 1000;

/**
 * Maps items `limit` at a time, and yields in their order. Nothing new starts once `controller` is
 * aborted. A reader that leaves aborts it, and waits for the work under way.
 */
export async function* inOrder<Item, Value>(
  items: AsyncIterable<Item> | Iterable<Item>,
  limit: number,
  work: (item: Item) => Promise<Value>,
  controller: AbortController,
): AsyncGenerator<Value> {
  const finished = new Map<number, Value>();
  const waiters: (() => void)[] = [];
  const change = (): Promise<void> => new Promise((resolve) => waiters.push(resolve));
  const changed = (): void => {
    for (const wake of waiters.splice(0)) wake();
  };
  const admitted = async function* (): AsyncGenerator<Item> {
    for await (const item of items) {
      while (finished.size >= MAX_WAITING && !controller.signal.aborted) await change();
      if (controller.signal.aborted) return;
      yield item;
    }
  };

  let ended = false;
  const all = inParallel(admitted(), limit, async (item, index) => {
    finished.set(index, await work(item));
    changed();
  }).finally(() => {
    ended = true;
    changed();
  });
  all.catch(() => {}); // thrown below, after the results that came before it
  try {
    for (let next = 0; finished.has(next) || !ended; ) {
      if (!finished.has(next)) await change();
      else {
        const value = finished.get(next) as Value;
        finished.delete(next++);
        changed();
        yield value;
      }
    }
  } finally {
    controller.abort();
    changed();
    await all;
  }
}
