import type { Brief } from "../core/brief.js";
import type { Spending, Usage } from "../core/budget.js";
import type { RunEvent } from "../core/events.js";
import type { JournalStorage } from "../core/journal.js";
import type { Result, StopReason } from "../core/result.js";
import type { Tracker } from "../strategies/track-record.js";
import type { AssessmentStore } from "./assessment-store.js";
import type { DocumentStore } from "./document-store.js";
import type { HoldStore } from "./holds.js";
import type { MemoryTable, StoredExample, StoredLesson } from "./lesson-store.js";

/** Where runs, lessons and indexed documents are kept. Several processes may share one. Get one from `openStore`. */
export interface Store {
  readonly runs: RunStore;
  /** @internal Read and edit them with `lessonBook`. */
  readonly lessons: MemoryTable<StoredLesson>;
  /** @internal Read and edit them with `exampleBook`. */
  readonly examples: MemoryTable<StoredExample>;
  /** @internal What is known of the runs under `maxError`. */
  readonly assessments: AssessmentStore;
  /** @internal For the review page. */
  readonly holds: HoldStore;
  /** @internal It is the `.reflexion/` at the root of a git repository, and serves no other. */
  readonly inRepository: boolean;
  /** @internal Filled by `indexDocuments`, and read by `search`. */
  documentsOf(scope?: string): DocumentStore;
  /** @internal The report of each bench, `learn` and `eval`. */
  readonly benches: BenchStore;
  /** @internal */
  tracker(track: string, runId: string): Tracker;
  /** @internal Use the function `forget`, which also looks in the memory files. */
  forget(scope: string): Promise<Forgotten>;
  /** @internal Leaves no text of what was removed in the store's files. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** How much of each kind a scope held. */
export interface Forgotten {
  scope: string;
  runs: number;
  /** Tasks in the queue. */
  queued: number;
  lessons: number;
  examples: number;
  /** Of `bench`, `learn` and `eval`. */
  reports: number;
  /** Indexed files. */
  documents: number;
  /** The memory files that still have lines of the scope. They are yours, and are not changed. */
  files: string[];
}

/** @internal */
export interface BenchStore {
  /** Replaces only a report of the same `content`, which is a hash. Another gets an id of its own, for which `reportFor` makes it. */
  save<Report>(
    about: { id: string; scope: string; content: string; title: string },
    reportFor: (id: string) => Report,
  ): Promise<Report>;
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
  /** Set if a person reviewed it after its end. The status then follows their word. */
  review?: Result["review"];
  /** @internal It has ended, had a memory, and was neither an experiment nor held to `maxError`. */
  hasMemory?: boolean;
  /** @internal It has had its answer, and waits only to be resumed. */
  isAnswered?: boolean;
  /** @internal It is a coding agent's turn, and waits for the agent. */
  isSentBack?: boolean;
  scope: string;
  /** Milliseconds since 1970. */
  startedAt: number;
}

export interface StoredRun extends RunSummary {
  metadata: unknown;
  /** In order, nested runs' included, without those that a resume replaced. */
  events: RunEvent[];
}

/** A run must meet each of these that is set. An unknown filter is refused. */
export interface RunFilter {
  scope?: string;
  /** That of a batch, a bench or a `learn`. */
  batchId?: string;
  /** Milliseconds since 1970. */
  startedBefore?: number;
}

export interface RunQuery extends RunFilter {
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
  /** Passes over runs that are running or wait for a person, and gives the ids of the rest. */
  removeMany(which: RunFilter): Promise<string[]>;
  /** @internal Adds the events that `more` makes of a stopped run's. Nothing can claim the run in between. */
  amend(runId: string, more: (events: RunEvent[]) => RunEvent[]): Promise<void>;
  /** @internal The scope's runs that recalled or learned any of these lessons and examples. */
  quoting(scope: string, ids: readonly string[]): Promise<string[]>;
  /** @internal Starts a shared budget's count at `spent`, unless it is being counted already. */
  openLedger(id: string, scope: string, spent: Spending): Promise<void>;
  /** @internal Starts a run or takes over a stopped one; one that ended for good gives its result. */
  claim(run: RunClaim): Promise<ClaimedRun | { result: Result<unknown> }>;
}

/** @internal */
export interface RunClaim {
  runId: string;
  scope: string;
  /** The memory file that it reads or writes, so that `forget` can name it. */
  memoryFile?: string;
  title: string;
  /** A hash for each thing that must be the same on resume, by its name. */
  identity: Record<string, string>;
  /** The same in the form of upgrade/identity.ts, which an older run may have. */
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
