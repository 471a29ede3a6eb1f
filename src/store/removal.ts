// Deletes runs and scopes. Each part is all or nothing, and the same call finishes what a kill cut short.
import { decode } from "../core/codec.js";
import { openRequest } from "../core/review.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import { LATER_REPORT } from "./benches.js";
import { releaseBlobs } from "./blobs.js";
import { withoutReplaced } from "./claims.js";
import { removeScopeItems } from "./lesson-queries.js";
import { jobIdOf } from "./queue-names.js";
import { batchOf, conditionFor, startsWith } from "./run-filter.js";
import { contentOf, isRunning, type RunRow } from "./run-row.js";
import { all, get, given, run, type Sql, type Work } from "./sql.js";
import type { Forgotten, RunFilter } from "./store.js";

/** So that other processes are not locked out for long. */
const ROWS_AT_ONCE = 500;
const UUIDS = "SELECT json_array_elements_text(?::json)::uuid";

/** A worker that has one of these tasks loses it, and stops. */
function* removeQueued(db: Sql, runIds: readonly string[]): Work<void> {
  for (const table of yield* db.queueTables())
    yield* run(`DELETE FROM ${table} WHERE id IN (${UUIDS})`, JSON.stringify(runIds.map(jobIdOf)));
}

export function* deleteRuns(db: Sql, rows: readonly RunRow[]): Work<void> {
  for (const { n } of rows) {
    yield* releaseBlobs(n);
    yield* run("DELETE FROM runs WHERE n = ?", n);
  }
  yield* removeQueued(
    db,
    rows.map(({ id }) => id),
  );
}

/** Queued tasks of a batch or a scope, which may have no run yet. Gives their number. */
async function removeOrders(
  db: Sql,
  { scope, batchId }: RunFilter,
  states: string,
): Promise<number> {
  type Order = { batchId: string; settings?: { flags?: { scope?: string } } };
  const isMeant = (order: Order): boolean =>
    (batchId === undefined || order.batchId === batchId) &&
    (scope === undefined || (order.settings?.flags?.scope ?? DEFAULT_SCOPE) === scope);
  return db.perform(function* () {
    let count = 0;
    for (const table of yield* db.queueTables()) {
      const sql = `SELECT id, data->>'json' AS json FROM ${table} WHERE id > ? AND ${states} ORDER BY id LIMIT ${ROWS_AT_ONCE}`;
      for (let after: string | undefined = "0".repeat(32); after; ) {
        const jobs: { id: string; json: string | null }[] = yield* all(sql, after);
        const ids = jobs.flatMap(({ id, json }) => (json && isMeant(decode(json)) ? id : []));
        count += yield* run(`DELETE FROM ${table} WHERE id IN (${UUIDS})`, JSON.stringify(ids));
        after = jobs.at(-1)?.id;
      }
    }
    return count;
  });
}

async function removeRows(
  db: Sql,
  filter: RunFilter,
  isSpared: (row: RunRow) => Work<boolean>,
): Promise<string[]> {
  const [condition, ...values] = conditionFor(filter);
  const sql = `SELECT * FROM runs WHERE n > ? AND ${condition} ORDER BY n LIMIT ${ROWS_AT_ONCE} ${db.lock}`;
  const removed: string[] = [];
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    const { last, due } = await db.transaction(function* () {
      const rows = yield* all<RunRow>(sql, from, ...values);
      const due: RunRow[] = [];
      for (const row of rows) if (!(yield* isSpared(row))) due.push(row);
      yield* deleteRuns(db, due);
      // What a batch spent, and its reports, go with the last of its runs.
      for (const id of new Set(due.flatMap((row) => batchIn(row.id, filter))))
        yield* removeIfEmpty(id);
      return { last: rows.at(-1)?.n, due };
    });
    removed.push(...due.map(({ id }) => id));
    after = last;
  }
  return removed;
}

const batchIn = (runId: string, { batchId }: RunFilter): string | never[] =>
  batchId === undefined ? (/^([^/]+)\//.exec(runId)?.[1] ?? []) : batchOf(batchId);

function* removeIfEmpty(batchId: string): Work<void> {
  const [within, ...values] = startsWith("id", `${batchId}/`);
  if (yield* get(`SELECT 1 FROM runs WHERE ${within} LIMIT 1`, ...values)) return;
  yield* run(`DELETE FROM ledgers WHERE id = ? OR ${within}`, batchId, ...values);
  const [later, ...marks] = startsWith("id", `${batchId}${LATER_REPORT}`);
  yield* run(`DELETE FROM benches WHERE id = ? OR ${later}`, batchId, ...marks);
}

/** Passes over runs that are running, or that wait for a person. */
export async function removeRuns(db: Sql, filter: RunFilter): Promise<string[]> {
  if (filter.batchId !== undefined) await removeOrders(db, filter, "state <> 'active'");
  const removed = await removeRows(db, filter, function* (row) {
    if (!row.outcome?.includes('"stopReason":"waiting"')) return yield* isRunning(db, row);
    const events = withoutReplaced((yield* contentOf(row)).events);
    // One that was answered has yet to go on. A coding agent's turn waits for nobody who could answer.
    return openRequest(events) !== undefined || events.at(-1)?.key !== "end";
  });
  await db.compact();
  return removed;
}

/** Runs go before memory: one that is under way stops at its next write, and so can teach no more. */
export async function forgetScope(db: Sql, scope: string): Promise<Forgotten> {
  const sql = "SELECT DISTINCT memory_file FROM runs WHERE scope = ? AND memory_file IS NOT NULL";
  const used = await db.perform(() => all<{ memory_file: string }>(sql, scope));
  const queued = await removeOrders(db, { scope }, "true");
  const runs = await removeRows(db, { scope }, () => given(false));
  const rest = await db.transaction(function* () {
    yield* run("DELETE FROM ledgers WHERE scope = ?", scope);
    return {
      ...(yield* removeScopeItems(db, scope)),
      reports: yield* run("DELETE FROM benches WHERE scope = ?", scope),
      documents: yield* db.forgetDocuments(scope),
    };
  });
  await db.compact();
  return { scope, runs: runs.length, queued, ...rest, files: used.map((row) => row.memory_file) };
}
