import { isAlive } from "../system/owner.js";
import type { Database } from "./database.js";
import type { Sql, Work } from "./sql.js";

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
    // biome-ignore lint/correctness/useYield: one machine needs no query for this
    *isAlive(owner) {
      return isAlive(owner);
    },
    lock: "", // a transaction holds the whole file
    like: "LIKE",
    numbers: "SELECT value FROM json_each(?)",
  };
}
