export type Value = string | number | null | Uint8Array;

export interface Query {
  /** With `?` for each value, in the SQL that SQLite and Postgres share. */
  sql: string;
  values: Value[];
  returnsRows: boolean;
}

/**
 * A sequence of queries. It is a generator so that the same code runs synchronously on SQLite,
 * whose lock must not be held across an `await`, and asynchronously on Postgres.
 */
export type Work<T> = Generator<Query, T, unknown>;

export interface Sql {
  /** Each query commits by itself. `work` may be run again after a lost connection. */
  perform<T>(work: () => Work<T>): Promise<T>;
  /** All or nothing. */
  transaction<T>(work: () => Work<T>): Promise<T>;
  /** Gives back the space of what was removed, so that the files no longer hold its text. */
  compact(): Promise<void>;
  /** The tables that hold queued tasks, if the database has a queue. */
  queueTables(): Work<string[]>;
  /** Removes the documents that this scope alone has indexed, and gives their number. */
  forgetDocuments(scope: string): Work<number>;
  /** Whether the process that `thisProcess` named is alive. */
  isAlive(owner: string): Work<boolean>;
  /** Ends a SELECT whose rows must stay as they are until the commit. */
  readonly lock: string;
  /** A subquery of the whole numbers in one JSON array. */
  readonly numbers: string;
}

export function* all<Row>(sql: string, ...values: Value[]): Work<Row[]> {
  return (yield { sql, values, returnsRows: true }) as Row[];
}

export function* get<Row>(sql: string, ...values: Value[]): Work<Row | undefined> {
  return (yield* all<Row>(sql, ...values))[0];
}

/** Gives the number of rows changed. */
export function* run(sql: string, ...values: Value[]): Work<number> {
  return (yield { sql, values, returnsRows: false }) as number;
}

/** Work that needs no query. */
// biome-ignore lint/correctness/useYield: that is its purpose
export function* given<T>(value: T): Work<T> {
  return value;
}
