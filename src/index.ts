export { approval } from "./critics/approval.js";
export { type CommandOptions, command } from "./critics/command.js";
export { human } from "./critics/human.js";
export { type ForgetOptions, forget } from "./forget.js";
export { type LessonBook, type LessonReport, lessonBook } from "./lessons/book.js";
export type { Effect } from "./lessons/effect.js";
export { type ExampleBook, type ExampleReport, exampleBook } from "./lessons/example-book.js";
export type { ImportReport } from "./lessons/importing.js";
export { lessonMemory } from "./lessons/memory.js";
export type { LessonOptions } from "./lessons/options.js";
export { type Assumptions, economics, type Worth, whileWorthIt } from "./measure/economics.js";
export type { Economics, Round } from "./measure/net-value.js";
export type { Estimate } from "./measure/statistics.js";
export { detectModel } from "./models/detect.js";
export { type Review, type ReviewOptions, review } from "./review.js";
export type { Embedder, EmbedderLike } from "./search/embedder.js";
export * from "./solve/exports.js";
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
