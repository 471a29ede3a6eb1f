import { basename } from "node:path";
import { addUsage, howToPrice, NO_USAGE } from "../core/budget.js";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { valuesWhere } from "../core/options.js";
import { checkFields } from "../core/rules.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import { NODE_HOST } from "../host.js";
import type { LoopOptions } from "../run/job.js";
import { BUDGET_OPTIONS, RUN_OPTIONS } from "../run/options.js";
import { withResources } from "../run/run-job.js";
import { settingsOf } from "../run/settings.js";
import { inParallel } from "../system/parallel.js";
import { compare, summarise } from "./analysis.js";
import { type Contest, contest } from "./contest.js";
import type { BenchTask } from "./datasets/dataset.js";
import { readDataset } from "./datasets/detect.js";
import type { TaskRow } from "./datasets/own.js";
import { BENCH_OPTIONS, type BenchOptions, contendersOf, type DatasetOptions } from "./options.js";
import { recommend } from "./recommend.js";
import type { BenchReport, TaskOutcome } from "./report.js";
import { titleOf } from "./wording.js";

const MAX_ID_CHARS = 60;

/** A larger sample holds every smaller one with its seed, so a bench can be widened later. */
function choose(tasks: BenchTask[], limit?: number, seed?: number): BenchTask[] {
  if (limit === undefined || seed === undefined) return tasks.slice(0, limit);
  const draws = tasks.map((task) => ({ task, draw: hash([seed, task.id]) }));
  return draws
    .sort((a, b) => (a.draw < b.draw ? -1 : 1))
    .slice(0, limit)
    .map(({ task }) => task);
}

/**
 * Runs each strategy on each task, and says whether the difference is real and worth its cost.
 * With a store, the same call resumes. After an abort it reports the tasks that were finished.
 *
 * @example
 * ```ts
 * import { bench } from "reflexion-ts/bench";
 *
 * console.log((await bench("tasks.jsonl", { model: "ollama:qwen3" })).recommendation.text);
 * ```
 */
export async function bench(
  source: string | readonly TaskRow[],
  options: BenchOptions,
): Promise<BenchReport> {
  checkFields(options ?? {}, BENCH_OPTIONS);
  if (!options?.model)
    throw usageError('Nothing would do the tasks. Pass a `model`, such as "ollama:qwen3".');
  const { strategies, limit, concurrency, value, roundCost, onProgress, runId, ...rest } = options;
  const contenders = contendersOf(strategies, options.escalateTo !== undefined);
  rest satisfies LoopOptions<Omit<BenchOptions, keyof DatasetOptions>, string>;
  const shared = valuesWhere(rest, RUN_OPTIONS, () => true);
  const { models } = settingsOf(shared, NODE_HOST);
  const model = models.actor?.id as string;
  const unpriced = Object.values(models).find((each) => each && !each.price);
  if (value && !roundCost && unpriced) {
    throw usageError(
      `The price of ${unpriced.id} is unknown, so net value cannot be worked out. ${howToPrice(unpriced.id)} Or give --round-cost.`,
    );
  }
  if (runId && runId.length > MAX_ID_CHARS)
    throw usageError(`A bench's id may have ${MAX_ID_CHARS} characters. Shorten it.`);

  const dataset = await readDataset(source, options);
  const name = typeof source === "string" ? basename(source) : "tasks";
  const { signal, budget: { trials = BUDGET_OPTIONS.trials.default } = {} } = options;
  const identity = {
    ...valuesWhere(options, BENCH_OPTIONS, (row) => row.identity?.includes("bench")),
    model,
    criticModel: models.critic?.id,
    reflectorModel: models.reflector?.id,
    escalateTo: models.escalateTo?.id,
  };
  const { scope = DEFAULT_SCOPE } = options;
  const benchId = runId ?? `bench-${hash([name, trials, identity]).slice(0, 8)}`;
  const tasks = choose(dataset.tasks, limit, options.seed);
  return withResources(NODE_HOST, async ({ useStore, onEnd }) => {
    onEnd(async () => dataset.close?.());
    const store = await useStore(options.store ?? ":memory:");
    const taskOptions = { ...shared, allowWrites: shared.allowWrites ?? false, store };
    const contests: Contest[] = [];
    const startedAt = performance.now();
    let [done, timed] = [0, 0];
    onProgress?.({ benchId, done, total: tasks.length });
    await inParallel(
      tasks,
      concurrency ?? (model.startsWith("local:") ? 1 : BENCH_OPTIONS.concurrency.default),
      async (task, index) => {
        contests[index] = await contest(benchId, task, contenders, taskOptions);
        done++;
        timed += Number(!contests[index].replayed);
        const secondsLeft = timed
          ? ((performance.now() - startedAt) / 1000 / timed) * (tasks.length - done)
          : undefined;
        onProgress?.({ benchId, done, total: tasks.length, secondsLeft });
      },
    ).catch((error: unknown) => {
      if (!signal?.aborted) throw error;
    });

    const finished = contests.filter(Boolean);
    const outcomesOf = (index: number): TaskOutcome[] =>
      finished.map(({ outcomes }) => outcomes[index] as TaskOutcome);
    const byStrategy = new Map(contenders.map(({ name }, index) => [name, outcomesOf(index)]));
    const reports = Array.from(byStrategy, ([name, each]) => summarise(name, each, options));
    const comparisons = compare(byStrategy);
    const { format, visible, solvedBy, caveat } = dataset;
    const report: BenchReport = {
      benchId,
      dataset: name,
      format,
      model,
      oracle: options.oracle === true,
      visible,
      solvedBy,
      caveat,
      total: finished.length,
      chosen: tasks.length,
      value,
      usage: finished.reduce((all, { usage }) => addUsage(all, usage), NO_USAGE),
      strategies: reports,
      comparisons,
      recommendation: recommend(reports, comparisons, contenders),
      results: finished.flatMap(({ outcomes }) => outcomes),
    };
    if (finished.length === 0) return report;
    const content = hash([
      scope,
      tasks.map(({ id, content }) => [id, content]),
      contenders.map(({ name }) => name),
    ]);
    const about = { id: benchId, scope, content, title: titleOf(report) };
    return store.benches.save(about, (id) => ({ ...report, benchId: id }));
  });
}
