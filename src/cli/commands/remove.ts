import { usageError } from "../../core/errors.js";
import { plural, shellWord } from "../../core/text.js";
import { forget as forgetScope } from "../../forget.js";
import { learnsFrom } from "../../learn/journal.js";
import { removeItems, taughtBy } from "../../memory/removal.js";
import type { RunFilter } from "../../store/store.js";
import type { CommandInput } from "../config.js";
import { quotingRuns, report } from "../memory-actions.js";
import { noSuchRun, withStore } from "../stores.js";

const DAY_MS = 24 * 3600 * 1000;

export function removeRuns({ args: [runId], flags }: CommandInput): Promise<number> {
  const { batch: batchId, olderThan, withLessons, scope } = flags;
  if ((runId === undefined) === (batchId === undefined && olderThan === undefined))
    throw usageError("Say what to remove: a run's id, or else --batch ID or --older-than DAYS.");
  const startedBefore = olderThan === undefined ? undefined : Date.now() - olderThan * DAY_MS;
  const filter: RunFilter = { scope, batchId, startedBefore };
  return withStore(flags, async (store) => {
    let removed: string[] = [];
    if (runId === undefined) removed = await store.runs.removeMany(filter);
    else {
      const run = await store.runs.get(runId);
      if (run && (scope ?? run.scope) === run.scope && (await store.runs.remove(runId)))
        removed = [runId];
    }
    const taught = await taughtBy(store, { ...filter, runId }, removed);
    if (runId !== undefined && removed.length === 0 && !(withLessons && taught.length > 0))
      throw noSuchRun(runId, flags);
    const left = runId === undefined ? await store.runs.list(filter) : [];
    const quotedBy = withLessons ? await removeItems(store, taught) : [];
    const learns = await learnsFrom(store, [
      ...removed,
      ...taught.flatMap((item) => item.runId ?? []),
    ]);
    const lines = [
      `Removed ${runId === undefined || removed.length === 0 ? plural(removed.length, "run") : `run ${runId}`}.`,
      left.length > 0 &&
        `Left ${plural(left.length, "run")}, running or waiting for a review. See \`reflexion runs list\`.`,
      taught.length > 0 &&
        (withLessons
          ? `Lessons and examples removed: ${taught.length}.`
          : `Lessons and examples that quote their tasks are kept: ${taught.length}. The same command with --with-lessons removes them.`),
      quotingRuns(quotedBy),
      ...learns.map(
        (id) =>
          `${id} learned from them, so its runs and the memory file may quote them. To remove its runs: reflexion runs remove --batch ${shellWord(id)}`,
      ),
    ];
    const value = {
      removed: runId ?? removed,
      left: left.map((run) => run.runId),
      quotedBy,
      learns,
    };
    return report(flags, value, lines.filter(Boolean).join("\n"));
  });
}

// A scope in the config says where runs go, and must not say what is deleted.
export function forget({ flags, typed: { scope } }: CommandInput): Promise<number> {
  if (scope === undefined) throw usageError("Say which scope to forget: --scope NAME.");
  const file = flags.memory === "none" ? undefined : flags.memory;
  return withStore(flags, async (store) => {
    const forgotten = await forgetScope(scope, { store, file });
    const { runs, queued, lessons, examples, reports, documents, files } = forgotten;
    const counts = {
      run: runs,
      "queued task": queued,
      lesson: lessons,
      example: examples,
      report: reports,
      document: documents,
    };
    const held = Object.entries(counts).flatMap(([noun, count]) =>
      count > 0 ? plural(count, noun) : [],
    );
    const lines = [
      held.length > 0
        ? `Forgot the scope ${scope}: ${held.join(", ")}.`
        : `The store holds nothing of the scope ${scope}.`,
      ...files.map(
        (path) => `${path} still has lines of it. Take them out, and out of its history in git.`,
      ),
    ];
    return report(flags, forgotten, lines.join("\n"));
  });
}
