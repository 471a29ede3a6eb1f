import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError } from "../core/errors.js";
import { fileProblem } from "../system/files.js";
import { MIGRATIONS } from "./migrations.js";
import { sqliteBenches } from "./sqlite-benches.js";
import { sqliteDocuments } from "./sqlite-documents.js";
import { sqliteLessons } from "./sqlite-lessons.js";
import { sqliteRuns } from "./sqlite-runs.js";
import type { Store } from "./store.js";

export const DEFAULT_STORE = ".reflexion/";

/** The file that a location means: a folder holds `store.db`. */
export function storeFile(location: string): string {
  if (/^[a-z][a-z+]+:\/\//.test(location) || !location) {
    throw usageError("A store is the path of a SQLite file, or of a folder for one.");
  }
  const isFolder =
    /[/\\]$|(^|[/\\])\.reflexion$/.test(location) ||
    (existsSync(location) && statSync(location).isDirectory());
  return isFolder ? join(location, "store.db") : location;
}

/** Opens the SQLite store at a path, making or migrating it as needed. `:memory:` keeps nothing. */
export async function openStore(location: string): Promise<Store> {
  const file = storeFile(location);
  const folder = dirname(file);
  try {
    if (mkdirSync(folder, { recursive: true }) && basename(folder) === ".reflexion") {
      writeFileSync(join(folder, ".gitignore"), "*\n"); // it holds prompts and outputs
    }
  } catch (error) {
    throw usageError(
      `The store ${file} cannot be made: ${fileProblem(error)}, or name another with --store.`,
    );
  }
  const { Database } = await import("./database.js");
  const db = await Database.open(file, MIGRATIONS);
  return {
    runs: sqliteRuns(db),
    lessons: sqliteLessons(db),
    documents: sqliteDocuments(db),
    benches: sqliteBenches(db),
    close: async () => db.close(),
  };
}
