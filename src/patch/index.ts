export type { CheckRun } from "./checks.js";
export type { Finding, FindingKind } from "./findings.js";
export { fix, gate, streamFix } from "./fix.js";
export type { GateOptions } from "./gate-job.js";
export type { FixReport } from "./hooks.js";
export type { FixOptions, FixResult } from "./job.js";
export type { Patch } from "./workspace.js";
