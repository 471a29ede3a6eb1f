import { isAlive } from "../system/owner.js";
import { given, type Sql, type Work } from "./sql.js";
import type { Database } from "./sqlite-database.js";
import { forgetDocuments } from "./sqlite-documents.js";

export function sqlite(db: Database): Sql {
  const drive = <T>(work: Work<T>): T => {
    let step = work.next();
    while (!step.done) {
      const { sql, values, returnsRows } = step.value;
      step = work.next(returnsRows ? db.all(sql, ...values) : db.run(sql, ...values));
    }
    return step.value;
  };
  return {
    perform: async (work) => drive(work()),
    transaction: async (work) => db.transaction(() => drive(work())),
    async compact() {
      db.run("VACUUM");
      db.get("PRAGMA wal_checkpoint(TRUNCATE)");
    },
    queueTables: () => given([]),
    forgetDocuments,
    isAlive: (owner) => given(isAlive(owner)),
    lock: "", // a transaction holds the whole file
    numbers: "SELECT value FROM json_each(?)",
  };
}
