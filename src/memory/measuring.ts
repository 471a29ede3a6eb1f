// Which recalled items are withheld to measure them, and what follows from the measurement.
import type { Context, Outcome } from "../core/roles.js";
import type { Owner } from "../core/scope.js";
import { isUndecided } from "../core/votes.js";
import type { Experiment, MemoryItem, MemoryUse } from "../store/lesson-store.js";
import type { Store } from "../store/store.js";
import { effectOf } from "./effect.js";
import { followedIn, keepsFailing, procedureUses } from "./examples/procedures.js";
import { type Entry, editMemory, MemoryIndex } from "./item-index.js";

type Shown = Pick<Outcome<unknown>, "trials" | "lessons" | "examples">;

/** The result is looked at after every run, so it takes more than the usual 1.96 to be sure. */
const SURE_Z = 3;

function isSureToHarm(experiment?: Experiment): boolean {
  const { shown, withheld, difference } = effectOf(experiment);
  const pooled = (shown.passes + withheld.passes) / (shown.runs + withheld.runs);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / shown.runs + 1 / withheld.runs));
  return difference !== null && difference.value < -SURE_Z * error;
}

/** For each entry that is being measured, whether this run goes without it. A pinned one never does. */
export async function drawWithheld<Item extends MemoryItem>(
  entries: readonly Entry<Item>[],
  share: number,
  { random }: Pick<Context, "random">,
): Promise<Map<Entry<Item>, boolean>> {
  const draws = new Map<Entry<Item>, boolean>();
  for (const entry of share === 0 ? [] : entries)
    if (entry.row > 0 && !entry.item.pinned)
      draws.set(entry, (await random(entry.item.id)) < share);
  return draws;
}

/** An item is credited with the verdict of the first trial that it was recalled for. */
function usesIn(trials: Shown["trials"], recalled: Shown["lessons"]): MemoryUse[] {
  return recalled.flatMap(({ id, text, withheld, trial }) => {
    const verdict = trials[trial - 1]?.verdict;
    if (!verdict || verdict.status === "unjudged" || isUndecided(verdict)) return [];
    return {
      id,
      text,
      passed: verdict.status === "passed",
      withheld: withheld === true,
      randomised: withheld !== undefined,
    };
  });
}

/** Counts what a run was shown, or corrects the count that `token` made before. Says what it retired. */
export async function countUses(
  store: Store,
  owner: Owner,
  { trials, lessons, examples = [] }: Shown,
  token: () => Promise<string>,
): Promise<string[]> {
  const ofLessons = usesIn(trials, lessons);
  const isFollowed = trials.some(followedIn);
  const ofProcedures = isFollowed ? procedureUses(trials, examples) : [];
  const plain = examples.filter(({ withheld }) => !isFollowed || withheld !== undefined);
  const ofExamples = [
    ...ofProcedures,
    ...usesIn(
      trials,
      plain.map((each) => ({ ...each, text: each.output, trial: 1 })),
    ),
  ];
  if (ofLessons.length + ofExamples.length === 0) return [];
  const own = await token();
  const retired = [
    ...(await recordUses(MemoryIndex.of(store.lessons, owner), own, ofLessons)).map(
      ({ id }) => `Lesson ${id}`,
    ),
    ...(await recordUses(MemoryIndex.of(store.examples, owner), own, ofExamples)).map(
      ({ id }) => `Example ${id}`,
    ),
  ];
  const failed = ofProcedures.flatMap(({ id, passed }) => (passed ? [] : id));
  const failing = await retire(MemoryIndex.of(store.examples, owner), failed, ({ item }) =>
    keepsFailing(item),
  );
  return [
    ...retired.map((item) => `${item} is retired, as tasks pass more often without it.`),
    ...failing.map(({ id }) => `Example ${id} is retired, as its procedure keeps failing.`),
  ];
}

const byId = ({ id }: MemoryItem): string[] => [id];

/** Gives the items that are now sure to harm, which it retires. */
async function recordUses<Item extends MemoryItem>(
  index: MemoryIndex<Item>,
  token: string,
  uses: readonly MemoryUse[],
): Promise<Item[]> {
  if (uses.length === 0) return [];
  await index.table.recordUses(index.owner.scope, token, uses);
  const drawn = new Set(uses.flatMap(({ id, randomised }) => (randomised ? id : [])));
  if (drawn.size === 0) return [];
  await index.refresh();
  const entries = [...drawn].flatMap((id) => index.find(byId, id));
  const experiments = await index.table.experiments(entries.map(({ row }) => row));
  return retire(index, [...drawn], ({ row }) => isSureToHarm(experiments.get(row)));
}

/** Of the items with these ids, gives those that were due, and are now retired. A pinned one never is. */
async function retire<Item extends MemoryItem>(
  index: MemoryIndex<Item>,
  ids: readonly string[],
  isDue: (entry: Entry<Item>) => boolean,
): Promise<Item[]> {
  if (ids.length === 0) return [];
  return editMemory([index], () => {
    const due = ids
      .flatMap((id) => index.find(byId, id))
      .filter((entry) => entry.item.status === "active" && !entry.item.pinned && isDue(entry));
    const update = due.map(({ row, item }) => ({ ...item, row, status: "retired" as const }));
    return [{ update }, due.map(({ item }) => item)];
  });
}
