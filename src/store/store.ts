import type { Spending, Usage } from "../core/budget.js";
import type { RunEvent } from "../core/events.js";
import type { JournalStorage } from "../core/journal.js";
import type { Result, StopReason } from "../core/result.js";
import type { Brief } from "../core/roles.js";
import type { Tracker } from "../strategies/track-record.js";
import type { DocumentStore } from "./document-store.js";
import type { MemoryTable, StoredExample, StoredLesson } from "./lesson-store.js";

/** Where runs, lessons and indexed documents are kept. Several processes may share one. Get one from `openStore`. */
export interface Store {
  readonly runs: RunStore;
  /** @internal Read and edit them with `lessonBook`. */
  readonly lessons: MemoryTable<StoredLesson>;
  /** @internal Read and edit them with `exampleBook`. */
  readonly examples: MemoryTable<StoredExample>;
  /** @internal It is the `.reflexion/` at the root of a git repository, and serves no other. */
  readonly inRepository: boolean;
  /** @internal Filled by `indexDocuments`, and read by `search`. */
  readonly documents: DocumentStore;
  /** @internal The latest report of each bench, and of each `learn`, which is a bench of memories. */
  readonly benches: BenchStore;
  /** @internal */
  tracker(track: string, runId: string): Tracker;
  close(): Promise<void>;
}

/** @internal */
export interface BenchStore {
  save(benchId: string, title: string, report: unknown): Promise<void>;
  get(benchId: string): Promise<unknown>;
  /** Newest first. */
  list(): Promise<{ benchId: string; title: string; savedAt: number }[]>;
}

export interface RunSummary {
  runId: string;
  /** The start of the task, on one line. */
  title: string;
  /** `running` and `killed` runs have no result yet. */
  status: Result["status"] | "running" | "killed";
  stopReason: StopReason | null;
  score: number | null;
  trials: number | null;
  usage: Usage | null;
  /** That of its memory, if it has ended and had one. */
  scope?: string;
  /** Milliseconds since 1970. */
  startedAt: number;
}

export interface StoredRun extends RunSummary {
  metadata: unknown;
  /** In order, nested runs' included, without those that a resume replaced. */
  events: RunEvent[];
}

export interface RunQuery {
  limit?: number;
  /** Words that the task or the id must each contain. */
  search?: string;
  status?: RunSummary["status"];
  /** @internal Only the runs that stopped for this reason (true), or for none of these (false). */
  stopReasons?: Partial<Record<StopReason, boolean>>;
  /** The id of a run: only those that are older. */
  before?: string;
}

export interface RunStore {
  /** Newest first. */
  list(query?: RunQuery): Promise<RunSummary[]>;
  get(runId: string): Promise<StoredRun | undefined>;
  /** False if there is no such run. Refuses one that is running. */
  remove(runId: string): Promise<boolean>;
  /**
   * Removes a batch's runs, or those that started before a time (in milliseconds since 1970), or
   * those that are both. It passes over any that is running, and gives the ids of the rest.
   */
  removeMany(which: { batchId?: string; startedBefore?: number }): Promise<string[]>;
  /** @internal Adds the event that `answer` makes of a stopped run's events. Nothing can claim the run in between. */
  answer(runId: string, answer: (events: RunEvent[]) => RunEvent): Promise<void>;
  /** @internal Starts a run or takes over a stopped one; one that ended for good gives its result. */
  claim(run: RunClaim): Promise<ClaimedRun | { result: Result<unknown> }>;
}

/** @internal */
export interface RunClaim {
  runId: string;
  title: string;
  /** A hash for each thing that must be the same on resume, by its name. */
  identity: Record<string, string>;
  /** The same as version 0.1 worked it out, which a run that it stored may have. */
  formerIdentity: Record<string, string>;
  /** A run that ended under another version is opened again. */
  criticVersion?: string;
  metadata: unknown;
  /** The task and its documents, whose long texts will recur in prompts. */
  brief?: Brief<unknown>;
  /** When a queue gave the task to this worker. The latest lease takes the run, even from a live owner. */
  lease?: number;
  /** Where its spending is added up with other runs'. It is told the total, at once and after each call. */
  ledger?: { id: string; onTotal(total: Spending): void };
}

/** @internal `append` fails once another process has claimed the run. */
export interface ClaimedRun extends JournalStorage {
  release(): Promise<void>;
}
