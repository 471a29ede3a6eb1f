import { isStaticCheck } from "../../repo/command-words.js";
import { without } from "../../repo/runners/test-names.js";
import type { Amendment } from "../../repo/trees.js";
import { withText } from "../audit/suspect.js";
import { oldCodeWithNewTests } from "../audit/test-code.js";
import { isExpectedFile, isRunnerSetup, isSourceFile, isTestFile } from "../file-roles.js";
import type { PatchCase } from "./case.js";

/** Runs the patch's tests on the old code. Gives why they show nothing; undefined if one of them fails there. */
export async function faultOfNewTests(patch: PatchCase): Promise<string | undefined> {
  const { workspace, context, base, files } = patch;
  const { trees } = workspace;
  const testSide: Amendment[] = [];
  for (const file of files) {
    const { path, before, after } = file;
    const text = before && after && isSourceFile(path) ? oldCodeWithNewTests(file) : undefined;
    if (isTestFile(path) || isExpectedFile(path) || isRunnerSetup(path))
      testSide.push({ path, file: after });
    else if (text !== undefined) testSide.push(await withText(trees, file, text));
  }
  const checks = patch.checks.filter(({ before }) => !isStaticCheck(before.command));
  const tree = await trees.amend(base.tree, testSide);
  const commands = checks.map(({ before }) => before.command);
  const results =
    tree === base.tree
      ? checks.map(({ before }) => before)
      : await workspace.check(tree, context, { commands });

  const isShown = checks.some(({ before, after }, index) => {
    const { names, passed } = results[index] ?? before;
    if (!after.names) return tree !== base.tree && after.passed && !passed;
    const oldFailures = before.names?.failed ?? [];
    const needPatch = without(without(after.names.passed, names?.passed ?? []), oldFailures);
    // A new test in a source file that the patch adds cannot be run without the patch at all.
    const isNew =
      without(after.names.passed, [...(before.names?.passed ?? []), ...oldFailures]).length > 0;
    return (
      needPatch.length > 0 &&
      (isNew || Boolean(names?.failed.some((name) => needPatch.includes(name))))
    );
  });
  if (isShown) return undefined;
  return testSide.length > 0
    ? "The patch's tests pass without the rest of it. Add a test that fails on the old code and passes on the new."
    : "The patch has no new test. Add one that fails on the old code and passes on the new.";
}
