import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { statsOf } from "./paths.js";
import type { Trees } from "./trees.js";

const WEEK_MS = 7 * 24 * 3600 * 1000;

/** Once a week, removes what has not been used for two from the repository's data folder. Patches stay. */
export async function tidyDataFolder(trees: Trees): Promise<void> {
  const { dataFolder } = trees.repository;
  const ageOf = (path: string): number => Date.now() - (statsOf(path)?.mtimeMs ?? Date.now());
  const mark = join(dataFolder, "tidied");
  if (!existsSync(mark)) writeFileSync(mark, "");
  if (ageOf(mark) < WEEK_MS) return;
  writeFileSync(mark, "");
  for (const folder of ["checks", "turns"].map((name) => join(dataFolder, name)).filter(existsSync))
    for (const path of readdirSync(folder).map((name) => join(folder, name)))
      if (ageOf(path) > 2 * WEEK_MS) rmSync(path, { force: true });
  // Without its index, the next snapshot writes or freshens every object that it needs.
  for (const name of readdirSync(trees.gitDir))
    if (name.startsWith("index-of-")) rmSync(join(trees.gitDir, name), { force: true });
  await trees.text(["prune", "--expire=2.weeks.ago"]).catch(() => {});
}
