/**
 * Entry n takes a store from format version n to n + 1; a store's version is its `user_version`.
 * Released entries never change. Text that must come back exactly is kept as JSON, as SQLite cuts text at a NUL.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     title TEXT NOT NULL,
     started_at INTEGER NOT NULL,
     owner TEXT,
     epoch INTEGER NOT NULL,
     lease INTEGER NOT NULL,
     outcome TEXT,
     identity TEXT NOT NULL,
     metadata TEXT NOT NULL -- last, as it can be large and a list does not read it
   ) STRICT;
   CREATE TABLE events (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     event TEXT NOT NULL,
     UNIQUE (run, seq)
   ) STRICT;
   CREATE TABLE ledgers (id TEXT PRIMARY KEY, tokens INTEGER NOT NULL, usd REAL NOT NULL) STRICT;`,

  `CREATE TABLE lessons (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     scope TEXT NOT NULL,
     id TEXT NOT NULL,
     wording TEXT NOT NULL, -- [text, pattern, task]
     status TEXT NOT NULL CHECK (status IN ('active', 'candidate', 'retired')),
     source TEXT NOT NULL,
     pinned INTEGER NOT NULL,
     run_id TEXT,
     created_at INTEGER NOT NULL,
     uses INTEGER NOT NULL,
     passes INTEGER NOT NULL,
     failures INTEGER NOT NULL,
     revision INTEGER NOT NULL,
     UNIQUE (scope, id)
   ) STRICT;
   CREATE INDEX lessons_by_revision ON lessons (scope, revision);
   -- The latest revision, and the latest at which a lesson was removed.
   CREATE TABLE lesson_clock (revision INTEGER NOT NULL, removal INTEGER NOT NULL) STRICT;
   INSERT INTO lesson_clock VALUES (0, 0);
   CREATE TABLE lesson_uses (
     lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
     token TEXT NOT NULL,
     withheld INTEGER NOT NULL,
     passed INTEGER NOT NULL,
     randomised INTEGER NOT NULL,
     PRIMARY KEY (lesson, token)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE lesson_vectors (
     lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
     space TEXT NOT NULL,
     vector BLOB NOT NULL, -- float32, of length 1
     UNIQUE (lesson, space)
   ) STRICT;`,

  `CREATE TABLE documents (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     path TEXT NOT NULL UNIQUE,
     stamp TEXT NOT NULL,
     digest TEXT NOT NULL,
     problem TEXT,
     metadata TEXT NOT NULL
   ) STRICT;
   CREATE TABLE passages (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
     page INTEGER NOT NULL,
     text TEXT NOT NULL
   ) STRICT;
   CREATE INDEX passages_by_document ON passages (document);
   CREATE VIRTUAL TABLE passage_text USING fts5 (
     caption, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61'
   );
   CREATE TABLE passage_vectors (
     passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
     embedder TEXT NOT NULL,
     vector BLOB NOT NULL, -- float32, of length 1
     UNIQUE (passage, embedder)
   ) STRICT;
   CREATE TABLE document_settings (embedder TEXT) STRICT;
   INSERT INTO document_settings VALUES (NULL);`,

  `CREATE TABLE benches (
     id TEXT PRIMARY KEY,
     title TEXT NOT NULL,
     saved_at INTEGER NOT NULL,
     report TEXT NOT NULL
   ) STRICT;`,

  `CREATE TABLE revisions (
     run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     track TEXT NOT NULL,
     outcome TEXT NOT NULL CHECK (outcome IN ('copy', 'gain', 'other', 'unshown'))
   ) STRICT;
   CREATE INDEX revisions_by_track ON revisions (track, run);`,

  `CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL) STRICT;
   CREATE TABLE run_blobs (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     hash TEXT NOT NULL REFERENCES blobs,
     PRIMARY KEY (run, hash)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX run_blobs_by_hash ON run_blobs (hash);`,

  `ALTER TABLE lessons ADD COLUMN kind TEXT NOT NULL DEFAULT 'lesson';`,

  `ALTER TABLE revisions ADD COLUMN moves TEXT;`,

  `CREATE TABLE run_words (
     run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     words TEXT NOT NULL
   ) STRICT;`,

  `ALTER TABLE runs ADD COLUMN scope TEXT NOT NULL DEFAULT 'default';
   ALTER TABLE runs ADD COLUMN is_scope_known INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE runs ADD COLUMN memory_file TEXT;
   CREATE INDEX runs_by_scope ON runs (scope, n);
   ALTER TABLE ledgers ADD COLUMN scope TEXT NOT NULL DEFAULT 'default';
   ALTER TABLE benches ADD COLUMN scope TEXT NOT NULL DEFAULT 'default';
   ALTER TABLE benches ADD COLUMN content TEXT;
   ALTER TABLE lessons ADD COLUMN program TEXT NOT NULL DEFAULT '';
   CREATE TABLE document_scopes (
     document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
     scope TEXT NOT NULL,
     PRIMARY KEY (document, scope)
   ) STRICT, WITHOUT ROWID;
   INSERT INTO document_scopes SELECT n, 'default' FROM documents;
   -- It has a row until upgrade/ has done what SQL cannot.
   CREATE TABLE upgrade (runs_below INTEGER NOT NULL) STRICT;
   INSERT INTO upgrade SELECT coalesce(max(n), 0) + 1 FROM runs;`,

  `CREATE TABLE assessments (
     n INTEGER PRIMARY KEY AUTOINCREMENT,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     path TEXT NOT NULL, -- the key of its run-start, as it may be nested
     scope TEXT NOT NULL,
     program TEXT NOT NULL,
     set_up TEXT NOT NULL,
     route TEXT NOT NULL,
     at INTEGER NOT NULL,
     urgency REAL, -- set while it needs a person
     ruled INTEGER NOT NULL, -- rises with each review, and is 0 without one
     body TEXT NOT NULL,
     candidates TEXT NOT NULL,
     UNIQUE (run, path)
   ) STRICT;
   CREATE INDEX assessments_in_order ON assessments (set_up, n);
   CREATE INDEX assessments_as_ruled ON assessments (set_up, ruled);
   CREATE INDEX assessments_due ON assessments (run, urgency) WHERE urgency IS NOT NULL;
   CREATE TABLE holds (
     run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     reviewer TEXT NOT NULL,
     ends_at INTEGER NOT NULL, -- the hold, or the time in which the decision can be undone
     decision TEXT
   ) STRICT;
   CREATE TABLE file_vectors (
     scope TEXT NOT NULL,
     key TEXT NOT NULL,
     vector BLOB NOT NULL,
     UNIQUE (scope, key)
   ) STRICT;`,
];
