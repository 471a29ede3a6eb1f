import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, usageError } from "../../core/errors.js";
import { returnedTrial } from "../../core/result.js";
import type { Context } from "../../core/roles.js";
import type { Hooks } from "../../core/run-to-end.js";
import { toVerdict } from "../../core/verdict.js";
import { emptyReport, type FixReport } from "../../gate/result.js";
import type { PatchRules } from "../../gate/verdict/case.js";
import { unmetMustPass } from "../../gate/verdict/compare.js";
import { applyChanges } from "../../repo/apply.js";
import { type CheckResult, toCheckRun } from "../../repo/checks.js";
import { isNamedBy, listNames } from "../../repo/runners/test-names.js";
import type { PatchState, Workspace } from "../../repo/workspace.js";
import { baselineOf } from "./baseline.js";
import { holdOut } from "./critics.js";

/** A misspelt name would cost every trial. It may be of a test that is yet to be written, or to load. */
function requireKnownTests(
  { mustPass, newTests }: PatchRules,
  checks: readonly CheckResult[],
): void {
  const all = checks.flatMap(({ names }) => (names ? Object.values(names).flat() : []));
  const unknown = mustPass.find((wanted) => !all.some(isNamedBy(wanted)));
  const mayAppear = checks.some(({ passed, names }) =>
    names ? names.unloaded.length > 0 : !passed,
  );
  if (unknown === undefined || newTests || mayAppear) return;
  const failing = checks.flatMap(({ failedTests = [] }) => failedTests);
  const hint = failing.length > 0 ? `These fail: ${listNames(failing)}.` : "None of them fails.";
  throw usageError(
    `No test of the checks is named ${JSON.stringify(unknown)}. ${all.length > 0 ? hint : "They name no tests."} For a test that is yet to be written, add --new-tests.`,
  );
}

/** Before the loop, the checks on the untouched tree; after it, the patch into the user's files. */
export function beforeAndAfter(
  workspace: Workspace,
  rules: PatchRules,
  isReviewed: boolean,
  dryRun: boolean,
): Hooks<unknown> {
  const report: FixReport = { ...emptyReport(), ...(dryRun && { dryRun }) };
  let base = "";
  return {
    async before(context: Context) {
      const { tree, checks } = await baselineOf(workspace, context);
      [base, report.baseline] = [tree, checks.map(toCheckRun)];
      requireKnownTests(rules, checks);
      const isMet =
        unmetMustPass(rules.mustPass, checks).length === 0 &&
        checks.every(
          ({ passed, failedTests }) => passed || (rules.oldFailuresMayStay && failedTests),
        );
      if (isReviewed || rules.newTests || !isMet) return undefined;
      const { holdout } = workspace.commands;
      const judgement = holdout
        ? await context.effect("holdout", holdout, (inner) =>
            holdOut(workspace, holdout, tree, inner),
          )
        : { passed: true };
      Object.assign(report, "details" in judgement && judgement.details);
      return {
        output: { diff: "", files: [] },
        verdict: toVerdict(judgement, context.threshold, "check"),
        stopReason: judgement.passed ? "passed" : "gave-up",
        message: `The ${rules.mustPass.length > 0 ? "named tests" : "checks"} already pass, ${judgement.passed ? "so nothing was changed" : "but the holdout does not"}. For a feature, add --new-tests; or add a check that fails until the goal is met.`,
      };
    },

    async after(result) {
      const { runId, status } = result;
      const best = returnedTrial(result);
      const tree = (best?.state as PatchState | undefined)?.tree ?? base;
      Object.assign(report, best?.verdict.status !== "unjudged" && best?.verdict.details);
      if (tree === base || dryRun) return { report };
      try {
        const { trees, repository, commands } = workspace;
        // First, so that the patch is safe whatever happens while it is applied.
        const patchFile = join(repository.dataFolder, `${encodeURIComponent(runId)}.patch`);
        writeFileSync(patchFile, await trees.diff(base, tree));
        report.patchFile = patchFile;
        if (status !== "passed") return { report };
        const { conflicts, merged } = await applyChanges(trees, await trees.changes(base, tree));
        if (conflicts.length === 0)
          return {
            report: {
              ...report,
              merged,
              applied: true,
              ...(commands.setup && { setup: commands.setup }),
            },
          };
        const error = `The patch was not applied, as you changed the same lines of ${conflicts.join(", ")} meanwhile.`;
        return { report: { ...report, conflicts }, error };
      } catch (error) {
        // An error leaves the run resumable, and applying again is safe.
        const message = `The patch was not applied: ${messageOf(error)}`;
        return { report, error: message };
      }
    },
  };
}
