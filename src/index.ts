export { approval } from "./critics/approval.js";
export { type CommandOptions, command } from "./critics/command.js";
export { human } from "./critics/human.js";
export type { Baseline, EvalOptions } from "./eval/options.js";
export type { EvalReport } from "./eval/report.js";
export { type ForgetOptions, forget } from "./forget.js";
export { type Assumptions, economics, type Worth, whileWorthIt } from "./measure/economics.js";
export type { Economics, Round } from "./measure/net-value.js";
export type { Estimate } from "./measure/statistics.js";
export type { Effect } from "./memory/effect.js";
export { type ExampleBook, type ExampleReport, exampleBook } from "./memory/examples/book.js";
export { type LessonBook, type LessonReport, lessonBook } from "./memory/lessons/book.js";
export type { ImportReport } from "./memory/lessons/importing.js";
export { lessonMemory } from "./memory/memory.js";
export type { LessonOptions } from "./memory/options.js";
export { detectModel } from "./models/detect.js";
export { type Program, type ProgramDefinition, program } from "./program/program.js";
export type { ReviewOptions } from "./review/decision.js";
export { type Reviewing, type WaitingOptions, type WaitingTask, waiting } from "./review/list.js";
export { type Period, type ReviewReport, reviewReport } from "./review/report.js";
export { type Review, review } from "./review/review.js";
export * from "./run/exports.js";
export type { Embedder, EmbedderLike } from "./search/embedder.js";
export { solve, stream, type TypedOptions } from "./solve.js";
export type { LessonStatus, StoredExample, StoredLesson } from "./store/lesson-store.js";
export { openStore } from "./store/open.js";
export type {
  Forgotten,
  RunFilter,
  RunQuery,
  RunStore,
  RunSummary,
  Store,
  StoredRun,
} from "./store/store.js";
export type { Comparison } from "./tasks/options.js";
