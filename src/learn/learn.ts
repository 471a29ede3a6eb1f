import { basename } from "node:path";
import { sharedBudgetOf } from "../batch/batch.js";
import { tasksOf } from "../bench/datasets/dataset.js";
import { NO_USAGE } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import { onlyReads, traitsOf } from "../core/critic-traits.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { omit, withDefaults } from "../core/options.js";
import type { Result } from "../core/result.js";
import { DEFAULT_SCOPE, ownerOf } from "../core/scope.js";
import { NODE_HOST } from "../host.js";
import { addToMemoryFile, learnedIn, type MemoryLine } from "../memory/file.js";
import { checkOptions } from "../run/check-call.js";
import type { LoopOptions } from "../run/job.js";
import { resolveRoles } from "../run/roles.js";
import { withResources } from "../run/run-job.js";
import { settingsOf } from "../run/settings.js";
import type { Store } from "../store/store.js";
import { checkWritable } from "../system/out-file.js";
import { type Row, readRows } from "../system/rows.js";
import { addedInstruction, provenLessons } from "./advice.js";
import { type Candidate, choose, compare, scoreOf } from "./choice.js";
import { type MemoryInUse, memoryInUse } from "./in-use.js";
import { journalTasks } from "./journal.js";
import { LEARN_OPTIONS, type LearnOptions } from "./options.js";
import { type LearnReport, outcomeInWords } from "./report.js";
import { LearnStopped, Runner } from "./runner.js";
import { judgeOf, type LearnRow, type LearnTask, split, taskOfRow } from "./tasks.js";
import { canChecksDecide, exampleOf, train, type Workspace } from "./training.js";

const MAX_ID_CHARS = 60;
/** The others are passed on to every run. */
const OWN_OPTIONS = [
  "methods",
  "heldOut",
  "examples",
  "exampleTokens",
  "embedder",
  "cap",
  "file",
  "check",
  "rubric",
  "criticFor",
  "concurrency",
  "onProgress",
  "runId",
] as const;

/** The path of a task file, its rows, or the store whose finished runs are the tasks. */
export type LearnSource = string | readonly LearnRow[] | { journal: Store | string };

type Settings = ReturnType<typeof withDefaults<LearnOptions<unknown>, typeof LEARN_OPTIONS>>;

async function rowsOf(source: string | readonly LearnRow[]): Promise<Row[]> {
  if (typeof source === "string") return readRows(source);
  return source.map((fields, at) => {
    if (isRecord(fields)) return { fields, where: `Task ${at + 1}` };
    throw usageError(`Task ${at + 1} must be an object, such as { task, answer }.`);
  });
}

/** Trains, tries each candidate on the held-out tasks and fills in `report`. Gives the lines to write. */
async function search(
  runner: Runner,
  tasks: ReturnType<typeof split>,
  settings: Settings,
  inUse: MemoryInUse,
  report: LearnReport,
): Promise<MemoryLine[] | undefined> {
  const { methods, examples, embedder, cap, documents } = settings;
  const checksDecide = await canChecksDecide(runner, tasks.training);
  if (
    tasks.training.some(({ answer, visible, truth }) => answer !== undefined && visible && !truth)
  )
    report.judgedBy = checksDecide ? "checks" : "answers";
  const workspace: Workspace = {
    runner,
    checksDecide,
    documents,
    memoryWith: inUse.with,
  };
  const wants = {
    examples: methods.includes("examples"),
    corrections: methods.some((each) => each !== "examples"),
  };
  const training = await train(workspace, tasks.training, wants);
  const parts = {
    examples: wants.examples ? training.examples.slice(0, cap) : [],
    lessons: methods.includes("lessons")
      ? await provenLessons(workspace, training.corrections, settings)
      : [],
    instruction: methods.includes("instruction")
      ? await addedInstruction(workspace, training.corrections, settings)
      : [],
  };
  const all = Object.values(parts).flat();
  const { lessons, instruction = null } = learnedIn(all, {});
  report.learned = {
    examples: parts.examples.length,
    lessons: lessons.map(({ text }) => text),
    instruction,
  };
  const memories = new Map(
    Object.entries(parts).filter(([, lines]) => lines.length > 0) as [
      Candidate["name"],
      MemoryLine[],
    ][],
  );
  if (memories.size === 0) return undefined;
  if (memories.size > 1) memories.set("union", all);

  const firstTrials = (name: string, lines: MemoryLine[]): Promise<Result<unknown>[]> => {
    const memory = workspace.memoryWith(lines);
    const variant = hash(lines);
    return runner.each(
      `Held-out tasks with ${name === "none" ? "the memory in use" : name}`,
      tasks.heldOut,
      (task) =>
        runner.run(
          name,
          task,
          { critic: judgeOf(task, checksDecide), strategy: "single", lessons: memory },
          variant,
        ),
    );
  };
  const baseline = await firstTrials("none", []);
  report.baseline = scoreOf(baseline);
  const results = new Map<Candidate["name"], Result<unknown>[]>();
  for (const [name, lines] of memories) results.set(name, await firstTrials(name, lines));
  report.candidates = compare(baseline, results);
  report.chosen = choose(report.candidates)?.name ?? null;
  if (!report.chosen) return undefined;

  const lines = memories.get(report.chosen) as MemoryLine[];
  if (!lines.some(({ kind }) => kind === "example")) return lines;
  // The choice is made, so the held-out tasks' right outputs may now serve too.
  const passed = results.get(report.chosen) ?? [];
  const more = tasks.heldOut.flatMap((task, at) => exampleOf(workspace, task, passed[at]));
  const named = typeof embedder === "string" && embedder !== "none" ? embedder : undefined;
  return [
    { kind: "settings", examples, embedder: named },
    ...lines,
    ...more.slice(0, cap - parts.examples.length),
  ];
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
  const settings: Settings = withDefaults(options, LEARN_OPTIONS);
  const { file } = settings;
  const owner = ownerOf({ ...options, scope: options.scope ?? DEFAULT_SCOPE });
  const { check, rubric, concurrency, onProgress, runId } = options;
  const shared = omit(options, ...OWN_OPTIONS);
  shared satisfies LoopOptions<LearnOptions, unknown>;
  if (runId && runId.length > MAX_ID_CHARS)
    throw usageError(`The id may have ${MAX_ID_CHARS} characters. Shorten it.`);
  const loop = settingsOf(shared, NODE_HOST);
  const { identityOf } = await resolveRoles(
    { ...shared, critic: shared.critic ?? (() => false) },
    loop,
  );
  if (file === "none")
    throw usageError(
      "`learn` needs a file to write its memory to. Name one, or leave the setting out.",
    );
  checkWritable(file);
  return withResources(NODE_HOST, async ({ useStore }) => {
    const all: LearnTask[] =
      typeof source === "object" && "journal" in source
        ? await journalTasks(await useStore(source.journal), owner, options)
        : tasksOf(await rowsOf(source), (row, at) => taskOfRow(row, at, options));
    const tasks = split(all, options);
    if (
      all.every(
        ({ answer, truth, visible }) =>
          answer === undefined &&
          !truth &&
          visible &&
          traitsOf(visible).basis === "model" &&
          onlyReads(visible),
      )
    )
      throw usageError(
        'Only a model would judge these tasks, and its opinion teaches nothing. Give them an "answer" or a check.',
      );
    const { temperature, seed, maxOutputTokens, thinking } = options;
    const name = typeof source === "string" ? basename(source) : "tasks";
    const identity = [
      name,
      identityOf("task").identity,
      check,
      rubric,
      loop.maxTrials,
      temperature,
      seed,
      maxOutputTokens,
      thinking,
      ...(owner.scope === DEFAULT_SCOPE && !owner.program ? [] : [owner]),
    ];
    const learnId = runId ?? `learn-${hash(identity).slice(0, 8)}`;
    const isLocal = loop.models.actor?.id.startsWith("local:");
    const store = shared.store === undefined ? undefined : await useStore(shared.store);
    const memoryStore =
      store ??
      (typeof source === "object" && "journal" in source
        ? await useStore(source.journal)
        : undefined);
    const inUse = await memoryInUse(memoryStore, { ...settings, ...owner }, tasks.heldOut);
    const { methods, cap } = settings;
    const content = hash([
      owner,
      all.map((task) => task.content),
      tasks.heldOut.length,
      methods,
      cap,
      inUse.version,
    ]);
    const runner = new Runner({
      learnId,
      options: { ...shared, allowWrites: shared.allowWrites ?? false, store },
      concurrency: concurrency ?? (isLocal ? 1 : settings.concurrency),
      sharedBudget: sharedBudgetOf(`${learnId}/${content}`, options.budget),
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
      const lines = await search(runner, tasks, settings, inUse, report);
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
