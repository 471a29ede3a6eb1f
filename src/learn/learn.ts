import { basename } from "node:path";
import { NO_USAGE } from "../core/budget.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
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
import { type LearnReport, outcomeInWords } from "./report.js";
import { LearnStopped, Runner } from "./runner.js";
import { search } from "./search.js";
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
  const options = given as LearnOptions<unknown>;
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
    const all: LearnTask[] = [];
    for (const row of rows) all.push(await toTask(row, options));
    const tasks = split(all, options);
    const store = options.store === undefined ? undefined : await useStore(options.store);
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
    const isLocal = settingsOf(runOptionsIn(options), NODE_HOST).models.actor?.id.startsWith(
      "local:",
    );
    const runner = new Runner({
      learnId,
      options: {
        ...options,
        concurrency: options.concurrency ?? (isLocal ? 1 : undefined),
        store,
        isMeasurement: true,
      },
      sharedBudget: sharedBudgetOf(`${learnId}/${content}`, options.budget),
      deadline: deadlineOf(options.budget),
      memoryFile: file,
      memoryVersion: inUse.version,
      onProgress,
    });
    const report: LearnReport = {
      learnId,
      adopted: false,
      chosen: null,
      file: null,
      message: "",
      training: tasks.training.length,
      heldOut: tasks.heldOut.length,
      judgedBy: null,
      baseline: null,
      candidates: [],
      learned: { examples: 0, lessons: [], instruction: null },
      usage: NO_USAGE,
    };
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
    } catch (error) {
      if (!(error instanceof LearnStopped)) throw error;
      Object.assign(report, {
        stopReason: error.reason,
        message: `${error.message} Nothing was written.`,
      });
    }
    report.usage = runner.usage;
    const about = { id: learnId, scope: owner.scope, content, title: `Learn · ${name}` };
    return (await store?.benches.save(about, (id) => ({ ...report, learnId: id }))) ?? report;
  });
}
