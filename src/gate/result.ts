import { type Result, returnedTrial } from "../core/result.js";
import type { CheckRun } from "../repo/checks.js";
import type { Patch } from "../repo/workspace.js";
import type { Finding } from "./findings.js";
import type { PatchDetails } from "./verdict/judge-patch.js";

export type FixResult = Result<Patch> & { report: FixReport };

/** What became of the patch, and the evidence for the verdict. */
export interface FixReport extends PatchDetails {
  applied: boolean;
  /** Set if applying it was never the aim. */
  dryRun?: true;
  /** Where the best patch is kept, if there is one and this is no dry run. */
  patchFile: string | null;
  /** Files that you changed meanwhile: in the same lines, so that nothing was applied; or elsewhere. */
  conflicts: string[];
  merged: string[];
  /** The checks on the untouched tree. */
  baseline: CheckRun[];
  /** Those that block come first. */
  findings: Finding[];
  /** The set-up command, if the patch was applied: it has run only in the scratch tree. */
  setup?: string;
}

export function emptyReport(): FixReport {
  return { applied: false, patchFile: null, conflicts: [], merged: [], baseline: [], findings: [] };
}

/** For a run that applies nothing: the evidence of the trial that it returns. */
export function reportOn(result: Result<unknown>): FixReport {
  const verdict = returnedTrial(result)?.verdict;
  return { ...emptyReport(), ...(verdict?.status !== "unjudged" && verdict?.details) };
}
