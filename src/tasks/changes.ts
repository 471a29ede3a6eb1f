// What became of each row between two tries at the same rows.

/** One try at one row. */
export interface Try {
  runId: string;
  right: boolean;
  output: unknown;
  /** The names of a record's wrong fields. */
  wrongFields: string[];
}

/** A row whose outcome differs, as a whole or in a field. */
export interface Change {
  id: string | number;
  task: unknown;
  answer?: unknown;
  before: Try;
  after: Try;
}

export const differs = (before: Try, after: Try): boolean =>
  before.right !== after.right ||
  `${before.wrongFields.toSorted()}` !== `${after.wrongFields.toSorted()}`;
