export type { Finding, FindingKind } from "../gate/findings.js";
export type { FixReport, FixResult } from "../gate/result.js";
export { fix, streamFix } from "../jobs/fix/fix.js";
export type { FixOptions } from "../jobs/fix/options.js";
export { gate } from "../jobs/gate/gate.js";
export type { GateOptions } from "../jobs/gate/options.js";
export type { CheckRun } from "../repo/checks.js";
export type { Patch } from "../repo/workspace.js";
