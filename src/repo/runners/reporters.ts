// Has runners report their tests by name, without a change to the user's command or files.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { statsOf } from "../paths.js";
import { readJestReport, readJunit, readTap } from "./formats.js";
import type { TestResult } from "./test-names.js";

const PRELOAD = fileURLToPath(new URL("injected/preload.cjs", import.meta.url));
const MAX_REPORT_BYTES = 100_000_000;
/** How many folders are searched for report files, nearest first. */
const MAX_FOLDERS = 5000;
const NO_REPORTS = /^(node_modules|\.git|\.?venv|vendor|site-packages|(test-)?classes|debug)$/;

/** `env`, with what makes runners write their results to `folder`. */
export function withReporters(
  env: NodeJS.ProcessEnv,
  folder: string,
  isRerun: boolean,
): NodeJS.ProcessEnv {
  return {
    ...env,
    REFLEXION_TEST_RESULTS: folder,
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(PRELOAD)}`,
    // `-count=1` keeps go from answering out of its cache.
    GOFLAGS: `${env.GOFLAGS ?? ""} -test.v=true${isRerun ? " -count=1" : ""}`.trim(),
    // With these, which a test that runs us would pass on, a runner takes itself for a nested one.
    NODE_TEST_CONTEXT: undefined,
    PYTEST_CURRENT_TEST: undefined,
  };
}

/** What the injected reporters wrote. A runner that was stopped may have left half a file. */
export function reportedResults(folder: string): TestResult[] {
  const parsed = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const reports = readdirSync(folder).filter((name) => /\.jsonl?$/.test(name));
  return reports.flatMap((name) => {
    const text = readFileSync(join(folder, name), "utf8");
    if (name.endsWith(".json")) return parsed(() => readJestReport(JSON.parse(text)));
    return text.split("\n").flatMap((line) => parsed<TestResult>(() => [JSON.parse(line)]));
  });
}

/** Whether a Python of this run loaded our module, which points its imports at the scratch tree. */
export function loadedPythonModule(folder: string): boolean {
  return existsSync(join(folder, "python"));
}

/** The JUnit and TAP files that were written since `since`: those under `cwd`, and those `named`. */
export function resultsInFiles(cwd: string, named: readonly string[], since: number): TestResult[] {
  const isReport = (name: string): boolean => /\.(xml|tap)$/.test(name);
  const paths = new Set(named.filter(isReport).map((name) => resolve(cwd, name)));
  const folders = [cwd];
  for (const folder of folders) {
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.isFile() && isReport(entry.name)) paths.add(join(folder, entry.name));
        if (entry.isDirectory() && !NO_REPORTS.test(entry.name) && folders.length < MAX_FOLDERS)
          folders.push(join(folder, entry.name));
      }
    } catch {
      // It cannot be read, so the check wrote nothing to it.
    }
  }
  return [...paths].flatMap((path) => {
    const stats = statsOf(path);
    if (!stats?.isFile() || stats.mtimeMs < since || stats.size > MAX_REPORT_BYTES) return [];
    return (path.endsWith(".xml") ? readJunit : readTap)(readFileSync(path, "utf8"));
  });
}
