export interface Cells {
  fields: Record<string, unknown>;
  /** For messages: `samples.jsonl, line 3`. */
  where: string;
}

/** A row that cannot be read, among others that can. */
export interface BadRow {
  /** Names the place, the cause and the remedy. */
  problem: string;
}

/** The limit for one row. */
export const MAX_ROW_CHARS = 16 * 1024 * 1024;

/** How much of a text is read to tell its format. */
export const START_CHARS = 32 * 1024;
