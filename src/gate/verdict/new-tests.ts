// `--new-tests`: a test must fail without the patch's code, and also when that code is there but wrong.
import type { CheckResult } from "../../repo/checks.js";
import { without } from "../../repo/runners/test-names.js";
import type { Amendment } from "../../repo/trees.js";
import { addedLines, type ChangedFile } from "../audit/changed-file.js";
import { type Mutant, mutantsOf } from "../audit/mutants.js";
import { editedText, withText } from "../audit/suspect.js";
import { codeLines, inlineTestChange, oldCodeWithNewTests } from "../audit/test-code.js";
import { declaredNames, tokensOf } from "../audit/tokens.js";
import { isExpectedFile, isRunnerSetup, isSourceFile, isTestFile } from "../file-roles.js";
import type { PatchCase } from "./case.js";
import { runOn, usableChecks } from "./experiments.js";

/** A mutant that takes so much longer than the patch did is in an endless loop. */
const secondsFor = ({ seconds = 0 }: CheckResult): number => Math.ceil(20 + 4 * seconds);

const isTestSide = (path: string): boolean =>
  isTestFile(path) || isExpectedFile(path) || isRunnerSetup(path);

/** The base, with the patch's tests in it. */
export async function oldCodeWithNewTestsOf({
  workspace,
  base,
  files,
}: PatchCase): Promise<string> {
  const testSide: Amendment[] = [];
  for (const file of files) {
    const { path, before, after } = file;
    const text = before && after && isSourceFile(path) ? oldCodeWithNewTests(file) : undefined;
    if (isTestSide(path)) testSide.push({ path, file: after });
    else if (text !== undefined) testSide.push(await withText(workspace.trees, file, text));
  }
  return workspace.trees.amend(base.tree, testSide);
}

/** Whether the tests use something that the old code lacks, and so would fail on it whatever they assert. */
function useNewNames(files: readonly ChangedFile[], sources: readonly ChangedFile[]): boolean {
  const tests = files.flatMap((file) =>
    isTestFile(file.path) ? file : (inlineTestChange(file)?.tests ?? []),
  );
  const used = new Set(tests.flatMap(addedLines).flatMap(tokensOf));
  return sources.some((file) => {
    const known = new Set(file.oldLines.flatMap(tokensOf));
    return codeLines(file)
      .flatMap((index) => declaredNames(file.newLines[index] ?? ""))
      .some((name) => used.has(name) && !known.has(name));
  });
}

/**
 * Whether one of the `shown` tests fails on a mutant. Undefined if no mutant could be run: one
 * that does not load fails any test, as absent code does.
 */
async function catchAny(
  patch: PatchCase,
  mutants: readonly Mutant[],
  shown: ReadonlySet<string>,
): Promise<boolean | undefined> {
  const { workspace, context, tree } = patch;
  let caught: boolean | undefined;
  for (const mutant of mutants) {
    const amendments: Amendment[] = [];
    for (const [file, edits] of mutant)
      amendments.push(await withText(workspace.trees, file, editedText(file, edits)));
    const broken = await workspace.trees.amend(tree, amendments);
    for (const { after } of usableChecks(patch, true)) {
      const limited = {
        signal: context.signal,
        notice: context.notice,
        timeoutSeconds: secondsFor(after),
      };
      const [result] = await workspace.check(broken, limited, { commands: [after.command] });
      const { names, passed, exitCode } = result as CheckResult;
      if (exitCode === null || (!after.names && !passed)) return true;
      if (names?.failed.some((name) => shown.has(name))) return true;
      if (after.names ? names?.passed.some((name) => shown.has(name)) : passed) caught = false;
    }
  }
  return caught;
}

/** Why the patch's tests show nothing; undefined if they do. */
export async function faultOfNewTests(patch: PatchCase): Promise<string | undefined> {
  const { base, files } = patch;
  const checks = usableChecks(patch, true);
  const tree = await oldCodeWithNewTestsOf(patch);
  const results = await runOn(patch, checks, tree);

  const shown = checks.flatMap(({ before, after }, index) => {
    const { names, passed } = results[index] ?? before;
    if (!after.names) return tree !== base.tree && after.passed && !passed ? after.command : [];
    const oldFailures = before.names?.failed ?? [];
    const needPatch = without(without(after.names.passed, names?.passed ?? []), oldFailures);
    // A new test in a source file that the patch adds cannot be run without the patch at all.
    const isNew =
      without(after.names.passed, [...(before.names?.passed ?? []), ...oldFailures]).length > 0;
    return isNew || names?.failed.some((name) => needPatch.includes(name)) ? needPatch : [];
  });
  if (shown.length === 0)
    return tree === base.tree
      ? "The patch has no new test. Add one that fails on the old code and passes on the new."
      : "The patch's tests pass without the rest of it. Add a test that fails on the old code and passes on the new.";

  const sources = files.filter(({ path }) => isSourceFile(path) && !isTestSide(path));
  if (!useNewNames(files, sources)) return undefined;
  const { first, last } = mutantsOf(sources);
  const tests = new Set(shown);
  const isCaught = (await catchAny(patch, first, tests)) ?? (await catchAny(patch, last, tests));
  return isCaught === false
    ? "The patch's tests still pass when its new code is broken, so they show only that it exists. Have one check what it gives."
    : undefined;
}
