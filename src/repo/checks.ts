import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ReflexionError } from "../core/errors.js";
import type { Context } from "../core/roles.js";
import { MAX_SCORE } from "../core/verdict.js";
import { couldNotRun } from "../critics/command.js";
import { redactor, withoutSecrets, withSecrets } from "../system/secrets.js";
import { runShell } from "../system/shell.js";
import { printable } from "../system/terminal.js";
import { isStaticCheck, withScripts, wordsIn } from "./command-words.js";
import type { Place } from "./environment.js";
import { earlyStop, goingOn } from "./runners/early-stop.js";
import { readLog } from "./runners/formats.js";
import { type Lines, linesNotRun, watchingLines } from "./runners/lines-run.js";
import {
  loadedPythonModule,
  reportedResults,
  resultsInFiles,
  withReporters,
} from "./runners/reporters.js";
import {
  countOtherErrors,
  countTests,
  excerpt,
  faultLines,
  type TestCounts,
} from "./runners/test-log.js";
import { groupByStatus, type TestNames, withoutRetries } from "./runners/test-names.js";

const DEFAULT_TIMEOUT_SECONDS = 600;
/** Enough of each end of a log for a failure in the middle of a long one to be found. */
const KEPT_CHARS = 8_000_000;
const MAX_LISTED_FAILURES = 50;

/** One run of one check: the evidence that a report cites. */
export interface CheckRun {
  command: string;
  /** Null if it was stopped. */
  exitCode: number | null;
  passed: boolean;
  tests?: TestCounts;
  /** What the verdict on it rests on: tests by name, the runner's totals, or only the exit status. */
  evidence?: "names" | "counts" | "exit-status";
  /** The first 50 tests that failed, if the runner names them. */
  failedTests?: string[];
  /** Of a failure: the part that matters. */
  log: string;
}

/** A run with all that a comparison needs, which is too much for a report. */
export interface CheckResult extends CheckRun {
  /** Set if every test that ran is named. */
  names?: TestNames;
  /** Of a failure with no failed test by name: the lines that report faults. */
  faults?: string[];
  /** Of a failure: those of its errors that are not a test's own. A subtest's is its name, and any other is empty. */
  errors?: string[];
  /** Of a failure: why it may have left tests out. */
  earlyStop?: string;
  /** Those of the watched lines that it did not run, for the files of which that is known. */
  notRun?: Lines;
  seconds?: number;
  /** It ran Python in a way that kept out our module, so its imports may not be from this tree. */
  mayMissPatch?: boolean;
  couldNotRun?: boolean;
  /** It is of a base, but was run with the packages that the patch asks for. */
  hasNewPackages?: boolean;
  /** It comes from an earlier run. */
  isRemembered?: boolean;
  /** Its failures were seen again, so it need not be run once more to show that they are not flaky. */
  isConfirmed?: boolean;
}

export type CheckContext = Pick<Context, "signal" | "timeoutSeconds" | "notice">;

export function toCheckRun(result: CheckResult): CheckRun {
  const { command, exitCode, passed, tests, evidence, failedTests, log } = result;
  return { command, exitCode, passed, tests, evidence, failedTests, log };
}

interface RunSettings {
  /** A folder for the runners' reports. */
  temporary: string;
  /** Runners may not answer out of their caches. */
  isRerun?: boolean;
  watched?: Lines;
}

function packageScripts(folder: string): Record<string, string> {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim()).scripts ?? {};
  } catch {
    return {};
  }
}

/** Runs in `place` as it stands. */
export async function runCheck(
  place: Place,
  command: string,
  { signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: CheckContext,
  { temporary, isRerun = false, watched = {} }: RunSettings,
): Promise<CheckResult> {
  const { root, cwd } = place;
  const folder = mkdtempSync(join(temporary, "results-"));
  // By the clock of the file system, which lags behind the system's.
  const started = statSync(folder).mtimeMs;
  const linesFolder = join(folder, "lines");
  const env = watchingLines(withReporters(place.env, folder, isRerun), linesFolder, root, watched);
  const options = { cwd, env, signal, timeoutSeconds, keptChars: KEPT_CHARS };
  const { exitCode, timedOut, output } = await runShell(
    goingOn(place.adapt(withSecrets(command))),
    options,
  );
  const seconds = (Date.now() - started) / 1000;
  const hide = redactor();
  const cleaned = (text: string): string =>
    hide(printable(text)).replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");
  const log = cleaned(output).replace(/^(JSON report|Test results) written to.*\n/gm, "");

  const isMissing = /^npm (error|ERR!) Missing script/m.test(log);
  const problem = couldNotRun(command, isMissing ? 127 : exitCode, excerpt(log.slice(-1500)));
  const results = [...reportedResults(folder), ...readLog(log)];
  const isWorthSearching = results.length === 0 && !isStaticCheck(command);
  const words = wordsIn(place.adapt(command).replaceAll("=", " "));
  const all = isWorthSearching ? resultsInFiles(cwd, words, started) : results;
  const passed = exitCode === 0 && !timedOut;
  // In a red run, a failure and a pass of one name are two tests if nothing else explains the exit.
  const settled = withoutRetries(all);
  const isExplained = isWorthSearching && settled.some(([status]) => status === "failed");
  const found = passed || isExplained ? settled : all;
  const ranPython =
    /\b(python|pytest|tox|nox)/.test(command) || /^(rootdir: |Ran \d+ test)/m.test(log);
  const mayMissPatch = ranPython && !loadedPythonModule(folder);
  const notRun = linesNotRun(linesFolder, root, watched);
  rmSync(folder, { recursive: true, force: true });

  const names = groupByStatus(found.map(([status, name]) => [status, cleaned(name)]));
  const failed = [...names.failed, ...names.unloaded];
  const counted = countTests(log);
  // Where a command runs several runners, only some of them may have given names.
  const areAllNamed =
    found.length > 0 && (!counted?.isSummary || names.passed.length >= counted.passed);
  const timeout = `timed out after ${timeoutSeconds} s`;
  const ending = timedOut ? `\nIt ${timeout}.` : "";
  const failure = (): Partial<CheckResult> => {
    const uncovered = counted?.isSummary ? Math.max(0, counted.failed - failed.length) : 0;
    const parts = found.flatMap(([status, name]) => (status === "part" ? cleaned(name) : []));
    const isNamed = areAllNamed && failed.length > 0;
    const wasKilled = exitCode === null || exitCode > 128;
    return {
      earlyStop: timedOut
        ? `it ${timeout}`
        : wasKilled && failed.length < 128
          ? "it was killed"
          : earlyStop(log, withScripts(command, packageScripts(cwd)), isNamed),
      ...(isNamed
        ? { errors: [...parts, ...Array(uncovered + countOtherErrors(log)).fill("")] }
        : { faults: faultLines(log) }),
    };
  };
  const byName = { passed: names.passed.length, failed: failed.length, isSummary: false };
  return {
    command: withoutSecrets(command),
    exitCode,
    passed,
    tests: counted?.isSummary || !areAllNamed ? counted : byName,
    evidence: areAllNamed ? "names" : counted?.isSummary ? "counts" : "exit-status",
    ...(failed.length > 0 && { failedTests: failed.slice(0, MAX_LISTED_FAILURES) }),
    log: problem ?? (passed && failed.length === 0 ? "" : excerpt(log) + ending),
    ...(areAllNamed && { names }),
    ...(!passed && failure()),
    notRun,
    seconds,
    ...(mayMissPatch && { mayMissPatch }),
    ...(problem && { couldNotRun: true }),
  };
}

/** Throws `unjudged` if the command could not be run at all. */
export function requireRan(result: CheckResult): CheckResult {
  if (result.couldNotRun) throw new ReflexionError("unjudged", result.log);
  return result;
}

/** The mean share of tests passed. `baseline` keeps added or vanished tests from raising it. */
export function scoreOf(runs: readonly CheckRun[], baseline: readonly CheckRun[] = runs): number {
  const shares = runs.map(({ passed, tests }, index) => {
    if (passed) return 1;
    if (!tests?.failed) return 0;
    const before = baseline[index]?.tests ?? tests;
    const total = before.passed + before.failed;
    // With no test passed, fewer failures are still progress.
    if (tests.passed + before.passed === 0) return 0.1 / (1 + tests.failed);
    const failed = tests.failed + Math.max(0, total - tests.passed - tests.failed);
    return Math.max(0, 1 - failed / Math.max(total, total > 1 ? 0 : tests.passed + tests.failed));
  });
  return (MAX_SCORE * shares.reduce((a, b) => a + b, 0)) / (shares.length || 1);
}

export function describeCheck({ command, exitCode, tests }: CheckRun): string {
  const counts = tests ? ` (${tests.passed} passed, ${tests.failed} failed)` : "";
  return `\`${command}\` ${exitCode === null ? "was stopped" : `exited ${exitCode}`}${counts}`;
}

export function describeFailures(runs: readonly CheckRun[]): string {
  return runs
    .flatMap((run) => (run.passed ? [] : `${describeCheck(run)}:\n${run.log}`.trim()))
    .join("\n\n");
}
