export type { CheckRun } from "./checks.js";
export { type FixOptions, type FixReport, type FixResult, fix, streamFix } from "./fix.js";
export type { Patch } from "./site.js";
