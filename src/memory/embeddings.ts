import { messageOf } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { ModelControls } from "../core/model.js";
import type { Context } from "../core/roles.js";
import { clip } from "../core/text.js";
import { type Embedder, embedAll } from "../search/embedder.js";
import { Best } from "../search/ranking.js";
import { dot, fromBytes, toBytes } from "../search/vectors.js";
import type { MemoryItem, MemoryTable } from "../store/lesson-store.js";
import type { Entry } from "./item-index.js";

/** Within the window of the smallest embedders. */
const MAX_EMBEDDED_CHARS = 900;
const ROWS_AT_ONCE = 1024;

export interface MeaningQuery<Item> {
  text: string;
  /** Names what `textOf` gives, as vectors are kept for each kind apart. */
  kind: string;
  textOf(item: Item): string;
  /** On a scale from 0, for unrelated texts, to 1. */
  floor: number;
  count: number;
}

/** The entries nearest in meaning, nearest first; none without an embedder. */
export type ByMeaning<Item> = (
  entries: () => readonly Entry<Item>[],
  query: MeaningQuery<Item>,
) => Promise<Entry<Item>[]>;

/** Their mean similarity is the baseline for unrelated texts, which differs widely by embedder. */
const UNRELATED = [
  "Fix the off-by-one bug in the date parser.",
  "Suggest a wine to go with grilled fish.",
  "Who won the football world cup in 1966?",
  "Draft a polite reminder about an unpaid bill.",
];

const baselines = new Map<string, number>();

/** If the embedder fails, the caller is told, and nothing is found. */
export function byMeaning<Item extends MemoryItem>(
  table: MemoryTable<Item>,
  embedder: Embedder | undefined,
  { controls, notice }: Pick<Context, "notice" | "controls">,
): ByMeaning<Item> {
  return async (entries, query) => {
    if (!embedder) return [];
    try {
      return await nearest(table, entries(), query, embedder, controls);
    } catch (error) {
      controls.signal.throwIfAborted();
      notice(`${messageOf(error)} Lessons and examples are matched by full text alone.`);
      return [];
    }
  };
}

export function embedTexts(
  embedder: Embedder,
  texts: readonly string[],
  controls: ModelControls,
): Promise<Float32Array[]> {
  return embedAll(
    embedder,
    texts.map((text) => clip(text, MAX_EMBEDDED_CHARS)),
    controls,
  );
}

/** Vectors are kept under it. `sample` is one that the embedder has just made. */
export const spaceOf = (embedder: Embedder, sample: Float32Array, kind: string): string =>
  `${embedder.id} ${sample.length} ${kind}`;

/** The cosine of unrelated texts. */
export async function baselineOf(embedder: Embedder, controls: ModelControls): Promise<number> {
  if (!baselines.has(embedder.id))
    baselines.set(embedder.id, meanSimilarity(await embedTexts(embedder, UNRELATED, controls)));
  return baselines.get(embedder.id) as number;
}

/** By table. Runs side by side take turns, so that no item is embedded twice. */
const loading = new WeakMap<object, Promise<unknown>>();

/** Gives each entry its vector. Items that this embedder has not seen are embedded now, and kept. */
export async function loadVectors<Item extends MemoryItem>(
  table: MemoryTable<Item>,
  entries: readonly Entry<Item>[],
  { space, textOf }: { space: string; textOf(item: Item): string },
  embedder: Embedder,
  controls: ModelControls,
): Promise<void> {
  const isUnloaded = (entry: Entry<Item>): boolean => !entry.vectors?.[space];
  const load = async <Key>(
    own: readonly Entry<Item>[],
    keyOf: (entry: Entry<Item>) => Key,
    read: (keys: Key[]) => Promise<Map<Key, Uint8Array>>,
    save: (fresh: Map<Key, Uint8Array>) => Promise<void>,
  ): Promise<void> => {
    for (let start = 0; start < own.length; start += ROWS_AT_ONCE) {
      const batch = own
        .slice(start, start + ROWS_AT_ONCE)
        .map((entry) => ({ entry, key: keyOf(entry) }));
      const stored = await read(batch.map(({ key }) => key));
      const missing = batch.filter(({ key }) => !stored.has(key));
      if (missing.length > 0) {
        const made = await embedTexts(
          embedder,
          missing.map(({ entry }) => textOf(entry.item)),
          controls,
        );
        const fresh = new Map(
          missing.map(({ key }, at) => [key, toBytes(made[at] as Float32Array)]),
        );
        await save(fresh);
        for (const [key, bytes] of fresh) stored.set(key, bytes);
      }
      for (const { entry, key } of batch) {
        entry.vectors ??= {};
        entry.vectors[space] = fromBytes(stored.get(key) as Uint8Array);
      }
    }
  };
  const work = async (): Promise<void> => {
    const unloaded = entries.filter(isUnloaded);
    const scope = unloaded[0]?.item.scope as string;
    await load(
      unloaded.filter(({ row }) => row > 0),
      ({ row }) => row,
      (rows) => table.vectors(space, rows),
      (fresh) => table.saveVectors(space, fresh),
    );
    // A memory file's items have no rows, and go by their text.
    await load(
      unloaded.filter(({ row }) => row < 0),
      ({ item }) => hash([space, textOf(item)]).slice(0, 20),
      (keys) => table.fileVectors(scope, keys),
      (fresh) => table.saveFileVectors(scope, fresh),
    );
  };
  if (!entries.some(isUnloaded)) return;
  const done = (loading.get(table) ?? Promise.resolve()).then(work);
  loading.set(
    table,
    done.catch(() => {}),
  );
  await done;
}

async function nearest<Item extends MemoryItem>(
  table: MemoryTable<Item>,
  entries: readonly Entry<Item>[],
  query: MeaningQuery<Item>,
  embedder: Embedder,
  controls: ModelControls,
): Promise<Entry<Item>[]> {
  if (entries.length === 0) return [];
  const [vector] = (await embedTexts(embedder, [query.text], controls)) as [Float32Array];
  const space = spaceOf(embedder, vector, query.kind);
  await loadVectors(table, entries, { space, textOf: query.textOf }, embedder, controls);
  const baseline = await baselineOf(embedder, controls);
  const least = baseline + (1 - baseline) * query.floor;
  const best = new Best<Entry<Item>>(query.count);
  for (const entry of entries) {
    const cosine = dot(vector, entry.vectors?.[space] as Float32Array);
    if (cosine >= least) best.offer(entry, cosine);
  }
  return best.items;
}

function meanSimilarity(vectors: Float32Array[]): number {
  const cosines = vectors.flatMap((a, at) => vectors.slice(at + 1).map((b) => dot(a, b)));
  const mean = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  // An embedder that knows none of these words may give them all one vector.
  return mean > 0.95 ? 0 : Math.max(0, mean);
}
