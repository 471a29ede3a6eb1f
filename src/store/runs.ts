import { decode, encode } from "../core/codec.js";
import { ReflexionError, usageError } from "../core/errors.js";
import type { EventOf, RunEvent } from "../core/events.js";
import { isJudgedByAnother } from "../core/outdated-verdicts.js";
import { isResumable } from "../core/result.js";
import { thisProcess } from "../system/owner.js";
import { packer, releaseBlobs, saveBlobs, unpacker } from "./blobs.js";
import { refuseAnotherRun, withoutReplaced } from "./claims.js";
import { saveMissingWords, saveWords, searchWords } from "./run-words.js";
import { charge, type RunOutcome, runWriter } from "./run-writer.js";
import { all, get, run, type Sql, type Value, type Work } from "./sql.js";
import type { ClaimedRun, RunClaim, RunQuery, RunStore, RunSummary } from "./store.js";
import { upgradeEvent } from "./upgrade-event.js";

interface Row {
  n: number;
  id: string;
  title: string;
  started_at: number;
  owner: string | null;
  /** Raised at each claim, which shuts out an earlier owner that wakes up. */
  epoch: number;
  lease: number;
  outcome: string | null;
  identity: string;
  metadata: string;
}

const containing = (text: string): string => `%${text.replace(/[!%_]/g, "!$&")}%`;

function* contentOf(row: Row): Work<{ events: RunEvent[]; lastSeq: number; metadata: unknown }> {
  const sql = "SELECT seq, event FROM events WHERE run = ? ORDER BY seq";
  const rows = yield* all<{ seq: number; event: string }>(sql, row.n);
  const unpack = yield* unpacker(row.n);
  return {
    events: rows.map(({ event }) => upgradeEvent(unpack(event))),
    lastSeq: rows.at(-1)?.seq ?? 0,
    metadata: unpack(row.metadata),
  };
}

export function runStore(db: Sql): RunStore {
  const rowOf = (runId: string, lock = ""): Work<Row | undefined> =>
    get(`SELECT * FROM runs WHERE id = ? ${lock}`, runId);

  function* summaryOf(row: Row): Work<RunSummary> {
    const status = row.owner && (yield* db.isAlive(row.owner)) ? "running" : "killed";
    const outcome: RunOutcome = row.outcome
      ? decode(row.outcome)
      : { status, stopReason: null, score: null, trials: null, usage: null };
    return { runId: row.id, title: decode(row.title), ...outcome, startedAt: row.started_at };
  }

  function* refuseIfRunning({ id, owner }: Row): Work<void> {
    if (!owner || !(yield* db.isAlive(owner))) return;
    const [pid, , host] = owner.split(" ");
    throw usageError(
      `Run ${id} is running in process ${pid} on ${host}. Wait for it to end, or stop it.`,
    );
  }

  function* list(query: RunQuery): Work<RunSummary[]> {
    const {
      limit = Number.MAX_SAFE_INTEGER,
      search = "",
      status,
      stopReasons = {},
      before,
    } = query;
    const isOpen = status === "running" || status === "killed";
    const conditions: [string, ...Value[]][] = [["n > 0"]];
    if (before !== undefined) conditions.push(["n < (SELECT n FROM runs WHERE id = ?)", before]);
    if (status)
      conditions.push(isOpen ? ["outcome IS NULL"] : ["outcome LIKE ?", `%"status":"${status}"%`]);
    for (const [reason, isWanted] of Object.entries(stopReasons))
      conditions.push([`outcome ${isWanted ? "" : "NOT "}LIKE ?`, `%"stopReason":"${reason}"%`]);
    for (const word of searchWords(search).slice(0, 8)) {
      const sql = "EXISTS (SELECT 1 FROM run_words WHERE run = n AND words LIKE ? ESCAPE '!')";
      conditions.push([sql, containing(word)]);
    }
    const rows = yield* all<Row>(
      `SELECT id, title, started_at, owner, outcome FROM runs WHERE ${conditions.map(([sql]) => sql).join(" AND ")} ORDER BY n DESC LIMIT ?`,
      ...conditions.flatMap(([, ...values]) => values),
      // SQL cannot tell a running run from a killed one, so those are filtered and limited below.
      isOpen ? Number.MAX_SAFE_INTEGER : limit,
    );
    const summaries: RunSummary[] = [];
    for (const row of rows) {
      const summary = yield* summaryOf(row);
      if ((!status || summary.status === status) && summaries.push(summary) >= limit) break;
    }
    return summaries;
  }

  function* claim(wanted: RunClaim): Work<Awaited<ReturnType<RunStore["claim"]>>> {
    const { runId, title, identity, lease, ledger } = wanted;
    const pack = packer(wanted.brief);
    const metadata = pack(wanted.metadata);
    const fresh = yield* get<Row>(
      `INSERT INTO runs (id, title, started_at, owner, epoch, lease, identity, metadata) VALUES (?, ?, ?, ?, 1, ?, ?, ?)
       ON CONFLICT (id) DO NOTHING RETURNING n`,
      runId,
      encode(title),
      Date.now(),
      thisProcess(),
      lease ?? 0,
      encode(identity),
      metadata.json,
    );
    // The run is locked before the ledger, as in an append, or the two could deadlock.
    const row = fresh ?? ((yield* rowOf(runId, db.lock)) as Row);
    if (ledger) ledger.onTotal(yield* charge(ledger.id, 0, 0));
    function* writer(epoch: number, lastSeq: number, past: RunEvent[]): Work<ClaimedRun> {
      yield* saveBlobs(row.n, metadata.blobs);
      return { past, ...runWriter(db, { n: row.n, epoch, lastSeq, past }, pack, ledger) };
    }
    if (fresh) {
      yield* saveWords(row.n, runId, wanted.brief?.task ?? title);
      return yield* writer(1, 0, []);
    }

    refuseAnotherRun(wanted, decode(row.identity));
    const { events, lastSeq } = yield* contentOf(row);
    const end = events.findLast(({ key }) => key === "end") as EventOf<"run-end">;
    const isCurrent = !isJudgedByAnother(events, wanted.criticVersion);
    if (row.outcome && !isResumable(end.result.stopReason) && isCurrent)
      return { result: end.result };
    if (lease === undefined) yield* refuseIfRunning(row);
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

  return {
    async list(query = {}) {
      if (query.search) await saveMissingWords(db);
      return db.perform(() => list(query));
    },
    claim: (wanted) => db.transaction(() => claim(wanted)),

    get: (runId) =>
      db.perform(function* () {
        const row = yield* rowOf(runId);
        if (!row) return undefined;
        const { events, metadata } = yield* contentOf(row);
        return { ...(yield* summaryOf(row)), metadata, events: withoutReplaced(events) };
      }),

    answer: (runId, answer) =>
      db.transaction(function* () {
        const row = yield* rowOf(runId, db.lock);
        if (!row) throw usageError(`Run ${runId} has been removed.`);
        yield* refuseIfRunning(row);
        const { events, lastSeq } = yield* contentOf(row);
        const { json, blobs } = packer(undefined)(answer(withoutReplaced(events)));
        yield* run(
          "INSERT INTO events (run, seq, event) VALUES (?, ?, ?)",
          row.n,
          lastSeq + 1,
          json,
        );
        yield* saveBlobs(row.n, blobs);
      }),

    async remove(runId) {
      const wasThere = await db.transaction(function* () {
        const row = yield* rowOf(runId, db.lock);
        if (!row) return false;
        yield* refuseIfRunning(row);
        yield* deleteRun(row);
        return true;
      });
      if (wasThere) await db.afterRemoval([runId]);
      return wasThere;
    },

    async removeMany({ batchId, startedBefore = Number.MAX_SAFE_INTEGER }) {
      const prefix = batchId === undefined ? "" : `${batchId}/`;
      const removed: string[] = [];
      // In parts, so that other processes are not locked out for long.
      for (let after: number | undefined = 0; after !== undefined; ) {
        const from: number = after;
        const { last, ids } = await db.transaction(function* () {
          const sql = `SELECT n, id, owner FROM runs WHERE n > ? AND started_at < ? AND substr(id, 1, ?) = ? ORDER BY n LIMIT 500 ${db.lock}`;
          const rows = yield* all<Row>(
            sql,
            from,
            Math.ceil(startedBefore),
            [...prefix].length,
            prefix,
          );
          const ids: string[] = [];
          for (const row of rows) {
            if (row.owner && (yield* db.isAlive(row.owner))) continue;
            yield* deleteRun(row);
            ids.push(row.id);
          }
          return { last: rows.at(-1)?.n, ids };
        });
        removed.push(...ids);
        after = last;
      }
      await db.perform(function* () {
        // What a batch spent, and a bench's report, go with the last of its runs.
        for (const id of new Set(
          removed.flatMap((runId) => batchId ?? /^([^/]+)\//.exec(runId)?.[1] ?? []),
        )) {
          const start = `${id}/`;
          if (
            yield* get(
              "SELECT 1 FROM runs WHERE substr(id, 1, ?) = ? LIMIT 1",
              [...start].length,
              start,
            )
          )
            continue;
          yield* run("DELETE FROM ledgers WHERE id = ?", id);
          yield* run("DELETE FROM benches WHERE id = ?", id);
        }
      });
      await db.afterRemoval(removed, batchId);
      return removed;
    },
  };
}

function* deleteRun({ n }: Row): Work<void> {
  yield* releaseBlobs(n);
  yield* run("DELETE FROM runs WHERE n = ?", n);
}
