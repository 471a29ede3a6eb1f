// What one owner's examples alone make of a task.
import { messageOf } from "../../core/errors.js";
import type { Guess } from "../../core/examples.js";
import type { Context } from "../../core/roles.js";
import { sum } from "../../measure/statistics.js";
import type { Embedder } from "../../search/embedder.js";
import type { StoredExample } from "../../store/lesson-store.js";
import { classify, NEIGHBOURS } from "./classifier.js";
import type { ExampleTask } from "./example.js";
import { type ExampleEntry, type ExampleIndex, isFor, isOverruled, matchedText } from "./recall.js";
import { meaningSpace, type Search, type Space, wordSpace } from "./space.js";

/** Without labels, outputs come from a set if the latest have each come this often, on average. */
const SET = { repeats: 3, latest: 3000 };
/** A shortlist leaves out labels only if it has this much of the score, and a label has had some examples. */
const SHORTLIST = { most: 5, score: 0.6, leastScore: 0.03, examplesPerLabel: 3 };
/** A task is unfamiliar below a share of the likeness that nine in ten examples had to earlier ones, their twins apart. */
const FAMILIAR = { probes: 30, among: 1000, share: 0.8, twin: 0.999 };

type Caller = Pick<Context, "notice" | "controls">;

interface Guessing {
  /** The outputs that the schema allows, if it lists them. */
  labels?: readonly string[];
  embedder?: Embedder;
  isHidden?(example: StoredExample): boolean;
}

export function isFromSet(outputs: readonly string[]): boolean {
  return outputs.length > 0 && new Set(outputs).size * SET.repeats <= outputs.length;
}

const usables = new WeakMap<ExampleIndex, { key: string; entries: ExampleEntry[] }>();

/** Kept until the store changes. `kind` names the test. */
function usableIn(index: ExampleIndex, kind: string, isUsable: Search["isUsable"]): ExampleEntry[] {
  const key = `${index.revision} ${kind}`;
  const kept = usables.get(index);
  if (kept?.key === key) return kept.entries;
  const given = index.given.filter((entry) => index.size === 0 || !isOverruled(index, entry));
  const entries = [...given, ...index.all].filter(isUsable);
  usables.set(index, { key, entries });
  return entries;
}

const bars = new WeakMap<ExampleIndex, Map<string, { size: number; bar: number }>>();

/** It is worked out again whenever the examples have grown or shrunk by a tenth. */
function familiarityBar({ index, usable }: Search, space: Space, task: ExampleTask): number {
  const known = bars.get(index) ?? new Map<string, { size: number; bar: number }>();
  const key = `${space.id} ${task.instructionsHash}`;
  const kept = known.get(key);
  if (kept && Math.abs(kept.size - usable.length) <= kept.size / 10) return kept.bar;
  const points = usable.slice(-FAMILIAR.among).map(space.pointOf);
  const stride = Math.ceil(points.length / 2 / FAMILIAR.probes);
  const nearest: number[] = [];
  for (let at = points.length - 1; at >= Math.max(1, points.length / 2); at -= stride) {
    const earlier = points.slice(0, at).map((each) => space.likeness(points[at], each));
    nearest.push(Math.max(0, ...earlier.filter((likeness) => likeness < FAMILIAR.twin)));
  }
  const bar =
    FAMILIAR.share * (nearest.sort((a, b) => a - b)[Math.floor(nearest.length / 10)] ?? 0);
  bars.set(index, known.set(key, { size: usable.length, bar }));
  return bar;
}

function shortlistOf(
  ranked: Guess["ranked"],
  labels: number,
  examples: number,
): string[] | undefined {
  const best = ranked
    .slice(0, SHORTLIST.most)
    .filter(([, score], at) => at < 2 || score >= SHORTLIST.leastScore);
  const isSafe =
    labels > SHORTLIST.most &&
    examples >= SHORTLIST.examplesPerLabel * labels &&
    sum(best.map(([, score]) => score)) >= SHORTLIST.score;
  return isSafe && best.length > 1 ? best.map(([output]) => output) : undefined;
}

async function spaceFor(search: Search, caller: Caller, embedder?: Embedder): Promise<Space> {
  try {
    if (embedder) return await meaningSpace(search, embedder, caller.controls);
  } catch (error) {
    caller.controls.signal.throwIfAborted();
    caller.notice(`${messageOf(error)} Examples are matched by their words.`);
  }
  return wordSpace(search);
}

/** `index` is up to date. `nearest` has the entries of the guess's neighbours. */
export async function guessFor(
  index: ExampleIndex,
  task: ExampleTask,
  { labels, embedder, isHidden }: Guessing,
  caller: Caller,
): Promise<{ guess: Guess; nearest: ExampleEntry[] }> {
  const allowed = labels && new Set(labels);
  const isUsable = (entry: ExampleEntry): boolean =>
    isFor(task, entry) && (allowed?.has(entry.item.output) ?? true);
  const usable = usableIn(index, [task.instructionsHash, labels].join("\n"), isUsable);
  // A label's name is its first example.
  const names = (labels ?? []).map((label) =>
    label.replace(/(?<=\p{Ll})(?=\p{Lu})|[_-]/gu, " ").toLowerCase(),
  );
  const search = { index, usable, isUsable, names, text: matchedText(task) };
  const space = await spaceFor(search, caller, embedder);
  const nearest = space
    .nearest(NEIGHBOURS)
    .filter((entry) => !isOverruled(index, entry) && !isHidden?.(entry.item));

  const placed = (
    point: unknown,
    output: string,
  ): { point: unknown; output: string; to: number } => ({
    point,
    output,
    to: space.likeness(space.task, point),
  });
  const examples = nearest.map((entry) => placed(space.pointOf(entry), entry.item.output));
  const neighbours = [
    ...examples,
    ...(labels ?? []).map((label, at) => placed(space.names[at], label)),
  ]
    .sort((a, b) => b.to - a.to)
    .slice(0, NEIGHBOURS);
  // What a picture shows is in no text.
  const isRead = (task.documents ?? []).every(({ text }) => text !== undefined);
  const hasSet = labels ?? isFromSet(usable.slice(-SET.latest).map(({ item }) => item.output));
  const ranked = isRead && hasSet ? classify(space.task, neighbours, space.likeness) : [];
  const likeness = Math.max(0, ...examples.map(({ to }) => to));
  const isUnfamiliar = likeness < familiarityBar(search, space, task);
  return {
    nearest,
    guess: {
      ranked,
      shortlist: isUnfamiliar ? undefined : shortlistOf(ranked, names.length, usable.length),
      neighbours: nearest.map(({ item }) => ({ ...item, task: matchedText(item) })),
      likeness,
      isUnfamiliar,
      by: space.id,
    },
  };
}

/** The nearest example of each leading output, then the second nearest of each, and so on. */
export function byTurns(nearest: readonly ExampleEntry[], guess: Guess): ExampleEntry[] {
  const leading =
    guess.shortlist ?? guess.ranked.slice(0, SHORTLIST.most).map(([output]) => output);
  return leading
    .flatMap((output) =>
      nearest.filter(({ item }) => item.output === output).map((entry, turn) => ({ entry, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .map(({ entry }) => entry);
}
