// A family of SQL tasks whose tables follow house rules that only the check reveals: a column is
// stored in a smaller unit than the question asks for, and some rows must not count.
import { DatabaseSync } from "@photostructure/sqlite";
import type { Critic } from "reflexion-ts";

interface Table {
  name: string;
  /** The column that questions filter by, and its values. */
  group: string;
  values: string[];
  measure: string;
  stored: string;
  asked: string;
  factor: number;
  /** The column that marks rows that do not count, its type, and what a live and a dead row hold. */
  flag: [column: string, type: string, live: number | null, dead: number | string];
  dead: string;
}

// biome-ignore format: one table a row
const TABLES: Record<"development" | "test", Table[]> = {
  development: [
    { name: "trips", group: "driver", values: ["ann", "bob", "cho", "dee", "eli"], measure: "distance", stored: "metres", asked: "kilometres", factor: 1000, flag: ["cancelled_at", "TEXT", null, "2026-02-01"], dead: "Cancelled" },
    { name: "invoices", group: "client", values: ["acme", "birch", "cobalt", "delta", "ember"], measure: "fee", stored: "pence", asked: "pounds", factor: 100, flag: ["draft", "INTEGER", 0, 1], dead: "Draft" },
  ],
  test: [
    { name: "orders", group: "region", values: ["north", "south", "east", "west", "central"], measure: "amount", stored: "cents", asked: "dollars", factor: 100, flag: ["deleted_at", "TEXT", null, "2026-03-01"], dead: "Deleted" },
    { name: "parcels", group: "carrier", values: ["ajax", "bolt", "comet", "dart", "eagle"], measure: "weight", stored: "grams", asked: "kilograms", factor: 1000, flag: ["voided", "INTEGER", 0, 1], dead: "Voided" },
    { name: "calls", group: "team", values: ["sales", "billing", "support", "returns", "legal"], measure: "duration", stored: "seconds", asked: "minutes", factor: 60, flag: ["internal", "INTEGER", 0, 1], dead: "Internal" },
  ],
};

const AGGREGATES = { SUM: "total", AVG: "average", MAX: "largest", MIN: "smallest" };
const TRAINING_TASKS_A_TABLE = 4;

export interface SqlTask {
  id: string;
  task: string;
  critic: Critic;
}

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function shuffled<T>(items: T[], random: () => number): T[] {
  const keyed = items.map((item) => ({ item, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function tasksOf(table: Table, random: () => number): SqlTask[] {
  const { name, group, measure, stored, asked, factor } = table;
  const [flag, flagType, live, dead] = table.flag;
  const schema = `CREATE TABLE ${name} (id INTEGER, ${group} TEXT, ${measure} INTEGER, ${flag} ${flagType});`;
  const counts = live === null ? `${flag} IS NULL` : `${flag} = ${live}`;

  const database = new DatabaseSync(":memory:");
  database.exec(schema);
  const insert = database.prepare(`INSERT INTO ${name} VALUES (?, ?, ?, ?)`);
  let id = 0;
  for (const value of table.values) {
    // Whole units, so that integer division does no harm; dead rows at both extremes, so that
    // every aggregate shows whether they were counted.
    const units = (from: number): number => (from + Math.floor(random() * 40)) * factor;
    for (let row = 0; row < 4; row++) insert.run(++id, value, units(50), live);
    for (const from of [1, 500]) insert.run(++id, value, units(from), dead);
  }
  database.exec("PRAGMA query_only = ON");

  return Object.entries(AGGREGATES).flatMap(([aggregate, word]) =>
    table.values.map((value): SqlTask => {
      const answer = (rule: string): number =>
        Number(
          database
            .prepare(
              `SELECT ${aggregate}(${measure}) AS n FROM ${name} WHERE ${group} = ? AND ${rule}`,
            )
            .get(value)?.n,
        );
      const [right, withDead] = [answer(counts), answer("1")];
      const critic: Critic = ({ output }) => {
        let rows: Record<string, unknown>[];
        try {
          rows = database.prepare(output).all();
        } catch (error) {
          return {
            passed: false,
            feedback: `SQLite refused the query: ${(error as Error).message}`,
          };
        }
        const gave = (expected: number): boolean =>
          rows.length === 1 &&
          Object.values(rows[0] ?? {}).some((got) => Math.abs(Number(got) - expected) < 0.01);
        if (gave(right / factor)) return true;
        const faults = [
          `The query returned ${JSON.stringify(rows.slice(0, 2).map(Object.values))}, which is wrong.`,
        ];
        if (!gave(withDead / factor))
          faults.push(`${name}.${measure} is in ${stored}: divide by ${factor}.0 for ${asked}.`);
        if (!gave(right)) faults.push(`${table.dead} ${name} do not count: require ${counts}.`);
        return { passed: false, feedback: faults.join("\n") };
      };
      const task = `${schema}\nWrite one SQLite query for the ${word} ${measure}, in ${asked}, of the ${name} of ${group} '${value}'.`;
      return { id: `${name}-${word}-${value}`, task, critic };
    }),
  );
}

/** The splits share no table. Each table has 20 tasks: 4 to learn from, and 16 unseen. */
export function family(split: keyof typeof TABLES): { training: SqlTask[]; unseen: SqlTask[] } {
  const random = seeded(20_230_320);
  const byTable = TABLES[split].map((table) => shuffled(tasksOf(table, random), random));
  return {
    training: shuffled(
      byTable.flatMap((tasks) => tasks.slice(0, TRAINING_TASKS_A_TABLE)),
      random,
    ),
    unseen: byTable.flatMap((tasks) => tasks.slice(TRAINING_TASKS_A_TABLE)),
  };
}
