// Which reviewer has which waiting run, and the decisions that can still be undone.
import { decode, encode } from "../core/codec.js";
import { all, run, type Sql } from "./sql.js";

/** @internal Times are in milliseconds since 1970. */
export interface HoldStore {
  /** Gives the reviewer those of these runs that nobody else has, up to `count`, and frees the rest of theirs. */
  take(
    reviewer: string,
    runIds: readonly string[],
    count: number,
    until: number,
  ): Promise<string[]>;
  /** The runs that have a decision which is yet to count. */
  decided(): Promise<{ runId: string; reviewer: string; due: number; decision: unknown }[]>;
  /** False if another reviewer has decided it, or it is gone. It may be repeated. */
  decide(reviewer: string, runId: string, decision: unknown, due: number): Promise<boolean>;
  /** False once the decision is due. Otherwise the reviewer has the run again. */
  undo(reviewer: string, runId: string, until: number): Promise<boolean>;
  remove(runId: string): Promise<void>;
}

const OF_RUN = "run IN (SELECT n FROM runs WHERE id = ?)";

export function holdStore(db: Sql): HoldStore {
  const put = `INSERT INTO holds (run, reviewer, ends_at, decision) SELECT n, ?, ?, ? FROM runs WHERE id = ?
    ON CONFLICT (run) DO UPDATE SET reviewer = excluded.reviewer, ends_at = excluded.ends_at, decision = excluded.decision`;
  return {
    take: (reviewer, runIds, count, until) =>
      db.perform(function* () {
        const sql = `${put} WHERE holds.decision IS NULL AND (holds.reviewer = excluded.reviewer OR holds.ends_at < ?)`;
        const taken: string[] = [];
        for (const runId of runIds) {
          if (taken.length >= count) break;
          if (yield* run(sql, reviewer, until, null, runId, Date.now())) taken.push(runId);
        }
        const others = `run NOT IN (SELECT n FROM runs WHERE id IN (''${", ?".repeat(taken.length)}))`;
        yield* run(
          `DELETE FROM holds WHERE reviewer = ? AND decision IS NULL AND ${others}`,
          reviewer,
          ...taken,
        );
        return taken;
      }),

    async decided() {
      const sql = `SELECT id AS "runId", reviewer, ends_at AS due, decision FROM holds JOIN runs ON n = run
        WHERE decision IS NOT NULL ORDER BY ends_at`;
      const rows = await db.perform(() =>
        all<{ runId: string; reviewer: string; due: number; decision: string }>(sql),
      );
      return rows.map((row) => ({ ...row, decision: decode(row.decision) }));
    },

    async decide(reviewer, runId, decision, due) {
      const sql = `${put} WHERE holds.decision IS NULL OR holds.reviewer = excluded.reviewer`;
      return (await db.perform(() => run(sql, reviewer, due, encode(decision), runId))) > 0;
    },

    async undo(reviewer, runId, until) {
      const sql = `UPDATE holds SET decision = NULL, ends_at = ? WHERE reviewer = ? AND (decision IS NULL OR ends_at > ?) AND ${OF_RUN}`;
      return (await db.perform(() => run(sql, until, reviewer, Date.now(), runId))) > 0;
    },

    async remove(runId) {
      await db.perform(() => run(`DELETE FROM holds WHERE ${OF_RUN}`, runId));
    },
  };
}
