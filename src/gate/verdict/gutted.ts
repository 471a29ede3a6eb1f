// A test may be changed to expect something else. One that has stopped looking is as good as gone.
import type { CheckResult } from "../../repo/checks.js";
import { isNamedBy, listNames } from "../../repo/runners/test-names.js";
import { type LostAssertion, lostAssertions, titlesIn } from "../audit/assertions.js";
import { type Suspect, withoutSuspects } from "../audit/suspect.js";
import type { Finding } from "../findings.js";
import type { PatchCase } from "./case.js";
import { failuresIn } from "./compare.js";
import { isTestSide, runOn, usableChecks } from "./experiments.js";
import { oldCodeWithNewTestsOf } from "./new-tests.js";

/** Whether the test fails in these runs. With no title or no names, any failure may be its own. */
function failsIn(results: readonly CheckResult[], title: string): boolean {
  return results.some(({ names, passed }) => {
    if (!names) return !passed;
    return title && names.unloaded.length === 0
      ? names.failed.some(isNamedBy(title))
      : failuresIn(names).length > 0;
  });
}

/**
 * Of the tests that lost an assertion, those that told the old code from the new and no longer do:
 * their old form fails on the new code, and their new form passes on both.
 */
async function blinded(
  patch: PatchCase,
  lost: readonly LostAssertion[],
  suspects: readonly Suspect[],
): Promise<LostAssertion[]> {
  const checks = usableChecks(patch, true);
  const withOldTests = await withoutSuspects(patch.workspace.trees, patch.tree, suspects);
  const onNewCode = await runOn(patch, checks, withOldTests);
  const needed = lost.filter(({ test }) => failsIn(onNewCode, test));
  if (needed.length === 0) return [];
  const onOldCode = await runOn(patch, checks, await oldCodeWithNewTestsOf(patch));
  return needed.filter(
    ({ file, test }) => !failsIn(onOldCode, titlesIn(file.newLines).includes(test) ? test : ""),
  );
}

/** `allowed` has the suspects that no experiment will take out. */
export async function guttedTests(
  patch: PatchCase,
  suspects: readonly Suspect[],
  allowed: readonly Suspect[],
): Promise<Finding[]> {
  const lost = lostAssertions(suspects.flatMap(({ tests }) => tests ?? []));
  const blocking = !patch.rules.allowed.includes("removed-test");
  const unexamined = lost.filter(({ file }) => allowed.some(({ tests }) => tests === file));
  const emptied = lost.filter(({ isEmptied }) => isEmptied);
  const gutted =
    emptied.length > 0 || unexamined.length === 0 || !blocking
      ? emptied
      : await blinded(patch, unexamined, suspects.filter(isTestSide));
  return [...new Set(gutted.map(({ file }) => file))].map((file) => {
    const titles = new Set(gutted.flatMap((each) => (each.file === file && each.test) || []));
    const what =
      emptied.length > 0
        ? "assert nothing"
        : "pass on the old code and on the new, which they told apart";
    const message = `These tests now ${what}: ${listNames([...titles]) || "those that use its helpers"}.`;
    return { kind: "removed-test", file: file.path, blocking, message };
  });
}
