import { decode, encode } from "../core/codec.js";
import { all, get, run, type Sql } from "./sql.js";
import type { BenchStore } from "./store.js";

export function benchStore(db: Sql): BenchStore {
  return {
    async save(benchId, title, report) {
      const sql = `INSERT INTO benches VALUES (?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET title = excluded.title, saved_at = excluded.saved_at, report = excluded.report`;
      await db.perform(() => run(sql, benchId, encode(title), Date.now(), encode(report)));
    },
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
