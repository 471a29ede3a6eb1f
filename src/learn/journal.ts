// Finds the tasks for `learn` in a store: what people corrected, and what passed a check.

import { parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { returnedTrial } from "../core/result.js";
import { isSameOwner, type Owner } from "../core/scope.js";
import { isConfirmed } from "../core/verdict.js";
import { exampleOutput, exampleTask, placeKey } from "../memory/examples/example.js";
import { examplesOf } from "../memory/examples/recall.js";
import { MemoryIndex } from "../memory/item-index.js";
import { finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";
import type { LearnOptions } from "./options.js";
import type { JournalRow } from "./tasks.js";

/** Of the newest. */
const MOST_RUNS = 5000;

/** The id of the task that `learn` makes of a run, by which a removal finds what still quotes that run. */
const taskIdOf = (runId: string): string => hash(runId).slice(0, 12);

/** The ids of the `learn`s that took any of these runs as a task. */
export async function learnsFrom(store: Store, runIds: readonly string[]): Promise<string[]> {
  const taskIds = new Set(runIds.map(taskIdOf));
  const learns = (await store.runs.list()).flatMap(({ runId }) => {
    const [, learnId = "", taskId = ""] = /^(.+)\/\w+\/(\w{12})\.\w{8}$/.exec(runId) ?? [];
    return taskIds.has(taskId) ? learnId : [];
  });
  return [...new Set(learns)];
}

/**
 * A task's answer is its example if a person gave one, or else its latest confirmed pass that was
 * not rejected. A task with neither counts only if the caller gives a check: no stored command is run.
 */
export async function journalRows(
  store: Store,
  owner: Owner,
  options: LearnOptions<unknown>,
): Promise<JournalRow[]> {
  const index = MemoryIndex.of(store.examples, owner);
  await index.refresh();
  const rows = new Map<string, JournalRow>();
  const add = (key: string, row: Omit<JournalRow, "fields" | "where">): void => {
    const { id, task, answer: given, options: own } = row;
    const answer =
      typeof given === "string" && (own?.schema ?? options.schema)
        ? (parseJson(given) ?? given)
        : given;
    const isBetter =
      !rows.has(key) || (answer !== undefined && rows.get(key)?.answer === undefined);
    if (isBetter && (answer !== undefined || options.critic || options.check))
      rows.set(key, { ...row, answer, where: `Task ${id}`, fields: { task, ...own } });
  };

  for (const { runId } of await store.runs.list({ scope: owner.scope, limit: MOST_RUNS })) {
    const stored = await store.runs.get(runId);
    const run = finishedRun(stored);
    const { benchId, learnId } = Object(stored?.metadata);
    if (!run || !isSameOwner(run.owner, owner) || benchId || learnId || run.start.isMeasurement)
      continue;
    // Another job's tasks cannot be tried again as plain ones.
    if (run.start.job || "report" in run.result) continue;
    const { task, inputs = task, documents = [], instructions, template, schema } = run.start;
    const asked = exampleTask(run.start, owner);
    const known = examplesOf(index, asked).map(({ item }) => item);
    const reviewed = known.find(({ source, status }) => source === "human" && status === "active");
    const trial = returnedTrial(run.result);
    const isRejected = known.some(
      ({ status, output }) => status === "retired" && output === exampleOutput(trial?.output ?? ""),
    );
    const passed = trial && isConfirmed(trial.verdict) && !isRejected ? trial.output : undefined;
    const own = documents.filter(({ isShared }) => !(isShared && options.documents));
    add(placeKey(asked), {
      ...{ id: taskIdOf(runId), task: inputs, answer: reviewed?.output ?? passed },
      ...(own.length > 0 && { documents: own }),
      options: {
        ...(instructions && !options.instructions && { instructions }),
        ...(schema && !options.schema && { schema }),
        template: template && (options.template ?? template),
        // It has passed that already.
        inputSchema: undefined,
      },
    });
  }
  for (const { item } of index.all) {
    if (item.status === "active" && item.source === "human" && !item.runId && !item.documents)
      add(placeKey(item), { id: item.id, task: item.task, answer: item.output });
  }
  if (rows.size > 0) return [...rows.values()];
  throw usageError(
    `The store has no task of ${owner.program ? `the program ${owner.program} in ` : ""}the scope ${owner.scope} that passed a check or was reviewed. Review some runs, or give a file of tasks.`,
  );
}
