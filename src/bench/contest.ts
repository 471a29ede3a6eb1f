import { addUsage, type Budget, NO_USAGE, tokensOf, type Usage } from "../core/budget.js";
import { usageError } from "../core/errors.js";
import { type RunEvent, usageIn } from "../core/events.js";
import { hash } from "../core/hash.js";
import type { Result } from "../core/result.js";
import { bestTrial, type Trial } from "../core/trial.js";
import type { Store } from "../store/store.js";
import { runIdOf } from "../tasks/evaluate.js";
import type { BenchTask, TaskOptions, Truth } from "./datasets/dataset.js";
import type { Contender } from "./options.js";
import type { TaskOutcome, TrialOutcome } from "./report.js";

interface FinishedRun {
  result: Result<unknown>;
  events: readonly RunEvent[];
  seconds: number;
}

export interface Contest {
  outcomes: TaskOutcome[];
  /** The total, counting the shared first attempt once. */
  usage: Usage;
  /** No model was called: every reply came from the journal. */
  replayed: boolean;
}

/** What the first attempt leaves of a budget; undefined if it leaves nothing. */
function remainder(
  { trials, tokens, usd, seconds }: Budget,
  { result: { usage }, seconds: taken }: FinishedRun,
): Budget | undefined {
  const left = {
    tokens: tokens && tokens - tokensOf(usage),
    usd: usd && usd - (usage.usd ?? 0),
    seconds: seconds && seconds - taken,
  };
  return Object.values(left).some((amount) => amount !== undefined && amount <= 0)
    ? undefined
    : { trials, ...left };
}

/** What had been used when each trial was judged. The last also gets whatever followed it. */
function usageByTrial({ result, events }: FinishedRun, before: Usage): Usage[] {
  const byTrial: Usage[] = [];
  let used = before;
  for (const event of events) {
    used = addUsage(used, usageIn(event) ?? NO_USAGE);
    if (event.type === "verdict" && !event.parentId) byTrial[event.trial - 1] = used;
  }
  return result.trials.map(
    (_, index) =>
      (index < result.trials.length - 1 && byTrial[index]) || addUsage(before, result.usage),
  );
}

async function outcomeOf(
  run: FinishedRun,
  shared: FinishedRun | undefined,
  truthOf: (trial: Trial<unknown>) => Promise<Truth | undefined>,
): Promise<Omit<TaskOutcome, "taskId" | "strategy">> {
  const { runId, status, stopReason, message, trials } = run.result;
  const before = shared?.result.usage ?? NO_USAGE;
  const used = usageByTrial(run, before);
  const outcomes: TrialOutcome[] = [];
  let final: Truth | undefined;
  for (const [index, trial] of trials.entries()) {
    const best = bestTrial(trials.slice(0, index + 1)) as Trial<unknown>;
    final = await truthOf(best);
    const usage = used[index] as Usage;
    outcomes.push({
      status: trial.verdict.status,
      correct: (await truthOf(trial))?.correct ?? null,
      repeat: trial.repeatOf !== undefined,
      solved: final ? final.correct === true : best.verdict.status === "passed",
      tokens: tokensOf(usage),
      usd: usage.usd,
    });
  }
  const whyUnjudged = status === "unjudged" || stopReason === "error" ? message : undefined;
  return {
    runId,
    status,
    stopReason,
    solved: outcomes.at(-1)?.solved ?? false,
    f1: final?.f1,
    unjudged: final?.correct === null ? "The hidden check could not be run." : whyUnjudged,
    usage: addUsage(before, run.result.usage),
    seconds: run.seconds + (shared?.seconds ?? 0),
    trials: outcomes,
  };
}

/** The critic stays the same, so that all are judged alike. */
function modelsFor(
  only: Contender["only"],
  { model, criticModel = model, escalateTo }: TaskOptions,
): TaskOptions {
  if (!only) return {};
  return { model: only === "strong" ? escalateTo : model, criticModel, escalateTo: undefined };
}

/** Takes one task through every strategy, each as a stored run, from one shared first attempt. */
export async function contest(
  benchId: string,
  task: BenchTask,
  contenders: readonly Contender[],
  options: TaskOptions & { store: Store },
): Promise<Contest> {
  const { store, signal, budget = {} } = options;
  const startedAt = Date.now();
  let usage = NO_USAGE;
  let replayed = true;

  const runAs = async (
    name: string,
    own: TaskOptions,
    first?: FinishedRun,
  ): Promise<FinishedRun> => {
    const runId = `${runIdOf(benchId, task.id, task.content)}/${name}`;
    const metadata = { benchId, taskId: task.id, strategy: name };
    const runOptions: TaskOptions = { ...options, lessons: false, ...own, runId, metadata };
    const result = await task.run(runOptions, first?.events);
    signal?.throwIfAborted();
    if (result.errorCode === "usage") throw usageError(result.message);
    const events = (await store.runs.get(runId))?.events ?? [];
    usage = addUsage(usage, result.usage);
    replayed &&= events.every(({ type, at }) => type !== "model-call" || at < startedAt);
    return { result, events, seconds: (events.at(-1)?.elapsedMs ?? 0) / 1000 };
  };

  const truths = new Map<string, Promise<Truth>>();
  const truthOf = async ({ output, failure }: Trial<unknown>): Promise<Truth | undefined> => {
    if (!task.truth || failure !== undefined) return undefined;
    const key = hash(output);
    if (!truths.has(key)) truths.set(key, task.truth(output, signal));
    return truths.get(key);
  };

  const first = contenders.every(({ lessons, only }) => lessons || only === "strong")
    ? undefined
    : await runAs("first", { strategy: "single", budget: { ...budget, trials: 1 } });
  const outcomes: TaskOutcome[] = [];
  for (const { name, strategy, lessons, only } of contenders) {
    let run = first as FinishedRun;
    let shared: FinishedRun | undefined;
    const track = `${benchId}/${name}`;
    const models = modelsFor(only, options);
    if (lessons || only === "strong") {
      const memory = lessons ? { lessons: true, program: track } : { trackRecord: track };
      run = await runAs(name, { ...models, ...memory, strategy }, first);
    } else {
      const [firstTrial] = run.result.trials;
      const verdict = firstTrial?.verdict;
      const isOpen =
        verdict?.status === "failed" || (verdict?.status === "passed" && verdict.provisional);
      const left = remainder(budget, run);
      if (isOpen && left && strategy !== "single" && budget.trials !== 1) {
        shared = run;
        const own = { ...models, strategy, trackRecord: track, budget: left };
        run = await runAs(name, { ...own, firstTrial: firstTrial as Trial<never> }, shared);
      }
    }
    const outcome = await outcomeOf(run, shared, truthOf);
    outcomes.push({ taskId: task.id, strategy: name, ...outcome });
  }
  signal?.throwIfAborted();
  return { outcomes, usage, replayed };
}
