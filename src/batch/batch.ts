import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { valuesWhere } from "../core/options.js";
import type { Result } from "../core/result.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import { NODE_HOST } from "../host.js";
import { contentOf, readMemoryFile } from "../memory/file.js";
import { checkOptions } from "../run/check-call.js";
import { resolveRoles } from "../run/roles.js";
import { scopeNamedIn } from "../run/scope.js";
import { settingsOf } from "../run/settings.js";
import { openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { hasBatch } from "../store/upgrade/identity.js";
import {
  type Evaluated,
  evaluate,
  isShared,
  contentOf as rowContent,
  runIdOf,
  runOptionsIn,
  sharedBudgetOf,
} from "../tasks/evaluate.js";
import { BATCH_OPTIONS, type BatchOptions, type BatchSource } from "../tasks/options.js";
import { rowsIn, type Unreadable } from "../tasks/read.js";
import type { Row } from "../tasks/row.js";
import { isRight, truthOf } from "../tasks/score.js";
import { openLedger } from "./ledger.js";

const MAX_ID_CHARS = 100;

/** `right` is set if the row has an answer, and says whether the output is that. */
export type BatchResult<Output = string, Rejected = Output> = {
  id: string | number;
  right?: boolean;
} & Result<Output, Rejected>;

export type BatchOutcome = Evaluated<Row | Unreadable>;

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

export const batchRunId = (batchId: string, row: Row): string =>
  runIdOf(batchId, row.id, rowContent(row));

export async function* runIdsIn(
  rows: AsyncIterable<Row | Unreadable>,
  batchId: string,
): AsyncGenerator<string> {
  for await (const row of rows) if (!("problem" in row)) yield batchRunId(batchId, row);
}

export function toBatchResult(
  { row, result }: BatchOutcome,
  { compare }: Pick<BatchOptions, "compare">,
): BatchResult<unknown> {
  const isScored = !("problem" in row) && truthOf(row) !== undefined && result.bestTrial !== null;
  return {
    id: row.id,
    ...(isScored && { right: isRight(result.output, row, compare) }),
    ...result,
  };
}

/** With another scope or memory file it is another batch, or it would only repeat the first one's results. */
async function idOf(
  source: BatchSource,
  options: BatchOptions<unknown>,
  scope: string,
  store?: Store,
): Promise<string> {
  const { runId, lessons, program, taskColumn, runChecks } = options;
  const shared = runOptionsIn(options);
  // This resolves models and roles, so that a mistake in the options is thrown once, and is not the result of every task.
  const roles = options.criticFor ? { ...shared, critic: () => false } : shared;
  const resolved = await resolveRoles(roles, settingsOf(shared, NODE_HOST));
  const marked = valuesWhere(shared, BATCH_OPTIONS, ({ identity }) => identity?.includes("run"));
  // Stored batches are found by this value, so its form never changes.
  const identity = resolved.identityOf("task", marked).formerIdentity;
  const file = typeof lessons === "object" && "file" in lessons ? lessons.file : undefined;
  const learned = await readMemoryFile({ file, scope, program });
  const more = [learned && contentOf(learned), taskColumn, runChecks];
  const former = batchIdOf(source, runId, identity);
  if (runId || (!more.some(Boolean) && (await hasBatch(store, former, scope)))) return former;
  return batchIdOf(source, runId, [identity, scope, ...more]);
}

/** As `batch`, with each result's row. */
export async function* runBatch(
  source: BatchSource,
  options: BatchOptions<unknown>,
): AsyncGenerator<BatchOutcome> {
  checkOptions(options, BATCH_OPTIONS);
  const scope = scopeNamedIn(options) ?? DEFAULT_SCOPE;
  const store = typeof options.store === "string" ? await openStore(options.store) : options.store;
  try {
    const batchId = await idOf(source, options, scope, store);
    // Rows that come one by one cannot be read ahead, so their batch has one count for good.
    const isWhole = typeof source === "string" || Array.isArray(source);
    const ledgerId =
      store && isWhole && isShared(options.budget)
        ? await openLedger(
            store,
            { batchId, scope },
            runIdsIn(rowsIn(source, { ...options, onNotice: () => {} }), batchId),
          )
        : `${batchId}/${scope}`;
    yield* evaluate<Row, Row | Unreadable>(
      rowsIn(source, options),
      { ...options, store },
      {
        runIdOf: (row) => batchRunId(batchId, row),
        sharedBudget: sharedBudgetOf(ledgerId, options.budget),
      },
    );
  } finally {
    if (store !== options.store) await store?.close();
  }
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
  for await (const outcome of runBatch(source, options as BatchOptions<unknown>))
    yield toBatchResult(outcome, options) as BatchResult<Output>;
}
