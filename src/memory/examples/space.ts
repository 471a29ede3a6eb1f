// Where examples are near one another: by meaning, or by their words.
import type { ModelControls } from "../../core/model.js";
import { clip } from "../../core/text.js";
import type { Embedder } from "../../search/embedder.js";
import { piecesOf } from "../../search/pieces.js";
import { Best } from "../../search/ranking.js";
import { sieve } from "../../search/signs.js";
import { dot } from "../../search/vectors.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { baselineOf, embedTexts, loadVectors, spaceOf } from "../embeddings.js";
import { type ExampleEntry, type ExampleIndex, MAX_MATCHED_CHARS, matchedText } from "./recall.js";

/** The points of one task, of the labels' names and of the examples. */
export interface Space<Point = unknown> {
  id: string;
  task: Point;
  names: Point[];
  pointOf(entry: ExampleEntry): Point;
  /** About 0 for unrelated texts, and 1 for the same. */
  likeness(a: Point, b: Point): number;
  /** Of the usable examples, nearest first. */
  nearest(count: number): ExampleEntry[];
}

export interface Search {
  index: ExampleIndex;
  usable: readonly ExampleEntry[];
  isUsable(entry: ExampleEntry): boolean;
  text: string;
  names: readonly string[];
}

const piecesIn = (text: string): number[] => piecesOf(clip(text, MAX_MATCHED_CHARS));
const taskPieces = (example: StoredExample): number[] => piecesIn(matchedText(example));
const sortedSet = (pieces: number[]): Int32Array => Int32Array.from(new Set(pieces)).sort();
const pieceSets = new WeakMap<ExampleEntry, Int32Array>();

function cosineOfSets(a: Int32Array, b: Int32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const gap = (a[i] as number) - (b[j] as number);
    if (gap === 0) shared++;
    if (gap <= 0) i++;
    if (gap >= 0) j++;
  }
  return shared / Math.sqrt(a.length * b.length || 1);
}

export function wordSpace({ index, isUsable, text, names }: Search): Space<Int32Array> {
  const task = sortedSet(piecesIn(text));
  return {
    id: "words",
    task,
    names: names.map((name) => sortedSet(piecesIn(name))),
    likeness: cosineOfSets,
    pointOf(entry) {
      if (!pieceSets.has(entry)) pieceSets.set(entry, sortedSet(taskPieces(entry.item)));
      return pieceSets.get(entry) as Int32Array;
    },
    nearest(count) {
      const best = new Best<ExampleEntry>(count);
      index.search(taskPieces, [...task], (entry, { weight }) => {
        if (isUsable(entry)) best.offer(entry, weight);
        return best.bar;
      });
      return best.items;
    },
  };
}

/** How many times as many as are wanted are compared exactly. */
const SIEVED = 6;

/** The lists whose entries all have their vectors, with the space of those. */
const loaded = new WeakMap<object, string>();
/** By the embedder and the names. */
const namePoints = new Map<string, Float32Array[]>();

export async function meaningSpace(
  { index, usable, text, names }: Search,
  embedder: Embedder,
  controls: ModelControls,
): Promise<Space<Float32Array>> {
  const [task] = (await embedTexts(embedder, [text], controls)) as [Float32Array];
  const space = spaceOf(embedder, task, "task");
  if (loaded.get(usable) !== space)
    await loadVectors<StoredExample>(
      index.table,
      usable,
      { space, textOf: matchedText },
      embedder,
      controls,
    );
  loaded.set(usable, space);
  const key = [space, ...names].join("\n");
  if (!namePoints.has(key))
    namePoints.set(key, names.length > 0 ? await embedTexts(embedder, names, controls) : []);
  const baseline = await baselineOf(embedder, controls);
  const pointOf = (entry: ExampleEntry): Float32Array => entry.vectors?.[space] as Float32Array;
  return {
    id: embedder.id,
    task,
    names: namePoints.get(key) as Float32Array[],
    pointOf,
    likeness: (a, b) => (dot(a, b) - baseline) / (1 - baseline),
    nearest(count) {
      const best = new Best<ExampleEntry>(count);
      for (const entry of sieve(task, usable, pointOf, SIEVED * count))
        best.offer(entry, dot(task, pointOf(entry)));
      return best.items;
    },
  };
}
