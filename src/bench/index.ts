export {
  type CodeDataset,
  type CodeFormat,
  type CodeProblem,
  readCodeDataset,
} from "./code-datasets.js";
export { type GradeOptions, type Grades, grade } from "./grade.js";
export type { Sample } from "./samples.js";
