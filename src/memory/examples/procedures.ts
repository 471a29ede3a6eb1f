// Examples whose output is a list of actions serve `play` as procedures.
import { isRecord } from "../../core/codec.js";
import type { RecalledExample } from "../../core/examples.js";
import type { Trial } from "../../core/trial.js";
import { actionsIn } from "../../procedures/command.js";
import { byFit, fitTo, isFar, outlineOf } from "../../procedures/fit.js";
import { type Procedure, toProcedure } from "../../procedures/procedure.js";
import type { MemoryUse, StoredExample } from "../../store/lesson-store.js";
import type { ExampleTask } from "./example.js";
import { type ExampleEntry, type ExampleIndex, isFor, isOverruled, matchedText } from "./recall.js";

/** Only one is followed, and the others cost nothing. They are what a reflection can turn to. */
const RECALLED_PROCEDURES = 8;
const LEAST_FAILURES = 3;

/** The procedure that a trial set out to follow. It stands in the trial's `state`, as `followed`. */
export interface Followed {
  id: string;
  /** The task read like the procedure's own, and no step was left out. */
  isExact: boolean;
  /** The trial needed no step beyond it. */
  wasEnough: boolean;
}

export function followedIn({ state }: Trial<unknown>): Followed | undefined {
  return isRecord(state) && isRecord(state.followed) ? (state.followed as never) : undefined;
}

const procedures = new WeakMap<ExampleEntry, Procedure | undefined>();

function procedureOf(entry: ExampleEntry): Procedure | undefined {
  if (!procedures.has(entry)) {
    const actions = actionsIn(entry.item.output);
    procedures.set(entry, actions && toProcedure(matchedText(entry.item), actions));
  }
  return procedures.get(entry);
}

const standingOf = ({ pinned, passes, failures }: StoredExample): number =>
  Number(pinned) + (passes + 1) / (passes + failures + 2);

/**
 * The best fit first, and one of each sort. Likeness of text would not do: the words that two tasks
 * share are mostly their things, which a procedure leaves open.
 */
export function nearestProcedures(
  index: ExampleIndex,
  task: ExampleTask,
  isHidden: (example: StoredExample) => boolean,
): ExampleEntry[] {
  const goal = matchedText(task);
  const fitted = [...index.given, ...index.all].flatMap((entry) => {
    const procedure = isFor(task, entry) && !isHidden(entry.item) ? procedureOf(entry) : undefined;
    const fit = procedure && fitTo(goal, procedure);
    return fit && !isFar(fit) ? { entry, fit } : [];
  });
  const isOwn = ({ item }: ExampleEntry): number => Number(item.task === task.task);
  fitted.sort(
    (a, b) =>
      byFit(a.fit, b.fit) ||
      standingOf(b.entry.item) - standingOf(a.entry.item) ||
      isOwn(b.entry) - isOwn(a.entry),
  );
  const bySort = new Map<string, ExampleEntry>();
  for (const { entry, fit } of fitted) {
    if (bySort.size === RECALLED_PROCEDURES) break;
    if (!bySort.has(outlineOf(fit)) && !isOverruled(index, entry))
      bySort.set(outlineOf(fit), entry);
  }
  return [...bySort.values()];
}

/** A procedure is credited with a win that it made, and blamed only for a task of its own sort. One that is being measured is counted as any example is. */
export function procedureUses(
  trials: readonly Trial<unknown>[],
  recalled: readonly RecalledExample[],
): MemoryUse[] {
  return recalled.flatMap(({ id, output, withheld }) => {
    if (withheld !== undefined) return [];
    const own = trials.filter((trial) => followedIn(trial)?.id === id);
    const passed = own.some(
      (trial) => trial.verdict.status === "passed" && followedIn(trial)?.wasEnough,
    );
    if (!passed && !own.some((trial) => followedIn(trial)?.isExact)) return [];
    return { id, text: output, passed, withheld: false, randomised: false };
  });
}

export const keepsFailing = ({ passes, failures }: StoredExample): boolean =>
  failures >= LEAST_FAILURES && failures > 2 * passes;
