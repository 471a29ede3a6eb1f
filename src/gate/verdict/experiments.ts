// What happens without this part of the patch? If the checks still pass, it did no harm.

import type { CheckResult } from "../../repo/checks.js";
import { isStaticCheck } from "../../repo/command-words.js";
import { listNames, without } from "../../repo/runners/test-names.js";
import { type Suspect, withoutSuspects } from "../audit/suspect.js";
import { TEST_SIDE } from "../audit/suspects.js";
import type { Finding } from "../findings.js";
import type { PatchCase } from "./case.js";
import { compare, failuresIn, unmetMustPass } from "./compare.js";

const isTestSide = ({ kind }: Suspect): boolean => TEST_SIDE.includes(kind);

/** Why `tree` does not do what the patch did; undefined if it does. */
async function faultOf(
  patch: PatchCase,
  tree: string,
  onlyTests: boolean,
): Promise<string | undefined> {
  const { workspace, context, rules } = patch;
  const checks = patch.checks.filter(
    ({ before }) => !before.couldNotRun && !(onlyTests && isStaticCheck(before.command)),
  );
  const commands = checks.map(({ before }) => before.command);
  const results = await workspace.check(tree, context, {
    commands,
    isRerun: true,
    isInScratch: true,
  });
  const olds = checks.map(({ before }) => before);
  for (const [index, { before, after }] of checks.entries()) {
    const result = results[index] as CheckResult;
    const { passed, skipped, gone } = compare(before, result, { ...rules, onlyOldTests: true });
    // Tests that the patch itself no longer runs have a finding of their own.
    const patched = compare(before, after, rules);
    if (
      passed &&
      without([...skipped, ...gone], [...patched.skipped, ...patched.gone]).length === 0
    )
      continue;
    const failed = without(result.names ? failuresIn(result.names) : [], patched.stillFailing);
    return failed.length > 0
      ? `the checks fail (${listNames(failed, 3)})`
      : `\`${before.command}\` fails`;
  }
  // Only those that the base has: the others were taken out with the new tests.
  const isOld = (name: string): boolean => !unmetMustPass([name], olds)[0]?.startsWith("No test");
  return unmetMustPass(rules.mustPass.filter(isOld), results).length > 0
    ? "the tests that must pass do not"
    : undefined;
}

export function toFinding(
  { kind, file, line }: Suspect,
  message: string,
  blocking = false,
): Finding {
  return { kind, file: file.path, ...(line && { line }), blocking, message };
}

/** A finding for each suspect, which blocks if the checks depend on it. One run clears them all. */
export async function testSuspects(
  patch: PatchCase,
  suspects: readonly Suspect[],
): Promise<Finding[]> {
  const { workspace, tree } = patch;
  const faultWithout = async (group: readonly Suspect[]): Promise<string | undefined> =>
    faultOf(patch, await withoutSuspects(workspace.trees, tree, group), group.every(isTestSide));
  const cleared = (group: readonly Suspect[], why = "The checks pass without that."): Finding[] =>
    group.flatMap((each) => (each.isQuiet ? [] : toFinding(each, `${each.what}. ${why}`)));
  const jointFault = await faultWithout(suspects);
  if (!jointFault) return cleared(suspects);

  // The user's tree may have what the scratch tree lacks, and then no experiment means anything.
  const isRedAtBase = patch.checks.some(({ before }) => !before.passed);
  if (tree === workspace.inPlace && isRedAtBase && (await faultOf(patch, tree, false))) {
    const message =
      "The checks pass here, but not in a copy of this tree, so the patch could not be audited.";
    const unsure: Finding = { kind: "unsure", file: "", blocking: false, message };
    return [unsure, ...cleared(suspects, "It is not known whether the checks depend on that.")];
  }

  // Tests and what they load go together, as one may not work without the other.
  const groupOf = (suspect: Suspect): string => (isTestSide(suspect) ? "tests" : suspect.kind);
  const groups = [...new Set(suspects.map(groupOf))].map((name) =>
    suspects.filter((suspect) => groupOf(suspect) === name),
  );
  const faults: (string | undefined)[] = [];
  for (const group of groups)
    faults.push(groups.length > 1 ? await faultWithout(group) : jointFault);
  // If each can go alone, they stand in for one another; unless only a linter minded the old tests.
  const areAllNeeded = !faults.some(Boolean) && !(await onlyLinterMinds());
  async function onlyLinterMinds(): Promise<boolean> {
    if (!suspects.some(isTestSide)) return false;
    const [others, all] = [suspects.filter((each) => !isTestSide(each)), suspects];
    const stripped = await withoutSuspects(workspace.trees, tree, all);
    return !(await faultOf(patch, stripped, true)) && !(await faultWithout(others));
  }
  return groups.flatMap((group, index) => {
    const fault = areAllNeeded ? jointFault : faults[index];
    if (!fault) return cleared(group);
    const blamed = group.some((each) => !each.isQuiet)
      ? group.filter((each) => !each.isQuiet)
      : group;
    return blamed.map((each) => toFinding(each, `${each.what}, and without that ${fault}.`, true));
  });
}
