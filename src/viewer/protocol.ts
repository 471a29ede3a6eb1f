import type { BenchReport } from "../bench/report.js";
import type { LearnReport } from "../learn/report.js";
import type { Estimate } from "../measure/statistics.js";
import type { ExampleReport } from "../memory/examples/book.js";
import type { LessonReport } from "../memory/lessons/book.js";
import type { ShownEvent } from "../present/effects.js";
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
  points: Point[];
}

export type RunData = Omit<StoredRun, "metadata"> & {
  events: ShownEvent[];
  benchId?: string;
  /** The command started it, and so can resume it. */
  isCommand: boolean;
};

/** What the server gives at `api/KIND`. */
export interface Answers {
  /** One more than a page, if there are more. */
  runs: RunSummary[];
  run: RunData;
  lessons: LessonReport[];
  examples: ExampleReport[];
  benches: Awaited<ReturnType<BenchStore["list"]>>;
  bench: BenchReport | LearnReport;
  learning: LearningCurve[];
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
