import { usageError } from "../../core/errors.js";
import { plural } from "../../core/text.js";
import { lessonBook } from "../../lessons/book.js";
import { exampleBook } from "../../lessons/example-book.js";
import type { Store } from "../../store/store.js";
import type { CommandInput } from "../config.js";
import { report } from "../memory-actions.js";
import { noSuchRun, withStore } from "../stores.js";

const DAY_MS = 24 * 3600 * 1000;

/** A way to remove each lesson and example that these runs taught. They quote the runs' tasks. */
async function taughtBy(store: Store, runIds: readonly string[]): Promise<(() => unknown)[]> {
  const ids = new Set<string | null>(runIds);
  const lists = [lessonBook, exampleBook].map(async (open) =>
    (await open(store).list())
      .filter(({ runId }) => ids.has(runId))
      .map(
        ({ id, scope }) =>
          () =>
            open(store, { scope }).remove(id),
      ),
  );
  return (await Promise.all(lists)).flat();
}

export function removeRuns({ args: [runId], flags }: CommandInput): Promise<number> {
  const { batch: batchId, olderThan, withLessons } = flags;
  if ((runId === undefined) === (batchId === undefined && olderThan === undefined))
    throw usageError("Say what to remove: a run's id, or else --batch ID or --older-than DAYS.");
  return withStore(flags, async (store) => {
    if (runId !== undefined && !(await store.runs.remove(runId))) throw noSuchRun(runId, flags);
    const startedBefore = olderThan === undefined ? undefined : Date.now() - olderThan * DAY_MS;
    const removed =
      runId === undefined ? await store.runs.removeMany({ batchId, startedBefore }) : [runId];
    const taught = await taughtBy(store, removed);
    if (withLessons) for (const remove of taught) await remove();
    const memory = withLessons
      ? ` Lessons and examples removed: ${taught.length}.`
      : ` Lessons and examples that quote their tasks are kept: ${taught.length}. See \`reflexion lessons list\`, and --with-lessons.`;
    const words = `Removed ${runId === undefined ? plural(removed.length, "run") : `run ${runId}`}.`;
    return report(flags, { removed: runId ?? removed }, words + (taught.length > 0 ? memory : ""));
  });
}
