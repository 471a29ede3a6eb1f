import { join } from "node:path";

export function dataPath(name) {
  if (!process.env.DATA)
    throw new Error("Set DATA to the folder of public data: see docs/benchmarks.md.");
  return join(process.env.DATA, name);
}
