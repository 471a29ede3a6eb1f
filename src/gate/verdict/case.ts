import type { CheckContext, CheckResult } from "../../repo/checks.js";
import type { Baseline, Workspace } from "../../repo/workspace.js";
import type { ChangedFile } from "../audit/changed-file.js";
import type { Comparison, Expectations } from "./compare.js";

/** What the user asks of a patch. */
export interface PatchRules extends Expectations {
  mustPass: readonly string[];
  newTests: boolean;
  preserveApi: boolean;
  /** The kinds of finding that do not fail it. */
  allowed: readonly string[];
}

/** A patch that is being judged, after the checks' first run on it. */
export interface PatchCase {
  workspace: Workspace;
  context: CheckContext;
  rules: PatchRules;
  base: Baseline;
  tree: string;
  files: ChangedFile[];
  /** One for each check. */
  checks: { before: CheckResult; after: CheckResult; comparison: Comparison }[];
}
