// Labelled rows as reviews: each is run as real work is, and its answer then stands for the person.
import { existsSync } from "node:fs";
import { addUsage, NO_USAGE, type Usage } from "../core/budget.js";
import { hash } from "../core/hash.js";
import { NO_REASON } from "../core/review.js";
import type { Owner } from "../core/scope.js";
import type { ReviewOptions } from "../review/decision.js";
import { type ReviewReport, reviewReport } from "../review/report.js";
import { review } from "../review/review.js";
import type { Store } from "../store/store.js";
import { visibleCritic } from "../tasks/critics.js";
import { evaluate, type Plan, requireFair, runIdOf } from "../tasks/evaluate.js";
import type { Row } from "../tasks/row.js";
import { isRight } from "../tasks/score.js";
import type { LearnOptions } from "./options.js";
import { LearnStopped } from "./runner.js";

/** More would cost calls, and move the threshold little. */
const MOST_SUPPLIED = 1000;

interface Supply extends Pick<Plan<Row>, "sharedBudget" | "deadline"> {
  learnId: string;
  store: Store;
  owner: Owner;
  file: string;
}

function decisionOf(
  row: Row,
  output: unknown,
  { compare }: LearnOptions<unknown>,
): Partial<ReviewOptions> {
  if (row.verdict !== undefined) return row.verdict ? { accept: true } : { reject: NO_REASON };
  return output != null && isRight(output, row, compare)
    ? { accept: true }
    : { correct: row.answer };
}

/** A row counts once, in whatever file it comes. It is not shown its own example. */
export async function supplyReviews(
  rows: readonly Row[],
  options: LearnOptions<unknown>,
  { learnId, store, owner, file, ...shared }: Supply,
): Promise<{ report: ReviewReport | undefined; usage: Usage }> {
  const contentOf = ({ task, documents, draft }: Row): string => hash([task, documents, draft]);
  const labelled = rows.filter(({ answer, verdict }) => (verdict ?? answer) !== undefined);
  // Files are often sorted by label.
  const drawn = [...new Map(labelled.map((row) => [contentOf(row), row]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .slice(0, MOST_SUPPLIED)
    .map(([, row]) => row);
  const { embedder, exampleTokens, examples, maxError, onProgress } = options;
  const lessons = { embedder, exampleTokens, examples, ...(existsSync(file) && { file }) };
  const plan: Plan<Row> = {
    ...shared,
    runIdOf: (row) => runIdOf(learnId, "review", [contentOf(row), maxError]),
    optionsFor: (row) => ({
      critic: visibleCritic(row, options),
      ...{ lessons, isLabelled: true, allowWrites: options.allowWrites ?? false },
      ...(row.verdict !== undefined && { strategy: "single" }),
    }),
  };
  let [usage, done] = [NO_USAGE, 0];
  for await (const { row, result } of evaluate(drawn, { ...options, store }, plan)) {
    const { runId, stopReason, message, output } = result;
    if (stopReason === "budget" || stopReason === "aborted")
      throw new LearnStopped(stopReason, message);
    requireFair(row, result);
    usage = addUsage(usage, result.usage);
    if (!result.review) await review(runId, { store, ...decisionOf(row, output, options) });
    onProgress?.({ learnId, stage: "Answering as a reviewer", done: ++done, total: drawn.length });
  }
  const reports = await reviewReport({ store, ...owner });
  return { report: reports.find(({ program }) => program === owner.program), usage };
}
