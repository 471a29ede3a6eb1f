import type { BenchReport } from "../bench/report.js";
import type { Example } from "../core/examples.js";
import type { JsonSchema } from "../core/model.js";
import type { EvalReport } from "../eval/report.js";
import type { LearnReport } from "../learn/report.js";
import type { Estimate } from "../measure/statistics.js";
import type { ExampleReport } from "../memory/examples/book.js";
import type { LessonReport } from "../memory/lessons/book.js";
import type { ShownEvent } from "../present/effects.js";
import type { WaitingTask } from "../review/list.js";
import type { ReviewReport } from "../review/report.js";
import type { BenchStore, RunSummary, StoredRun } from "../store/store.js";

export const PAGE_SIZE = 50;

/** How many of the latest runs the learning curves are drawn from. */
export const LEARNING_RUNS = 10_000;

/** A group of runs that followed one another. */
export interface Point {
  /** The number of its last run, counting from the scope's first. */
  upTo: number;
  at: number;
  firstTrialPasses: Estimate;
  /** Means for a run. Null if a price is unknown. */
  tokens: number;
  usd: number | null;
}

export interface LearningCurve {
  scope: string;
  runs: number;
  /** Those that a person corrected or rejected. */
  overruled: number;
  points: Point[];
}

export type RunData = Omit<StoredRun, "metadata"> & {
  events: ShownEvent[];
  benchId?: string;
  /** The command started it, and so can resume it. */
  isCommand: boolean;
  /** What a command needs to find the store, with a space before it. */
  storeFlag: string;
  files: ShownFile[];
};

/** A text, or a picture or PDF with its address. */
export interface ShownFile {
  name: string;
  text?: string;
  mediaType?: string;
  address?: string;
}

/** `file` is set for an item of the memory file. */
export type ShownItem = (LessonReport | ExampleReport) & { file?: string };

export interface ItemName {
  kind: "lessons" | "examples";
  scope: string;
  id: string;
}

/** For how long a decision can be undone. */
export const UNDO_MS = 10_000;

export interface ReviewTask extends WaitingTask {
  instructions?: string;
  schema?: JsonSchema;
  /** Set if a tool waits to run, with the output as its input. */
  tool?: string;
  canAccept: boolean;
  canCorrect: boolean;
  files: ShownFile[];
  examples: readonly Example[];
}

/** A page asks for tasks, and says that it still has those that it is `holding`. */
export interface Take {
  /** A random name for one open page. */
  reviewer: string;
  holding: string[];
  skipped: string[];
  scope?: string;
  program?: string;
  isLeaving?: boolean;
}

export interface Hand {
  /** The ids of the runs that are this page's alone, and the tasks of those that are new to it. */
  held: string[];
  tasks: ReviewTask[];
  /** How many wait in all. */
  waiting: number;
  problems: string[];
}

export interface Choice extends Pick<WaitingTask, "runId" | "trial" | "call"> {
  reviewer: string;
  accept?: boolean;
  reject?: string;
  correct?: unknown;
}

/** What the page can post to `api/NAME`, and what it gets as `done`. A refusal comes as `refused`. */
export interface Actions {
  take: [Take, Hand];
  decide: [Choice, undefined];
  undo: [Pick<Choice, "reviewer" | "runId">, undefined];
  retire: [ItemName, undefined];
}

/** What the server gives at `api/KIND`. */
export interface Answers {
  /** One more than a page, if there are more. */
  runs: RunSummary[];
  run: RunData;
  /** One page of those that are `found`, out of the `total`. */
  memory: { items: ShownItem[]; found: number; total: number };
  /** The latest runs that were shown a lesson or an example. */
  seenBy: { runs: RunSummary[]; total: number };
  benches: (Awaited<ReturnType<BenchStore["list"]>>[number] & {
    model?: string;
    outcome: string;
  })[];
  bench: BenchReport | LearnReport | EvalReport;
  learning: { programs: ReviewReport[]; scopes: LearningCurve[] };
  /** Tells this store from another that is served at the same port later. */
  storeId: string;
}

export type Kind = keyof Answers;

/** What a self-contained report holds in place of a server. */
export interface Snapshot {
  home: { kind: "run" | "bench"; id: string };
  /** By `addressOf`. */
  answers: Record<string, unknown>;
}

export function addressOf(kind: string, query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  return given.length > 0 ? `${kind}?${new URLSearchParams(given)}` : kind;
}
