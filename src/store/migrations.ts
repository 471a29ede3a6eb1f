/**
 * Entry n takes a store from format version n to n + 1; a store's version is its `user_version`.
 * Released entries never change. Text from users is kept as JSON, as SQLite cuts text at a NUL.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     title TEXT NOT NULL,
     identity TEXT NOT NULL,
     metadata TEXT NOT NULL,
     started_at INTEGER NOT NULL,
     owner TEXT,
     epoch INTEGER NOT NULL,
     outcome TEXT
   ) STRICT;
   CREATE TABLE events (
     n INTEGER PRIMARY KEY,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     event TEXT NOT NULL
   ) STRICT;
   CREATE INDEX events_by_run ON events (run);`,
];
