import { decode, encode } from "../core/codec.js";
import { all, get, run, type Sql } from "./sql.js";
import type { BenchStore } from "./store.js";

/** A later report's id is that of its runs, with this mark and a few characters of its content. */
export const LATER_REPORT = "~";

export function benchStore(db: Sql): BenchStore {
  return {
    save: ({ id: first, scope, content, title }, reportFor) =>
      db.transaction(function* () {
        const sql = `INSERT INTO benches (id, title, saved_at, report, scope, content) VALUES (?, ?, ?, ?, ?, ?)
          ON CONFLICT (id) DO UPDATE SET title = excluded.title, saved_at = excluded.saved_at, report = excluded.report
          WHERE benches.content = excluded.content`;
        let report = reportFor(first);
        for (const id of [first, `${first}${LATER_REPORT}${content.slice(0, 6)}`]) {
          report = reportFor(id);
          if (yield* run(sql, id, encode(title), Date.now(), encode(report), scope, content)) break;
        }
        return report;
      }),
    async get(benchId) {
      const row = await db.perform(() =>
        get<{ report: string }>("SELECT report FROM benches WHERE id = ?", benchId),
      );
      return row && decode(row.report);
    },
    async list() {
      const sql = "SELECT id, title, saved_at FROM benches ORDER BY saved_at DESC";
      const rows = await db.perform(() =>
        all<{ id: string; title: string; saved_at: number }>(sql),
      );
      return rows.map((row) => ({
        benchId: row.id,
        title: decode(row.title),
        savedAt: row.saved_at,
      }));
    },
  };
}
