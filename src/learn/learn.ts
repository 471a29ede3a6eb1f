import { basename } from "node:path";
import { addUsage } from "../core/budget.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import type { SharedBudget } from "../core/meter.js";
import { withDefaults } from "../core/options.js";
import { DEFAULT_SCOPE, type Owner, ownerOf } from "../core/scope.js";
import { NODE_HOST } from "../host.js";
import { addToMemoryFile } from "../memory/file.js";
import { checkOptions } from "../run/check-call.js";
import { resolveRoles } from "../run/roles.js";
import { withResources } from "../run/run-job.js";
import { settingsOf } from "../run/settings.js";
import type { Store } from "../store/store.js";
import { checkWritable } from "../system/out-file.js";
import { contentOf, deadlineOf, runOptionsIn, sharedBudgetOf } from "../tasks/evaluate.js";
import { allRows } from "../tasks/read.js";
import { checkAnswers } from "../tasks/score.js";
import { memoryInUse } from "./in-use.js";
import { journalRows } from "./journal.js";
import { LEARN_OPTIONS, type LearnOptions } from "./options.js";
import { emptyReport, type LearnReport, outcomeInWords } from "./report.js";
import { LearnStopped, Runner } from "./runner.js";
import { search } from "./search.js";
import { supplyReviews } from "./supply.js";
import { type LearnRow, type LearnTask, split, toTask } from "./tasks.js";

const MAX_ID_CHARS = 60;

/** The path of a task file, its rows, or the store whose finished runs are the tasks. */
export type LearnSource = string | readonly LearnRow[] | { journal: Store | string };

/** From what shapes its runs, so that the same call finds them again. It throws for a mistake in the options. */
async function idOf(name: string, options: LearnOptions<unknown>, owner: Owner): Promise<string> {
  const {
    runId,
    check,
    rubric,
    temperature,
    seed,
    maxOutputTokens,
    thinking,
    template,
    taskColumn,
    runChecks,
  } = options;
  if (runId && runId.length > MAX_ID_CHARS)
    throw usageError(`The id may have ${MAX_ID_CHARS} characters. Shorten it.`);
  const shared = runOptionsIn(options);
  const loop = settingsOf(shared, NODE_HOST);
  const { identityOf } = await resolveRoles(
    { ...shared, critic: shared.critic ?? (() => false) },
    loop,
  );
  const sampling = [loop.maxTrials, temperature, seed, maxOutputTokens, thinking];
  const compare = Object.entries(options.compare ?? {}).map(String);
  const judging = [check, rubric, template, taskColumn, runChecks, compare];
  return (
    runId ??
    `learn-${hash([name, owner, identityOf("task").identity, sampling, judging]).slice(0, 8)}`
  );
}

/**
 * Tries examples, lessons, an added instruction and their union on tasks that they were not learned
 * from. It writes the best to a memory file only if its gain is no chance. With a store, the same call resumes.
 *
 * @example
 * ```ts
 * import { learn } from "reflexion-ts/learn";
 *
 * console.log((await learn("tasks.jsonl", { model: "ollama:qwen3" })).message);
 * ```
 */
export async function learn<Output = string>(
  source: LearnSource,
  given: LearnOptions<Output>,
): Promise<LearnReport> {
  checkOptions(given, LEARN_OPTIONS);
  // Memories are compared on every output, so none of those runs is held to a threshold.
  const { maxError, ...options } = given as LearnOptions<unknown>;
  if (maxError !== undefined && !options.store)
    throw usageError("Reviews need somewhere to be kept. Pass a `store`, or leave out `maxError`.");
  const settings = withDefaults(options, LEARN_OPTIONS);
  const { file, methods, cap, onProgress } = settings;
  const owner = ownerOf({ ...options, scope: options.scope ?? DEFAULT_SCOPE });
  const name = typeof source === "string" ? basename(source) : "tasks";
  const learnId = await idOf(name, options, owner);
  if (file === "none")
    throw usageError(
      "`learn` needs a file to write its memory to. Name one, or leave the setting out.",
    );
  checkWritable(file);

  return withResources(NODE_HOST, async ({ useStore }) => {
    const isJournal = typeof source === "object" && "journal" in source;
    const journal = isJournal ? await useStore(source.journal) : undefined;
    const rows = isJournal
      ? await journalRows(journal as Store, owner, options)
      : await allRows(source, options);
    checkAnswers(rows, options.compare);
    const store = options.store === undefined ? undefined : await useStore(options.store);
    const model = settingsOf(runOptionsIn(options), NODE_HOST).models.actor?.id;
    const report = { ...emptyReport(learnId), model };
    const isLocal = model?.startsWith("local:");
    const concurrency = options.concurrency ?? (isLocal ? 1 : undefined);
    const deadline = deadlineOf(options.budget);
    const supply = async (sharedBudget: SharedBudget | undefined): Promise<void> => {
      if (maxError === undefined || !store || isJournal) return;
      const how = { learnId, store, owner, file, sharedBudget, deadline };
      const supplied = await supplyReviews(rows, { ...options, maxError, concurrency }, how);
      report.reviews = supplied.report;
      report.usage = supplied.usage;
      report.message = `${report.message} ${supplied.report?.message ?? ""}`.trim();
    };
    const stopped = (error: unknown): void => {
      if (!(error instanceof LearnStopped)) throw error;
      report.stopReason = error.reason;
      report.message = report.adopted
        ? `${report.message} ${error.message}`
        : `${error.message} Nothing was written.`;
    };
    // Verdicts on drafts teach a judge, which has no memory to choose.
    if (maxError !== undefined && rows.every(({ verdict }) => verdict !== undefined)) {
      await supply(sharedBudgetOf(learnId, options.budget)).catch(stopped);
      return report;
    }

    const all: LearnTask[] = [];
    for (const row of rows) all.push(await toTask(row, options));
    const tasks = split(all, options);
    const inUse = await memoryInUse(store ?? journal, { ...settings, ...owner }, [
      ...tasks.heldOut,
      ...tasks.setAside,
    ]);
    const content = hash([
      owner,
      all.map((task) => [contentOf(task), task.answer]),
      tasks.heldOut.length,
      methods,
      cap,
      inUse.version,
    ]);
    const sharedBudget = sharedBudgetOf(`${learnId}/${content}`, options.budget);
    const runner = new Runner({
      learnId,
      options: { ...options, concurrency, store, isMeasurement: true },
      sharedBudget,
      deadline,
      memoryFile: file,
      memoryVersion: inUse.version,
      onProgress,
    });
    Object.assign(report, { training: tasks.training.length, heldOut: tasks.heldOut.length });
    try {
      const lines = await search(
        { runner, owner, memoryWith: inUse.with },
        tasks,
        { ...settings, standingTokens: options.exampleTokens },
        report,
      );
      if (lines) {
        await addToMemoryFile(file, inUse.owned(lines));
        Object.assign(report, { adopted: true, file });
      }
      report.message = outcomeInWords(report);
      await supply(sharedBudget);
    } catch (error) {
      stopped(error);
    }
    report.usage = addUsage(report.usage, runner.usage);
    const about = { id: learnId, scope: owner.scope, content, title: `Learn · ${name}` };
    return (await store?.benches.save(about, (id) => ({ ...report, learnId: id }))) ?? report;
  });
}
