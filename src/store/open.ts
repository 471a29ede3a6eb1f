import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError } from "../core/errors.js";
import { fileProblem } from "../system/files.js";
import { assessmentStore } from "./assessments.js";
import { benchStore } from "./benches.js";
import { holdStore } from "./holds.js";
import { memoryTable } from "./lesson-queries.js";
import { isPostgres, isRepositoryStore, storeFile } from "./location.js";
import { MIGRATIONS } from "./migrations.js";
import { forgetScope } from "./removal.js";
import { runStore } from "./runs.js";
import type { Sql } from "./sql.js";
import { sqliteDocuments } from "./sqlite-documents.js";
import type { Store } from "./store.js";
import { trackerIn } from "./track-record.js";
import { upgradeRows } from "./upgrade/rows.js";

async function storeOver(
  db: Sql,
  documentsOf: Store["documentsOf"],
  close: () => Promise<void>,
  inRepository = false,
): Promise<Store> {
  await upgradeRows(db, inRepository).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    runs: runStore(db),
    lessons: memoryTable(db, "lesson"),
    examples: memoryTable(db, "example"),
    assessments: assessmentStore(db),
    holds: holdStore(db),
    inRepository,
    benches: benchStore(db),
    tracker: (track, runId) => trackerIn(db, track, runId),
    documentsOf,
    forget: (scope) => forgetScope(db, scope),
    compact: db.compact,
    close,
  };
}

/**
 * Opens the store at a path (SQLite) or a `postgres://` URL, making or migrating it as needed.
 * `:memory:` keeps nothing.
 */
export async function openStore(location: string): Promise<Store> {
  if (isPostgres(location)) {
    const db = await (await import("./postgres.js")).openPostgres(location);
    const refuse = (): never => {
      throw usageError("Documents are indexed in SQLite only. For them, name a file with --store.");
    };
    return storeOver(db, refuse, db.close);
  }
  const file = storeFile(location);
  const folder = dirname(file);
  try {
    if (mkdirSync(folder, { recursive: true }) && basename(folder) === ".reflexion") {
      writeFileSync(join(folder, ".gitignore"), "*\n"); // it holds prompts and outputs
    }
    // SQLite gives its other files the mode of this one.
    if (file !== ":memory:" && !existsSync(file))
      writeFileSync(file, "", { flag: "a", mode: 0o600 });
  } catch (error) {
    throw usageError(
      `The store ${file} cannot be made: ${fileProblem(error)}, or name another with --store.`,
    );
  }
  const { Database } = await import("./sqlite-database.js");
  const { sqlite } = await import("./sqlite.js");
  const db = await Database.open(file, MIGRATIONS);
  return storeOver(
    sqlite(db),
    (scope) => sqliteDocuments(db, scope),
    async () => db.close(),
    isRepositoryStore(file),
  );
}
