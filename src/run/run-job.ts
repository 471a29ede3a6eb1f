import { refuseDeep } from "../core/codec.js";
import { traitsOf } from "../core/critic-traits.js";
import { messageOf, usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import { Journal } from "../core/journal.js";
import type { SharedBudget } from "../core/meter.js";
import { type NoOptions, omit, valuesWhere, withDefaults } from "../core/options.js";
import { isJudgedByAnother, openDoubt, outdatedKeys } from "../core/outdated-verdicts.js";
import { isResumable, type Result } from "../core/result.js";
import { RunFrame } from "../core/run-frame.js";
import { runToEnd } from "../core/run-to-end.js";
import { asText } from "../core/text.js";
import type { JudgedTrial } from "../core/trial.js";
import type { LessonOptions } from "../memory/options.js";
import { inputsText, taskText } from "../prompts/chat.js";
import type { Store } from "../store/store.js";
import { strategyOf } from "../strategies/named.js";
import { strategyRole } from "../strategies/role.js";
import { briefOf } from "./brief.js";
import { checkOptions } from "./check-call.js";
import { taskFrom } from "./inputs.js";
import type { Host, Job, JobCode, Prepared, Resources } from "./job.js";
import { learningOf } from "./memory.js";
import {
  type JOURNAL_OPTIONS,
  type OptionsIn,
  ROLE_OPTIONS,
  SOLVE_OPTIONS,
  type SolveOptions,
} from "./options.js";
import { resolveRoles } from "./roles.js";
import { scopeNamedIn } from "./scope.js";
import { settingsOf } from "./settings.js";

const TITLE_CHARS = 200;

/** For a run that is one of a batch. */
export interface BatchMembership {
  sharedBudget?: SharedBudget;
  /** See `RunClaim`. */
  lease?: number;
  /** The memory file that the work is for, if the run's own options do not name it. */
  memoryFile?: string;
  /** The run had ended, and its stored result is given. */
  onReplay?(): void;
}

/** How a run is started, apart from the caller's options. */
export interface Start extends BatchMembership {
  /** Hears each event before the caller's `onEvent` does. */
  listener?(event: RunEvent): void;
}

const stores = new WeakMap<Journal, Store>();

/** Importing a module again is slow enough to show in a batch. */
const loaded = new WeakMap<object, Promise<unknown>>();

/** Every run starts here: checks a call, has the job prepare its roles, and takes them through the loop. */
export async function runJob<Options extends object, Outcome, Task>(
  job: Job<Options, Outcome, Task>,
  task: Task,
  options: Options,
  host: Host,
  start: Start = {},
): Promise<Outcome> {
  refuseDeep(task, "The task");
  if (task == null || !asText(task).trim())
    throw usageError("The task is empty. Say what is to be done.");
  checkOptions(options, job.options);
  if (!loaded.has(job)) loaded.set(job, job.load());
  const { prepare, finish } = (await loaded.get(job)) as JobCode<Options, Outcome, Task>;
  // The loop sets its own defaults later, as a nested run first takes what it can from its parent.
  const own = omit(job.options, ...Object.keys(SOLVE_OPTIONS));
  return withResources(host, async (resources) => {
    const prepared = await prepare(task, withDefaults(options, own), resources);
    const marked = valuesWhere(options, job.options, ({ identity }) => identity?.includes("run"));
    const result = await runPrepared(task, prepared, { name: job.name, marked }, resources, start);
    return finish ? finish(result) : (result as Outcome);
  });
}

/** Runs `work`, and then the clean-ups that it asked for, the latest first. */
export async function withResources<T>(
  host: Host,
  work: (resources: Resources) => Promise<T>,
): Promise<T> {
  const cleanUps: (() => Promise<void>)[] = [];
  const onEnd: Resources["onEnd"] = (cleanUp) => void cleanUps.unshift(cleanUp);
  const useStore: Resources["useStore"] = async (given) => {
    if (typeof given !== "string") return given;
    const store = await host.openStore(given);
    onEnd(() => store.close());
    return store;
  };
  try {
    return await work({ host, useStore, onEnd });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

function withStop<Task>({
  options,
  stopAfter,
}: Prepared<unknown, Task>): SolveOptions<Task, unknown> {
  const given = options as SolveOptions<Task, unknown>;
  if (!stopAfter) return given;
  const strategy = strategyOf(given.strategy ?? ROLE_OPTIONS.strategy.default);
  return {
    ...given,
    strategy: (input) => stopAfter(input.trials.at(-1) as JudgedTrial<unknown>) ?? strategy(input),
  };
}

/** Finds the run's journal (its parent's, a store's, or a new one) and runs it, or replays its result. */
async function runPrepared<Task>(
  given: Task,
  prepared: Prepared<unknown, Task>,
  { name: job, marked }: { name: string; marked: object },
  { host, useStore, onEnd }: Resources,
  { listener, sharedBudget, lease, onReplay, memoryFile }: Start,
): Promise<Result<unknown>> {
  const options = withStop(prepared);
  const {
    lessons,
    trackRecord,
    store: location,
    metadata,
    onEvent,
    ...unread
  }: OptionsIn<typeof JOURNAL_OPTIONS, Task> = options;
  unread satisfies NoOptions;

  const { task: made, ...templated } = await taskFrom(given, options);
  const task = made as Task;
  const nesting = options.parent?.nest(options.runId ?? "run");
  const named = scopeNamedIn(options as never, nesting?.parent.settings.scope);
  const settings = { ...settingsOf({ ...options, scope: named }, host, nesting), sharedBudget };
  const { roles, documents, identityOf, labels, answering } = await resolveRoles(options, settings);
  const { instructions } = options;
  const brief = {
    ...briefOf(task, documents, options.actor !== undefined),
    ...templated,
    // Another job's instructions are only its actor's persona.
    ...(instructions && job === "run" && { instructions }),
  };
  const store = location === undefined ? undefined : await useStore(location);
  if (store && !store.inRepository)
    settings.scope = named ?? prepared.repositoryScope ?? settings.scope;
  Object.assign(roles.setUp, templated, job !== "run" && { job });
  const { maxError, isLabelled } = options;
  const isGated = maxError !== undefined;
  // A nested run is kept in the store of the outermost.
  const home = store ?? (nesting && stores.get(nesting.parent.journal));
  if ((isGated || traitsOf(roles.critic).waits) && !home)
    throw usageError(
      `A run that waits for ${isGated ? "reviews" : "approval"} needs somewhere to be kept. Pass a \`store\`.`,
    );
  // After a given draft, the second trial says nothing of how the model treats its own.
  const isOwnWork = options.draft === undefined;
  const isReply = isOwnWork && prepared.isReply === true;
  const kind = isOwnWork ? prepared : { ...prepared, trackedAs: undefined };
  const { memory, tracker } = await learningOf(
    { lessons, trackRecord },
    kind,
    settings,
    host,
    // A program within another run has its own memory, in that run's store.
    store ?? (settings.program || isGated ? home : undefined),
    { labels, isGated, isLabelled },
  );
  const { strategy: chosen = ROLE_OPTIONS.strategy.default } = options;
  const strategy = strategyRole(strategyOf(chosen), task, settings, { tracker, isReply });
  // The user's own strategy may stop after any trial, so no sample starts before it has decided.
  const lead = isReply && typeof chosen === "string" ? traitsOf(roles.critic).lead : undefined;
  const tell = (event: RunEvent): void => {
    listener?.(event);
    try {
      onEvent?.(event);
    } catch (error) {
      host.warn(`onEvent threw: ${messageOf(error)}`);
    }
  };

  const { runId } = settings;
  const criticVersion = store && traitsOf(roles.critic).version?.();
  const claim = await store?.runs.claim({
    runId,
    scope: settings.scope,
    memoryFile: memoryFile ?? (lessons as LessonOptions | undefined)?.file,
    title: titleOf(settings.program || brief.inputs ? inputsText(brief) : taskText(task)),
    ...identityOf(task, marked),
    criticVersion,
    metadata,
    brief,
    lease,
    ledger: sharedBudget,
  });
  if (claim && "result" in claim) {
    onReplay?.();
    const stored = (listener ?? onEvent) && (await store?.runs.get(runId));
    for (const event of stored?.events ?? []) tell({ ...event, replayed: true });
    return claim.result;
  }
  // If the store has failed, the release fails too, and must not cost the caller the result.
  if (claim) onEnd(() => claim.release().catch(() => {}));

  const past = claim?.past ?? [];
  const isOutdated = isJudgedByAnother(past, criticVersion);
  const end = past.at(-1);
  // A run that had ended makes no new attempt, and has taught what it had to.
  const isOnlyJudged = end?.type === "run-end" && !isResumable(end.result.stopReason);
  if (isOnlyJudged)
    settings.maxTrials = Math.max(
      1,
      ...past.map((event) => (event.type === "attempt" && !event.parentId ? event.trial : 0)),
    );
  const frame = new RunFrame(settings, nesting?.parent.journal ?? new Journal(claim), nesting);
  if (store) stores.set(frame.journal, store);
  const stop = frame.journal.listen((event) => event.key.startsWith(frame.path) && tell(event));
  if (isOutdated) {
    const message = "The check has changed, so the stored outputs are judged afresh.";
    await frame.notice("start", { message, replaces: outdatedKeys(past) });
  }
  const learning = isOnlyJudged
    ? { strategy: { decide: strategy.decide } }
    : { memory, strategy, lead };
  const doubt = isGated ? openDoubt(past) : undefined;
  if (doubt) {
    const message = "Its output is assessed afresh, by the reviews so far.";
    await frame.notice("start", { message, replaces: doubt.keys });
  }
  const circumstances = { brief, options, settings, isReply, answering, shownTrial: doubt?.trial };
  const plain = { ...roles, ...learning, criticVersion };
  const isAsked = isGated || memory?.guess || memory?.recallPrecedents;
  const all =
    (isAsked && (await host.withConfidence?.(plain, { ...circumstances, store: home }))) || plain;
  return runToEnd(brief, all, frame, prepared).finally(stop);
}

function titleOf(task: string): string {
  const start = task.slice(0, 10 * TITLE_CHARS);
  return start.replace(/\s+/g, " ").trim().slice(0, TITLE_CHARS);
}
