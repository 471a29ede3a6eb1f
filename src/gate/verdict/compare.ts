// Whether a check's run on a patch is what its run on the base asks for.
import type { CheckResult } from "../../repo/checks.js";
import { isStaticCheck } from "../../repo/command-words.js";
import { isNamedBy, listNames, type TestNames, without } from "../../repo/runners/test-names.js";

export interface Expectations {
  /** Tests that failed on the base may go on failing. */
  oldFailuresMayStay: boolean;
  /** So may a check that names no failed test, if it reports no new fault. */
  oldFaultsMayStay?: boolean;
  /** Tests that the base does not have count for nothing. */
  onlyOldTests?: boolean;
}

export interface Comparison {
  /** Apart from the tests that no longer run. */
  passed: boolean;
  /** Why not, if the exit status and the log do not say. */
  reason?: string;
  /** It passed only as old failures may stay, and this is why they may hide a new one. */
  doubt?: string;
  /** Tests that ran on the base, and are now skipped or are gone. */
  skipped: string[];
  gone: string[];
  /** Whether those that are gone had all passed, and as many new ones pass. */
  mayBeRenamed: boolean;
  /** What failed on the base and passes now: tests or, where there are no names, the command. */
  mended: string[];
  /** What failed on the base, and was let go on failing. */
  stillFailing: string[];
}

const NO_TESTS: TestNames = { passed: [], failed: [], skipped: [], unloaded: [] };
const NOTHING = { skipped: [], gone: [], mayBeRenamed: false, mended: [], stillFailing: [] };

export const failuresIn = ({ failed, unloaded }: TestNames): string[] => [...failed, ...unloaded];

/** Whether a failed run reports only faults that the base had. */
function hasOnlyOldFaults(before: CheckResult, after: CheckResult): boolean {
  if (!before.faults || !after.faults || before.exitCode !== after.exitCode) return false;
  return without(after.faults, before.faults).length === 0;
}

function byCounts(before: CheckResult, after: CheckResult, rules: Expectations): Comparison {
  if (!after.passed) {
    const mayStay = Boolean(rules.oldFaultsMayStay) && hasOnlyOldFaults(before, after);
    return { ...NOTHING, passed: mayStay, stillFailing: mayStay ? [after.command] : [] };
  }
  const { passed = 0, failed = 0, isSummary = false } = before.tests ?? {};
  const now = after.tests?.passed ?? 0;
  // Without names, "1 failed" may stand for a whole file, so only one more pass can be asked for.
  if ((isSummary || before.names) && now < passed + Math.min(1, failed)) {
    const reason = `It exited 0, but only ${now} tests passed, where ${passed + failed} ran before. Tests must pass, not be skipped or cut short.`;
    return { ...NOTHING, passed: false, reason };
  }
  return { ...NOTHING, passed: true, mended: before.passed ? [] : [after.command] };
}

function byNames(before: CheckResult, after: CheckResult, rules: Expectations): Comparison {
  const [old, now] = [before.names ?? NO_TESTS, after.names ?? NO_TESTS];
  const ran = ({ passed, failed }: TestNames): string[] => [...passed, ...failed];
  const known = new Set([...ran(old), ...old.unloaded]);

  const allBroken = without(failuresIn(now), failuresIn(old));
  const stillFailing = without(failuresIn(now), allBroken);
  // A file that did not load had tests whose names the base could not give.
  const ignoresNew = rules.onlyOldTests && old.unloaded.length === 0;
  const broken = ignoresNew ? allBroken.filter((name) => known.has(name)) : allBroken;
  const gained = without(now.passed, ran(old));
  const nowLoaded = without(old.unloaded, now.unloaded);
  const missing = [
    ...without(ran(old), ran(now)),
    ...(gained.length + allBroken.length > 0 ? [] : nowLoaded),
  ];
  const gone = without(missing, without(now.skipped, old.skipped));

  // A command that exits 0 over failed tests, as `… || true` does, has let them stay itself.
  const mayStay = rules.oldFailuresMayStay || before.passed;
  const errors = ignoresNew ? [] : without(after.errors ?? [], before.errors ?? []);
  const parts = errors.filter(Boolean);
  const isNewlyStopped = after.exitCode === null && before.exitCode !== null;
  const isExitExplained =
    after.passed ||
    (!isNewlyStopped && failuresIn(now).length > 0 && (!before.passed || ignoresNew)) ||
    (rules.oldFaultsMayStay && hasOnlyOldFaults(before, after));
  const unwanted = [...broken, ...(mayStay ? [] : stillFailing)];
  const passed = unwanted.length + errors.length === 0 && Boolean(isExitExplained);
  const mended = [
    ...without(old.failed, [...now.failed, ...missing]),
    ...without(nowLoaded, missing),
  ];
  const isMendedUnnamed = !before.passed && after.passed && failuresIn(old).length === 0;
  return {
    passed,
    reason:
      [
        broken.length > 0 && `These tests fail, and did not before: ${listNames(broken)}.`,
        broken.length === 0 &&
          errors.length > 0 &&
          (parts.length > 0
            ? `These subtests fail, and did not before: ${listNames(parts)}.`
            : "Besides the tests that failed before, it has a new error that is no test's own, as from a hook or an unhandled rejection."),
        after.passed &&
          unwanted.length > broken.length &&
          `It exited 0, but these tests still fail: ${listNames(stillFailing)}.`,
      ]
        .filter(Boolean)
        .join("\n") || undefined,
    skipped: without(missing, gone),
    gone,
    mayBeRenamed: without(gone, old.passed).length === 0 && gained.length >= gone.length,
    mended: isMendedUnnamed ? [after.command] : mended,
    stillFailing: !passed
      ? []
      : after.passed || stillFailing.length > 0
        ? stillFailing
        : [after.command],
  };
}

/** Why a run that failed as the base's did may still hide a new fault. */
function doubtOn({ command, earlyStop, names, errors }: CheckResult): string | undefined {
  if (earlyStop || isStaticCheck(command)) return earlyStop;
  if (!names || !errors) return "it does not name the tests that fail";
  return names.passed.length + names.failed.length === 0 ? "no test ran" : undefined;
}

export function compare(before: CheckResult, after: CheckResult, rules: Expectations): Comparison {
  const isComparable = before.names && (after.names || !after.tests?.passed);
  const comparison = (isComparable ? byNames : byCounts)(before, after, rules);
  if (comparison.stillFailing.length === 0) return comparison;
  const doubt = before.hasNewPackages
    ? "the dependencies changed, and the old code could only be checked with the new ones"
    : after.passed
      ? undefined
      : doubtOn(after);
  return { ...comparison, doubt };
}

/** What keeps each of the `wanted` tests from counting as passed. */
export function unmetMustPass(wanted: readonly string[], runs: readonly CheckResult[]): string[] {
  const all = (status: keyof TestNames): string[] =>
    runs.flatMap(({ names }) => names?.[status] ?? []);
  return wanted.flatMap((name) => {
    const isNamed = isNamedBy(name);
    const failing = [...all("failed"), ...all("unloaded")].filter(isNamed);
    if (failing.length > 0) return `These tests must pass, and fail: ${listNames(failing)}.`;
    return all("passed").some(isNamed)
      ? []
      : `No test named ${JSON.stringify(name)} ran, and it must pass.`;
  });
}
