/** As `MIGRATIONS`, for the schema `reflexion`, whose table `format` holds its version. */
export const POSTGRES_MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     n bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
     id text NOT NULL UNIQUE,
     title text NOT NULL,
     started_at bigint NOT NULL,
     owner text,
     epoch bigint NOT NULL,
     lease bigint NOT NULL,
     outcome text,
     identity text NOT NULL,
     metadata text NOT NULL
   );
   CREATE TABLE events (
     run bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
     seq integer NOT NULL,
     event text NOT NULL,
     PRIMARY KEY (run, seq)
   );
   CREATE TABLE ledgers (id text PRIMARY KEY, tokens bigint NOT NULL, usd double precision NOT NULL);
   CREATE TABLE lessons (
     n bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
     scope text NOT NULL,
     id text NOT NULL,
     wording text NOT NULL,
     status text NOT NULL CHECK (status IN ('active', 'candidate', 'retired')),
     source text NOT NULL,
     pinned integer NOT NULL,
     run_id text,
     created_at bigint NOT NULL,
     uses bigint NOT NULL,
     passes bigint NOT NULL,
     failures bigint NOT NULL,
     revision bigint NOT NULL,
     UNIQUE (scope, id)
   );
   CREATE INDEX ON lessons (scope, revision);
   CREATE TABLE lesson_clock (revision bigint NOT NULL, removal bigint NOT NULL);
   INSERT INTO lesson_clock VALUES (0, 0);
   CREATE TABLE lesson_uses (
     lesson bigint NOT NULL REFERENCES lessons ON DELETE CASCADE,
     token text NOT NULL,
     withheld integer NOT NULL,
     passed integer NOT NULL,
     randomised integer NOT NULL,
     PRIMARY KEY (lesson, token)
   );
   CREATE TABLE lesson_vectors (
     lesson bigint NOT NULL REFERENCES lessons ON DELETE CASCADE,
     space text NOT NULL,
     vector bytea NOT NULL,
     UNIQUE (lesson, space)
   );
   CREATE TABLE benches (
     id text PRIMARY KEY,
     title text NOT NULL,
     saved_at bigint NOT NULL,
     report text NOT NULL
   );`,

  `CREATE TABLE revisions (
     run bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     track text NOT NULL,
     outcome text NOT NULL CHECK (outcome IN ('copy', 'gain', 'other', 'unshown'))
   );
   CREATE INDEX revisions_by_track ON revisions (track, run);`,

  `CREATE TABLE blobs (hash text PRIMARY KEY, data bytea NOT NULL);
   CREATE TABLE run_blobs (
     run bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
     hash text NOT NULL REFERENCES blobs,
     PRIMARY KEY (run, hash)
   );
   CREATE INDEX run_blobs_by_hash ON run_blobs (hash);`,

  `ALTER TABLE lessons ADD COLUMN kind text NOT NULL DEFAULT 'lesson';`,

  `ALTER TABLE revisions ADD COLUMN moves text;`,

  `CREATE TABLE run_words (
     run bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     words text NOT NULL
   );`,

  `ALTER TABLE runs ADD COLUMN scope text NOT NULL DEFAULT 'default',
     ADD COLUMN is_scope_known integer NOT NULL DEFAULT 0,
     ADD COLUMN memory_file text;
   CREATE INDEX runs_by_scope ON runs (scope, n);
   ALTER TABLE ledgers ADD COLUMN scope text NOT NULL DEFAULT 'default';
   ALTER TABLE benches ADD COLUMN scope text NOT NULL DEFAULT 'default', ADD COLUMN content text;
   ALTER TABLE lessons ADD COLUMN program text NOT NULL DEFAULT '';
   CREATE TABLE upgrade (runs_below bigint NOT NULL);
   INSERT INTO upgrade SELECT coalesce(max(n), 0) + 1 FROM runs;`,

  `CREATE TABLE assessments (
     n bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
     run bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
     path text NOT NULL,
     scope text NOT NULL,
     program text NOT NULL,
     set_up text NOT NULL,
     route text NOT NULL,
     at bigint NOT NULL,
     urgency double precision,
     ruled bigint NOT NULL,
     body text NOT NULL,
     candidates text NOT NULL,
     UNIQUE (run, path)
   );
   CREATE INDEX assessments_in_order ON assessments (set_up, n);
   CREATE INDEX assessments_as_ruled ON assessments (set_up, ruled);
   CREATE INDEX assessments_due ON assessments (run, urgency) WHERE urgency IS NOT NULL;
   CREATE TABLE holds (
     run bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
     reviewer text NOT NULL,
     ends_at bigint NOT NULL,
     decision text
   );
   CREATE TABLE file_vectors (
     scope text NOT NULL,
     key text NOT NULL,
     vector bytea NOT NULL,
     PRIMARY KEY (scope, key)
   );`,
];
