import { decode, encode } from "../core/codec.js";
import type { EventOf, RunEvent } from "../core/events.js";
import { isResumable } from "../core/result.js";
import { isAlive, thisProcess } from "../system/owner.js";
import { refuseAnotherRun, refuseIfRunning, withoutReplaced } from "./claims.js";
import type { Database } from "./database.js";
import type { ClaimedRun, RunStore, RunSummary } from "./store.js";

interface Row {
  n: number;
  id: string;
  title: string;
  identity: string;
  metadata: string;
  started_at: number;
  owner: string | null;
  /** Raised at each claim, which shuts out an earlier owner that wakes up. */
  epoch: number;
  outcome: string | null;
}

type Outcome = Pick<RunSummary, "status" | "stopReason" | "score" | "trials" | "usage">;

function summaryOf(row: Omit<Row, "identity" | "metadata">): RunSummary {
  const status = row.owner && isAlive(row.owner) ? "running" : "killed";
  const outcome: Outcome = row.outcome
    ? decode(row.outcome)
    : { status, stopReason: null, score: null, trials: null, usage: null };
  return { runId: row.id, title: decode(row.title), ...outcome, startedAt: row.started_at };
}

export function sqliteRuns(db: Database): RunStore {
  const rowOf = (runId: string): Row | undefined =>
    db.get("SELECT * FROM runs WHERE id = ?", runId);
  const eventsOf = ({ n }: Row): RunEvent[] =>
    db
      .all<{ event: string }>("SELECT event FROM events WHERE run = ? ORDER BY n", n)
      .map(({ event }) => decode(event));

  const writer = ({ n, epoch }: Row, past: RunEvent[]): ClaimedRun => {
    const insert = (event: RunEvent): void => {
      const sql = "INSERT INTO events (run, event) SELECT n, ? FROM runs WHERE n = ? AND epoch = ?";
      if (db.run(sql, encode(event), n, epoch) > 0) return;
      throw new Error("another process has taken over or removed this run.");
    };
    let ended = false;
    return {
      past,
      async append(event) {
        if (event.type !== "run-end" || event.parentId) return insert(event);
        const { status, stopReason, score, trials, usage } = event.result;
        const outcome: Outcome = { status, stopReason, score, trials: trials.length, usage };
        db.transaction(() => {
          insert(event);
          db.run("UPDATE runs SET outcome = ?, owner = NULL WHERE n = ?", encode(outcome), n);
        });
        ended = true;
      },
      async release() {
        if (!ended) db.run("UPDATE runs SET owner = NULL WHERE n = ? AND epoch = ?", n, epoch);
      },
    };
  };

  return {
    list: async ({ limit = -1 } = {}) =>
      db
        .all<Row>(
          "SELECT id, title, started_at, owner, outcome FROM runs ORDER BY n DESC LIMIT ?",
          limit,
        )
        .map(summaryOf),

    async get(runId) {
      const row = rowOf(runId);
      if (!row) return undefined;
      return {
        ...summaryOf(row),
        metadata: decode(row.metadata),
        events: withoutReplaced(eventsOf(row)),
      };
    },

    remove: async (runId) =>
      db.transaction(() => {
        refuseIfRunning(runId, rowOf(runId)?.owner ?? null);
        return db.run("DELETE FROM runs WHERE id = ?", runId) > 0;
      }),

    claim: async (claim) =>
      db.transaction(() => {
        const { runId, title, identity, metadata } = claim;
        const row = rowOf(runId);
        const past = row ? eventsOf(row) : [];
        if (row) {
          refuseAnotherRun(claim, decode(row.identity));
          refuseIfRunning(runId, row.owner);
          const end = past.at(-1) as EventOf<"run-end">;
          if (row.outcome && !isResumable(end.result.stopReason)) return { result: end.result };
        }
        const claimed = db.get<Row>(
          `INSERT INTO runs (id, title, identity, metadata, started_at, owner, epoch)
           VALUES (?, ?, ?, ?, ?, ?, 1)
           ON CONFLICT (id) DO UPDATE SET
             metadata = excluded.metadata, owner = excluded.owner, epoch = epoch + 1, outcome = NULL
           RETURNING n, epoch`,
          runId,
          encode(title),
          encode(identity),
          encode(metadata),
          Date.now(),
          thisProcess(),
        );
        return writer(claimed as Row, past);
      }),
  };
}
