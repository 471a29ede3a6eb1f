import { messageOf } from "../core/errors.js";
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

/** Items that this embedder has not seen are embedded now. */
async function nearest<Item extends MemoryItem>(
  table: MemoryTable<Item>,
  entries: readonly Entry<Item>[],
  query: MeaningQuery<Item>,
  embedder: Embedder,
  controls: ModelControls,
): Promise<Entry<Item>[]> {
  if (entries.length === 0) return [];
  const shorten = (text: string): string => clip(text, MAX_EMBEDDED_CHARS);
  const embed = (texts: string[]): Promise<Float32Array[]> =>
    embedAll(embedder, texts.map(shorten), controls);
  const [vector] = (await embed([query.text])) as [Float32Array];
  const model = `${embedder.id} ${vector.length}`;
  const space = `${model} ${query.kind}`;

  const unloaded = entries.filter((entry) => !entry.vectors?.[space]);
  for (let start = 0; start < unloaded.length; start += ROWS_AT_ONCE) {
    const batch = unloaded.slice(start, start + ROWS_AT_ONCE);
    const rows = batch.map(({ row }) => row);
    const stored = await table.vectors(space, rows);
    const missing = batch.filter(({ row }) => !stored.has(row));
    if (missing.length > 0) {
      const made = await embed(missing.map(({ item }) => query.textOf(item)));
      const fresh = new Map(missing.map(({ row }, at) => [row, toBytes(made[at] as Float32Array)]));
      await table.saveVectors(space, fresh);
      for (const [row, bytes] of fresh) stored.set(row, bytes);
    }
    for (const entry of batch) {
      entry.vectors ??= {};
      entry.vectors[space] = fromBytes(stored.get(entry.row) as Uint8Array);
    }
  }

  const baseline = baselines.get(model) ?? meanSimilarity(await embed(UNRELATED));
  baselines.set(model, baseline);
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
