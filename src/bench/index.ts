export { bench } from "./bench.js";
export {
  type CodeDataset,
  type CodeFormat,
  type CodeProblem,
  readCodeDataset,
} from "./code-datasets.js";
export type { TaskRow } from "./datasets/own.js";
export { toCsv, toMarkdown } from "./formats.js";
export { type Grades, grade } from "./grade.js";
export { type AnswerScore, scoreAnswer } from "./hotpot-score.js";
export type {
  BenchOptions,
  BenchProgress,
  Contender,
  DatasetOptions,
  GradeOptions,
  QaMode,
} from "./options.js";
export type {
  BenchReport,
  CheckerReport,
  Comparison,
  CurvePoint,
  Recommendation,
  StrategyReport,
  TaskOutcome,
  TrialOutcome,
} from "./report.js";
export type { Sample } from "./samples.js";
