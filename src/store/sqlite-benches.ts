import { decode, encode } from "../core/codec.js";
import type { Database } from "./database.js";
import type { BenchStore } from "./store.js";

export function sqliteBenches(db: Database): BenchStore {
  return {
    async save(benchId, title, report) {
      db.run(
        "INSERT OR REPLACE INTO benches VALUES (?, ?, ?, ?)",
        benchId,
        encode(title),
        Date.now(),
        encode(report),
      );
    },
    async get(benchId) {
      const row = db.get<{ report: string }>("SELECT report FROM benches WHERE id = ?", benchId);
      return row && decode(row.report);
    },
    list: async () =>
      db
        .all<{ id: string; title: string; saved_at: number }>(
          "SELECT id, title, saved_at FROM benches ORDER BY saved_at DESC",
        )
        .map((row) => ({ benchId: row.id, title: decode(row.title), savedAt: row.saved_at })),
  };
}
