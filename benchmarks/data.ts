import { join } from "node:path";
import { readRows } from "../src/system/rows.js";

const folder = process.argv[2];
if (!folder) throw new Error("Name the data folder: see docs/benchmarks.md.");

export const dataPath = (name: string): string => join(folder, name);

export async function rowsOf<Row>(name: string): Promise<Row[]> {
  return (await readRows(dataPath(name))).map(({ fields }) => fields as Row);
}
