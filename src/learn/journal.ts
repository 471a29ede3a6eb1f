// Finds the tasks for `learn` in a store: what people corrected, and what passed a check.

import { criticsOf } from "../bench/datasets/own.js";
import { parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { returnedTrial } from "../core/result.js";
import { isSameOwner, type Owner } from "../core/scope.js";
import { isConfirmed } from "../core/verdict.js";
import { exampleOutput, exampleTask, taskKey } from "../memory/examples/example.js";
import { examplesOf } from "../memory/examples/recall.js";
import { MemoryIndex } from "../memory/item-index.js";
import { finishedRun } from "../store/finished-run.js";
import type { Store } from "../store/store.js";
import type { LearnOptions } from "./options.js";
import type { LearnTask } from "./tasks.js";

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
export async function journalTasks(
  store: Store,
  owner: Owner,
  options: LearnOptions<unknown>,
): Promise<LearnTask[]> {
  const index = MemoryIndex.of(store.examples, owner);
  await index.refresh();
  const tasks = new Map<string, LearnTask>();
  const add = (
    key: string,
    id: string,
    task: unknown,
    given: unknown,
    own: LearnTask["options"],
  ): void => {
    const isJson = typeof given === "string" && (own?.schema ?? options.schema);
    const answer = isJson ? (parseJson(given) ?? given) : given;
    const { visible = options.critic } = criticsOf({ task }, "The journal", options);
    const isBetter =
      !tasks.has(key) || (answer !== undefined && tasks.get(key)?.answer === undefined);
    if (isBetter && (visible || answer !== undefined))
      tasks.set(key, {
        id,
        task,
        answer,
        visible,
        options: own,
        content: [task, answer, own],
      });
  };

  for (const { runId } of await store.runs.list({ scope: owner.scope, limit: MOST_RUNS })) {
    const stored = await store.runs.get(runId);
    const run = finishedRun(stored);
    const { benchId, learnId } = Object(stored?.metadata);
    // Another job's tasks cannot be tried again as plain ones.
    if (
      !run ||
      !isSameOwner(run.owner, owner) ||
      benchId ||
      learnId ||
      run.start.job ||
      "report" in run.result
    )
      continue;
    const { task, documents, instructions, schema } = run.start;
    const asked = exampleTask(run.start);
    const known = examplesOf(index, asked).map(({ item }) => item);
    const reviewed = known.find(({ source, status }) => source === "human" && status === "active");
    const trial = returnedTrial(run.result);
    const isRejected = known.some(
      ({ status, output }) => status === "retired" && output === exampleOutput(trial?.output ?? ""),
    );
    const passed = trial && isConfirmed(trial.verdict) && !isRejected ? trial.output : undefined;
    add(taskKey(asked), taskIdOf(runId), task, reviewed?.output ?? passed, {
      ...(instructions && !options.instructions && { instructions }),
      ...(schema && !options.schema && { schema }),
      ...(documents && { documents }),
    });
  }
  for (const { item } of index.all) {
    if (item.status === "active" && item.source === "human" && !item.runId && !item.documents)
      add(taskKey(item), item.id, item.task, item.output, undefined);
  }
  if (tasks.size > 0) return [...tasks.values()];
  throw usageError(
    `The store has no task of the scope ${owner.scope} that passed a check or was reviewed. Review some runs, or give a file of tasks.`,
  );
}
