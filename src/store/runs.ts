import { resolve } from "node:path";
import { decode, encode } from "../core/codec.js";
import { ReflexionError, usageError } from "../core/errors.js";
import type { EventOf, RunEvent } from "../core/events.js";
import { isJudgedByAnother } from "../core/outdated-verdicts.js";
import { isResumable } from "../core/result.js";
import { isAnswer } from "../core/review.js";
import { thisProcess } from "../system/owner.js";
import { saveAssessments } from "./assessments.js";
import { packer, saveBlobs } from "./blobs.js";
import { refuseAnotherRun, refuseAnotherScope, withoutReplaced } from "./claims.js";
import { deleteRuns, removeRuns } from "./removal.js";
import { checkQuery, checkRemoval, conditionFor } from "./run-filter.js";
import { contentOf, isRunning, type RunRow, refuseIfRunning, rowOf } from "./run-row.js";
import { saveWords } from "./run-words.js";
import { charge, outcomeOf, type RunOutcome, runWriter } from "./run-writer.js";
import { all, get, run, type Sql, type Work } from "./sql.js";
import type { ClaimedRun, RunClaim, RunQuery, RunStore, RunSummary } from "./store.js";

function* summaryOf(db: Sql, row: RunRow): Work<RunSummary> {
  const status = (yield* isRunning(db, row)) ? "running" : "killed";
  const outcome: RunOutcome = row.outcome
    ? decode(row.outcome)
    : { status, stopReason: null, score: null, trials: null, usage: null };
  const { id: runId, scope, started_at: startedAt } = row;
  return { runId, title: decode(row.title), ...outcome, scope, startedAt };
}

function* list(db: Sql, query: RunQuery): Work<RunSummary[]> {
  const { limit = Number.MAX_SAFE_INTEGER, status } = query;
  const [condition, ...values] = conditionFor(query);
  const rows = yield* all<RunRow>(
    `SELECT id, title, started_at, owner, outcome, scope FROM runs WHERE ${condition} ORDER BY n DESC LIMIT ?`,
    ...values,
    status === "running" || status === "killed" ? Number.MAX_SAFE_INTEGER : limit,
  );
  const summaries: RunSummary[] = [];
  for (const row of rows) {
    const summary = yield* summaryOf(db, row);
    if ((!status || summary.status === status) && summaries.push(summary) >= limit) break;
  }
  return summaries;
}

function* claim(db: Sql, wanted: RunClaim): Work<Awaited<ReturnType<RunStore["claim"]>>> {
  const { runId, scope, title, identity, lease, ledger } = wanted;
  const pack = packer(wanted.brief);
  const metadata = pack(wanted.metadata);
  const fresh = yield* get<RunRow>(
    `INSERT INTO runs (id, title, started_at, owner, epoch, lease, identity, metadata, scope, is_scope_known, memory_file)
     VALUES (?, ?, ?, ?, 1, ?, ?, ?, ?, 1, ?) ON CONFLICT (id) DO NOTHING RETURNING n`,
    runId,
    encode(title),
    Date.now(),
    thisProcess(),
    lease ?? 0,
    encode(identity),
    metadata.json,
    scope,
    wanted.memoryFile && wanted.memoryFile !== "none" ? resolve(wanted.memoryFile) : null,
  );
  // The run is locked before the ledger, as in an append, or the two could deadlock.
  const row = fresh ?? ((yield* rowOf(runId, db.lock)) as RunRow);
  if (!fresh) {
    if (row.is_scope_known) refuseAnotherScope(wanted, row.scope);
    refuseAnotherRun(wanted, decode(row.identity));
    if (!row.is_scope_known)
      yield* run("UPDATE runs SET scope = ?, is_scope_known = 1 WHERE n = ?", scope, row.n);
  }
  if (ledger) ledger.onTotal(yield* charge(ledger.id, scope, 0, 0));
  function* writer(epoch: number, lastSeq: number, past: RunEvent[]): Work<ClaimedRun> {
    yield* saveBlobs(row.n, metadata.blobs);
    return { past, ...runWriter(db, { n: row.n, epoch, lastSeq, past }, pack, wanted) };
  }
  if (fresh) {
    yield* saveWords(row.n, runId, wanted.brief?.task ?? title);
    return yield* writer(1, 0, []);
  }

  const { events, lastSeq } = yield* contentOf(row);
  const end = events.findLast(({ key }) => key === "end") as EventOf<"run-end">;
  const isCurrent = !isJudgedByAnother(events, wanted.criticVersion);
  if (row.outcome && (end.result.review || (!isResumable(end.result.stopReason) && isCurrent)))
    return { result: end.result };
  if (lease === undefined) yield* refuseIfRunning(db, row);
  else if (lease < row.lease)
    throw new ReflexionError("journal", `Run ${runId} has been taken over by another worker.`);
  yield* run(
    "UPDATE runs SET metadata = ?, owner = ?, epoch = epoch + 1, lease = ?, outcome = NULL WHERE n = ?",
    metadata.json,
    thisProcess(),
    lease ?? row.lease,
    row.n,
  );
  return yield* writer(row.epoch + 1, lastSeq, events);
}

function* amend(db: Sql, runId: string, more: (events: RunEvent[]) => RunEvent[]): Work<void> {
  const row = yield* rowOf(runId, db.lock);
  if (!row) throw usageError(`Run ${runId} has been removed.`);
  yield* refuseIfRunning(db, row);
  const { events, lastSeq } = yield* contentOf(row);
  const pack = packer(undefined);
  const added = more(withoutReplaced(events));
  for (const [at, event] of added.entries()) {
    const { json, blobs } = pack(event);
    yield* run(
      "INSERT INTO events (run, seq, event) VALUES (?, ?, ?)",
      row.n,
      lastSeq + at + 1,
      json,
    );
    yield* saveBlobs(row.n, blobs);
    const before = decode<RunOutcome>(row.outcome ?? "{}");
    if (isAnswer(event))
      yield* run(
        "UPDATE runs SET outcome = ? WHERE n = ?",
        encode({ ...before, isAnswered: true }),
        row.n,
      );
    if (event.type !== "run-end") continue;
    const now = outcomeOf(event.result);
    yield* run("UPDATE runs SET outcome = ? WHERE n = ?", encode({ ...before, ...now }), row.n);
    // Its moves were scored by a verdict that no longer holds.
    if (before.status !== now.status || before.trials !== now.trials)
      yield* run("DELETE FROM revisions WHERE run = ?", row.n);
  }
  if (added.some(isAnswer)) yield* saveAssessments(row.n, row.scope, [...events, ...added]);
}

function* quoting(scope: string, ids: ReadonlySet<string>): Work<string[]> {
  const sql = `SELECT n, id, event FROM runs JOIN events ON run = n WHERE scope = ?
    AND (event LIKE '{"type":"lessons-%' OR event LIKE '{"type":"examples-%') ORDER BY n`;
  const found = new Set<string>();
  for (const { id, event } of yield* all<{ id: string; event: string }>(sql, scope)) {
    const { lessons = [], examples = [] } = JSON.parse(event) as Record<string, { id: string }[]>;
    if ([...lessons, ...examples].some((item) => ids.has(item.id))) found.add(id);
  }
  return [...found];
}

export function runStore(db: Sql): RunStore {
  return {
    async list(query = {}) {
      checkQuery(query);
      return db.perform(() => list(db, query));
    },
    claim: (wanted) => db.transaction(() => claim(db, wanted)),
    amend: (runId, more) => db.transaction(() => amend(db, runId, more)),
    quoting: (scope, ids) => db.perform(() => quoting(scope, new Set(ids))),

    get: (runId) =>
      db.perform(function* () {
        const row = yield* rowOf(runId);
        if (!row) return undefined;
        const { events, metadata } = yield* contentOf(row);
        return { ...(yield* summaryOf(db, row)), metadata, events: withoutReplaced(events) };
      }),

    async openLedger(id, scope, { tokens, usd }) {
      const sql = "INSERT INTO ledgers VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING";
      await db.perform(() => run(sql, id, tokens, usd ?? 0, scope));
    },

    async remove(runId) {
      const wasThere = await db.transaction(function* () {
        const row = yield* rowOf(runId, db.lock);
        if (!row) return false;
        yield* refuseIfRunning(db, row);
        yield* deleteRuns(db, [row]);
        return true;
      });
      await db.compact();
      return wasThere;
    },

    async removeMany(filter) {
      checkRemoval(filter);
      return removeRuns(db, filter);
    },
  };
}
