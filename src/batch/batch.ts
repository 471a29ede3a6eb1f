import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import type { Budget } from "../core/budget.js";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { SharedBudget } from "../core/meter.js";
import { valuesWhere } from "../core/options.js";
import type { Result } from "../core/result.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import { followSignal } from "../core/signals.js";
import { NODE_HOST } from "../host.js";
import { solveJob } from "../jobs/registry.js";
import { contentOf, readMemoryFile } from "../memory/file.js";
import { checkOptions } from "../run/check-call.js";
import type { LoopOptions } from "../run/job.js";
import type { SolveOptions } from "../run/options.js";
import { resolveRoles } from "../run/roles.js";
import { type BatchMembership, runJob } from "../run/run-job.js";
import { scopeNamedIn } from "../run/scope.js";
import { settingsOf } from "../run/settings.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { hasBatch } from "../store/upgrade/identity.js";
import { inOrder } from "./in-order.js";
import { openLedger } from "./ledger.js";
import { BATCH_OPTIONS, type BatchOptions } from "./options.js";
import { StandingFault } from "./standing-fault.js";
import {
  type BatchResult,
  type BatchRow,
  type BatchSource,
  type BatchTask,
  refusal,
  replayedResults,
  tasksIn,
  withId,
} from "./tasks.js";

const MAX_ID_CHARS = 100;

/** By default from the file's name and what shapes the runs, so that the same call finds them again. */
export function batchIdOf(
  source: BatchSource,
  named: string | undefined,
  identity: unknown,
): string {
  if (named && named.length > MAX_ID_CHARS)
    throw usageError(`A batch's id may have ${MAX_ID_CHARS} characters. Shorten it.`);
  if (named) return named;
  return `batch-${typeof source === "string" ? hash([basename(source), identity]).slice(0, 8) : randomBytes(4).toString("hex")}`;
}

export const isShared = ({ tokens, usd }: Budget = {}): boolean =>
  tokens !== undefined || usd !== undefined;

export function sharedBudgetOf(ledgerId: string, budget: Budget = {}): SharedBudget | undefined {
  const { tokens, usd } = budget;
  return isShared(budget) ? new SharedBudget(ledgerId, { tokens, usd }) : undefined;
}

/**
 * What all of a batch's runs have in common. It resolves their models and roles, so that a mistake
 * in the options is thrown once, and is not the result of every task.
 */
async function identityOf(
  options: SolveOptions<unknown, unknown>,
  hasRowCritics: boolean,
): Promise<unknown> {
  const roles = hasRowCritics ? { ...options, critic: () => false } : options;
  const resolved = await resolveRoles(roles, settingsOf(options, NODE_HOST));
  const marked = valuesWhere(options, BATCH_OPTIONS, ({ identity }) => identity?.includes("run"));
  // Stored batches are found by this value, so its form never changes.
  return resolved.identityOf("task", marked).formerIdentity;
}

/** With another scope or memory file it is another batch, or it would only repeat the first one's results. */
async function idOf(
  source: BatchSource,
  options: SolveOptions<unknown, unknown>,
  identity: unknown,
  { store, scope }: { store?: Store; scope: string },
): Promise<string> {
  const { runId, lessons, program } = options;
  const file = typeof lessons === "object" && "file" in lessons ? lessons.file : undefined;
  const learned = await readMemoryFile({ file, scope, program });
  const former = batchIdOf(source, runId, identity);
  if (runId || (!learned && !program && (await hasBatch(store, former, scope)))) return former;
  return batchIdOf(source, runId, [identity, scope, program, learned && contentOf(learned)]);
}

/** One task of a batch. Never rejects. */
export function runTask(
  row: BatchRow,
  options: SolveOptions<unknown, unknown> & { runId: string },
  membership: BatchMembership,
): Promise<Result<unknown>> {
  return runJob(solveJob, row.task, options, NODE_HOST, membership).catch((error: unknown) => {
    const code = error instanceof ReflexionError ? error.code : "journal";
    return refusal(options.runId, code, messageOf(error));
  });
}

/**
 * Runs many tasks, and yields a result for each in their order. A task that cannot be run gets an
 * unjudged result, and the rest go on. With a store, the same call resumes.
 *
 * @example
 * ```ts
 * import { batch } from "reflexion-ts/batch";
 *
 * for await (const { id, status } of batch("tasks.jsonl", { model: "ollama:qwen3" })) console.log(id, status);
 * ```
 */
export async function* batch<Output = string>(
  source: BatchSource,
  options: BatchOptions<Output>,
): AsyncGenerator<BatchResult<Output>> {
  checkOptions(options, BATCH_OPTIONS);
  const { concurrency: _, criticFor, ...shared } = options as BatchOptions<unknown>;
  const identity = await identityOf(shared, criticFor !== undefined);
  const scope = scopeNamedIn(shared) ?? DEFAULT_SCOPE;
  const store = typeof options.store === "string" ? await openStore(options.store) : options.store;
  try {
    const batchId = await idOf(source, shared, identity, { store, scope });
    // Rows that come one by one cannot be read ahead, so their batch has one count for good.
    const isWhole = typeof source === "string" || Array.isArray(source);
    const ledgerId =
      store && isWhole && isShared(options.budget)
        ? await openLedger(store, { batchId, scope }, tasksIn(source, batchId))
        : `${batchId}/${scope}`;
    const all = { ...(options as BatchOptions<unknown>), store };
    yield* runAll(
      tasksIn(source, batchId),
      all,
      sharedBudgetOf(ledgerId, options.budget),
    ) as AsyncGenerator<BatchResult<Output>>;
  } finally {
    if (store !== options.store) await store?.close();
  }
}

async function* runAll(
  tasks: AsyncIterable<BatchTask>,
  options: BatchOptions<unknown>,
  sharedBudget: SharedBudget | undefined,
): AsyncGenerator<BatchResult<unknown>> {
  const { concurrency = BATCH_OPTIONS.concurrency.default, criticFor, ...given } = options;
  const shared: LoopOptions<BatchOptions, unknown> = given;
  const { trials, seconds } = options.budget ?? {};
  const deadline = seconds && performance.now() + 1000 * seconds;
  const controller = new AbortController();
  const unfollow = options.signal && followSignal(options.signal, () => controller.abort());
  // A row that comes twice is one run, which must not be started while it is under way.
  const running = new Map<string, Promise<Result<unknown>>>();
  const fault = new StandingFault();
  const start = async (row: BatchRow, runId: string): Promise<Result<unknown>> => {
    const budget = {
      trials,
      seconds: deadline && Math.max(1e-9, (deadline - performance.now()) / 1000),
    };
    if (fault.found)
      return refusal(
        runId,
        fault.found.errorCode ?? "role",
        `Not started, as the tasks before it could not go on: ${fault.found.message}`,
      );
    const critic = criticFor ? criticFor(row) : shared.critic;
    const { signal } = controller;
    let isReplayed = false;
    const onReplay = (): void => {
      isReplayed = true;
    };
    const result = await runTask(
      row,
      { ...shared, runId, budget, critic, signal },
      { sharedBudget, onReplay },
    );
    if (isReplayed) replayedResults.add(result);
    else fault.see(result);
    return result;
  };
  const resultOf = async (task: BatchTask): Promise<BatchResult<unknown>> => {
    const { id, runId } = task;
    if ("problem" in task) return { id, ...refusal(runId, "usage", task.problem) };
    const run =
      running.get(runId) ??
      start(task.row, runId).catch((error: unknown) => refusal(runId, "usage", messageOf(error)));
    running.set(runId, run);
    const result = await run;
    running.delete(runId);
    return withId(id, result);
  };
  try {
    yield* inOrder(tasks, concurrency, resultOf, controller);
  } finally {
    unfollow?.();
  }
}
