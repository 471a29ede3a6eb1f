import type { ExampleDocument } from "../core/examples.js";
import type { Owner } from "../core/scope.js";

export const LESSON_STATUSES = ["active", "candidate", "retired"] as const;

/** Only `active` lessons are recalled. A `retired` one is kept so that it is not learned again. */
export type LessonStatus = (typeof LESSON_STATUSES)[number];

/** What lessons and examples have in common. */
export interface MemoryItem extends Owner {
  id: string;
  status: LessonStatus;
  /** A person's, and pinned ones, are never evicted. */
  source: "run" | "human";
  pinned: boolean;
  /** The run that it came from. */
  runId: string | null;
  /** Milliseconds since 1970. */
  createdAt: number;
  /** The runs that it was shown to, and whether the first trial that saw it passed or failed. */
  uses: number;
  passes: number;
  failures: number;
}

export interface StoredLesson extends MemoryItem {
  /** The advice: all that an actor is shown. */
  text: string;
  /** The error that it addresses, which feedback is matched against. May be empty. */
  pattern: string;
  /** The task that taught it, shortened, which new tasks are matched against. May be empty. */
  task: string;
}

/** A task with a confirmed output. A `retired` one has an output that is not to be kept again. */
export interface StoredExample extends MemoryItem {
  task: string;
  output: string;
  /** An agent's way to the output, in short. */
  steps?: string;
  documents?: ExampleDocument[];
  /** The wrong output that it took the place of. No actor is shown it. */
  mistake?: string;
  /** Outside a program, it serves only runs with these instructions. Unset, it serves any. */
  instructionsHash?: string;
}

/** @internal An item whose wording changes gets a new row, so vectors and trials never go stale. */
export interface MemoryRow<Item> {
  /** Rises with each new row, and is never used again. */
  row: number;
  item: Item;
}

/** @internal */
export interface MemoryEdit<Item> {
  remove?: readonly number[];
  update?: readonly ({ row: number } & Pick<MemoryItem, "status" | "source" | "pinned">)[];
  insert?: readonly Item[];
}

/** @internal One run's outcome for one recalled item. */
export interface MemoryUse {
  id: string;
  /** The lesson's text or the example's output, as the run recalled it. */
  text: string;
  withheld: boolean;
  passed: boolean;
  /** It was shown or withheld by a random draw, before the first trial. */
  randomised: boolean;
}

/** @internal First trials, with and without an item. */
export type Experiment = Record<"shown" | "withheld", { runs: number; passes: number }>;

/** @internal Storage only: the rules for merging, evicting and recalling are in `memory/`. */
export interface MemoryTable<Item extends MemoryItem> {
  owners(): Promise<Owner[]>;
  /** The rows changed after revision `since`. `present` lists all rows, if any was removed. */
  changes(
    owner: Owner,
    since: number,
  ): Promise<{ revision: number; changed: MemoryRow<Item>[]; present?: number[] }>;
  /** All or nothing; false if the store has changed since `revision`. */
  edit(revision: number, edit: MemoryEdit<Item>): Promise<boolean>;
  /** Counts each use once for each `token`. A use that is given again with another outcome is corrected. */
  recordUses(scope: string, token: string, uses: readonly MemoryUse[]): Promise<void>;
  /** By row. */
  experiments(rows: readonly number[]): Promise<Map<number, Experiment>>;
  /** `space` names an embedder, its length and what was embedded. */
  vectors(space: string, rows: readonly number[]): Promise<Map<number, Uint8Array>>;
  saveVectors(space: string, vectors: ReadonlyMap<number, Uint8Array>): Promise<void>;
  /** The same for the items of memory files, by a hash of the space and the text. */
  fileVectors(scope: string, keys: readonly string[]): Promise<Map<string, Uint8Array>>;
  saveFileVectors(scope: string, vectors: ReadonlyMap<string, Uint8Array>): Promise<void>;
}
