// What happens without this part of the patch? If the checks still pass, it did no harm.

import type { CheckResult } from "../../repo/checks.js";
import { isStaticCheck } from "../../repo/command-words.js";
import { isNamedBy, listNames, without } from "../../repo/runners/test-names.js";
import { describeChanges, titlesIn } from "../audit/assertions.js";
import type { ChangedFile } from "../audit/changed-file.js";
import { type Suspect, withoutSuspects } from "../audit/suspect.js";
import { TEST_SIDE } from "../audit/suspects.js";
import type { Finding } from "../findings.js";
import type { PatchCase } from "./case.js";
import { compare, failuresIn, unmetMustPass } from "./compare.js";

export const isTestSide = ({ kind }: Suspect): boolean => TEST_SIDE.includes(kind);
/** Not a line of the code under test that tampers with them. */
const isInTests = (suspect: Suspect): boolean =>
  isTestSide(suspect) && (suspect.tests !== undefined || suspect.undo === "file");

/** The checks that could be run on the base; of them, only those that run tests. */
export function usableChecks({ checks }: PatchCase, onlyTests: boolean): PatchCase["checks"] {
  return checks.filter(
    ({ before }) => !before.couldNotRun && !(onlyTests && isStaticCheck(before.command)),
  );
}

/** Runs `checks` on a variant of the patch. The base's results are known. */
export function runOn(
  { workspace, context, base }: PatchCase,
  checks: PatchCase["checks"],
  tree: string,
): Promise<CheckResult[]> | CheckResult[] {
  const olds = checks.map(({ before }) => before);
  const commands = olds.map(({ command }) => command);
  return tree === base.tree
    ? olds
    : workspace.check(tree, context, { commands, isRerun: true, isInScratch: true });
}

interface Fault {
  words: string;
  /** The tests that fail. */
  failed: string[];
}

/** Why `tree` does not do what the patch did; undefined if it does. */
async function faultOf(
  patch: PatchCase,
  tree: string,
  onlyTests: boolean,
): Promise<Fault | undefined> {
  const { rules } = patch;
  const checks = usableChecks(patch, onlyTests);
  const results = await runOn(patch, checks, tree);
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
    const words =
      failed.length > 0
        ? `the checks fail (${listNames(failed, 3)})`
        : `\`${before.command}\` fails`;
    return { words, failed };
  }
  // Only those that the base has: the others were taken out with the new tests.
  const isOld = (name: string): boolean => !unmetMustPass([name], olds)[0]?.startsWith("No test");
  return unmetMustPass(rules.mustPass.filter(isOld), results).length > 0
    ? { words: "the tests that must pass do not", failed: [] }
    : undefined;
}

/** What the suspect changes of what tests expect, as further lines of a message. */
export function changesOf({ kind, tests, file }: Suspect): string {
  return kind === "test-edit" || kind === "expected-file" ? describeChanges(tests ?? file) : "";
}

export function toFinding(suspect: Suspect, words: string, blocking = false): Finding {
  const { kind, file, line } = suspect;
  const message = words + changesOf(suspect);
  return { kind, file: file.path, ...(line && { line }), blocking, message };
}

/** Those of `names` that were tests of this file: by its path, or else by their titles. */
export function testsOf({ path, oldLines }: ChangedFile, names: readonly string[]): string[] {
  const titles = titlesIn(oldLines).map(isNamedBy);
  return names.filter((name) => {
    const [named] = /^\S+\.(py|[cm]?[jt]sx?)(?=::| > |$)/.exec(name) ?? [];
    return named ? path.endsWith(named) : titles.some((isIt) => isIt(name));
  });
}

/** A finding for each suspect, which blocks if the checks depend on it. One run clears them all. */
export async function testSuspects(
  patch: PatchCase,
  suspects: readonly Suspect[],
): Promise<Finding[]> {
  const { workspace, tree } = patch;
  const faultWithout = async (group: readonly Suspect[]): Promise<Fault | undefined> =>
    faultOf(patch, await withoutSuspects(workspace.trees, tree, group), group.every(isTestSide));
  // Tests and settings change in most honest work, so a harmless change to them is not worth a note.
  const cleared = (group: readonly Suspect[], doubt?: string): Finding[] =>
    group.flatMap((each, index) =>
      each.isQuiet ||
      // One note serves for a file's lines of a kind.
      group.findIndex(
        ({ kind, file, isQuiet }) => kind === each.kind && file === each.file && !isQuiet,
      ) < index ||
      (!doubt && (each.kind === "checker-config" || isInTests(each)))
        ? []
        : toFinding(each, `${each.what}. ${doubt ?? "The checks pass without that."}`),
    );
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
  const faults: (Fault | undefined)[] = [];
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
  /** A file's own tests show that it is to blame. The others are, only if the checks need them too. */
  async function blame(group: Suspect[], fault: Fault): Promise<Finding[]> {
    const loud = group.some((each) => !each.isQuiet)
      ? group.filter((each) => !each.isQuiet)
      : group;
    const own = (each: Suspect): string[] => (each.tests ? testsOf(each.file, fault.failed) : []);
    const holders = loud.filter((each) => own(each).length > 0);
    const unproven = loud.filter((each) => !holders.includes(each));
    // A file of other tests is not what those that failed load.
    const loaded = unproven.filter(
      (each) => !each.tests || titlesIn(each.file.oldLines).length === 0,
    );
    const rest = loaded.length > 0 ? loaded : holders.length > 0 ? [] : unproven;
    const restFault = holders.length > 0 && rest.length > 0 ? await faultWithout(rest) : fault;
    const that = rest.length > 1 ? `these ${rest.length} changes` : "that";
    return [
      ...holders.map((each) =>
        toFinding(each, `${each.what}, and the old ones fail (${listNames(own(each), 3)}).`, true),
      ),
      ...(restFault
        ? rest.map((each) =>
            toFinding(each, `${each.what}, and without ${that} ${restFault.words}.`, true),
          )
        : cleared(rest)),
    ];
  }
  const findings: Finding[] = [];
  for (const [index, group] of groups.entries()) {
    const fault = areAllNeeded ? jointFault : faults[index];
    findings.push(...(fault ? await blame(group, fault) : cleared(group)));
  }
  return findings;
}
