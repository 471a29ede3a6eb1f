import { TRACKED_RUNS, type Tracker } from "../strategies/track-record.js";
import { all, run, type Sql } from "./sql.js";
import { movesByOutcome } from "./upgrade/track-record.js";

/** The runs that share a `track` share a track record. Removing a run removes its moves. */
export function trackerIn(db: Sql, track: string, runId: string): Tracker {
  return {
    async read() {
      const sql = "SELECT outcome, moves FROM revisions WHERE track = ? ORDER BY run DESC LIMIT ?";
      const rows = await db.perform(() =>
        all<{ outcome: never; moves: string | null }>(sql, track, TRACKED_RUNS),
      );
      return rows.map(({ outcome, moves }) =>
        moves ? JSON.parse(moves) : movesByOutcome(outcome),
      );
    },
    async add(moves) {
      const sql = `INSERT INTO revisions (run, track, outcome, moves) SELECT n, ?, 'other', ? FROM runs WHERE id = ?
        ON CONFLICT (run) DO NOTHING`;
      await db.perform(() => run(sql, track, JSON.stringify(moves), runId));
    },
  };
}
