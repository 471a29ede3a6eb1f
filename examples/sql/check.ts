// A check is any command. This one runs the query on its standard input against a real database,
// and knows two house rules that the task does not state. What it prints is the feedback.
import { readFileSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";

const database = new DatabaseSync(":memory:");
database.exec(`
  CREATE TABLE orders (id INTEGER, customer TEXT, region TEXT, amount INTEGER, deleted_at TEXT);
  INSERT INTO orders VALUES
    (1, 'Ada', 'north', 12500, NULL),
    (2, 'Ben', 'north', 30000, NULL),
    (3, 'Cyd', 'north', 99900, '2026-03-01'),
    (4, 'Dev', 'south', 45000, NULL);
  PRAGMA query_only = ON;
`);

function faultsOf(query: string): string[] {
  const rows = database.prepare(query).all();
  const values = rows.flatMap((row) => Object.values(row));
  if (rows.length === 1 && values.includes(425)) return [];
  const faults = [`The query returned ${JSON.stringify(rows)}, which is wrong.`];
  // 1424 is dollars with the deleted order, and 42500 is cents without it.
  if (!values.includes(1424)) faults.push("amount is in cents: divide the sum by 100.0.");
  if (!values.includes(42500)) faults.push("Count only orders where deleted_at IS NULL.");
  return faults;
}

try {
  const faults = faultsOf(readFileSync(0, "utf8"));
  console.log(faults.join("\n"));
  process.exitCode = faults.length > 0 ? 1 : 0;
} catch (error) {
  console.log(`SQLite refused the query: ${(error as Error).message}`);
  process.exitCode = 1;
}
