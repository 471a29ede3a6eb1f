import type { ModelControls } from "../core/model.js";
import { type Embedder, embedAll } from "../search/embedder.js";
import { toBytes } from "../search/vectors.js";
import type { DocumentStore } from "../store/document-store.js";
import { meaningOf } from "./pieces.js";

const BATCH_SIZE = 64;
/** So few take only seconds, and a search embeds them all. */
const FEW = 100;

/** Embeds those passages, saving after each batch. */
export async function embedPassages(
  documents: DocumentStore,
  embedder: Embedder,
  missing: readonly number[],
  controls: ModelControls,
  onProgress?: (done: number, total: number) => void,
): Promise<void> {
  for (let start = 0; start < missing.length; start += BATCH_SIZE) {
    const passages = await documents.passages(missing.slice(start, start + BATCH_SIZE));
    const texts = passages.map(({ text }) => meaningOf(text));
    const vectors = await embedAll(embedder, texts, controls);
    await documents.saveVectors(
      embedder.id,
      new Map(passages.map(({ n }, index) => [n, toBytes(vectors[index] as Float32Array)])),
    );
    onProgress?.(Math.min(start + BATCH_SIZE, missing.length), missing.length);
  }
}

/** The documents of a search, its best passages by full text, and how many it is to give. */
export interface Need {
  within: readonly number[];
  matches: readonly number[];
  count: number;
}

/** By embedder. Searches that run side by side often need the same passages, so they take turns. */
const turns = new Map<string, Promise<unknown>>();

/** Embeds what a search will rank: its matches or, where only meaning can find a passage, all. */
export function embedNeeded(
  documents: DocumentStore,
  embedder: Embedder,
  { within, matches, count }: Need,
  controls: ModelControls,
): Promise<void> {
  const embed = async (): Promise<void> => {
    const missing = await documents.unembedded(embedder.id, within);
    if (missing.length <= FEW) return embedPassages(documents, embedder, missing, controls);
    if (matches.length === 0) {
      controls.onNotice?.(
        `No passage has the query's words, so ${missing.length} are being embedded to match them by meaning. That is done once; --embedder none goes without.`,
      );
      return embedPassages(documents, embedder, missing, controls);
    }
    const needed = missing.filter((n) => matches.includes(n));
    await embedPassages(documents, embedder, needed, controls);
    if (matches.length < count)
      controls.onNotice?.(
        `Few passages have the query's words, and ${missing.length - needed.length} others cannot be found by meaning yet. --embedder ${embedder.id.replace(/^local:.*/, "local")} embeds them all.`,
      );
  };
  const done = (turns.get(embedder.id) ?? Promise.resolve()).then(embed);
  turns.set(
    embedder.id,
    done.catch(() => {}),
  );
  return done;
}
