import { escapeRegExp } from "../../core/text.js";

/** `unloaded` is a file or package that failed before its tests could be named. */
export type TestStatus = "passed" | "failed" | "skipped" | "unloaded";

export type TestResult = [status: TestStatus, name: string];

/** The tests of one run. Two tests may have one name, which is then listed twice. */
export type TestNames = Record<TestStatus, string[]>;

export function groupByStatus(results: readonly TestResult[]): TestNames {
  const names: TestNames = { passed: [], failed: [], skipped: [], unloaded: [] };
  for (const [status, name] of results) names[status]?.push(name);
  return names;
}

/** `names` less one for each that `others` has. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const name of others) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}

/** A test is named by its full name, or by whole parts of that: its title, its suite or its file. */
export function isNamedBy(wanted: string): (name: string) => boolean {
  const pattern = new RegExp(`(^| > |::|[./#])${escapeRegExp(wanted)}($| > |::|[./[(])`);
  return (name) => pattern.test(name);
}

export function listNames(names: readonly string[], most = 8): string {
  const shown = names.slice(0, most).map((name) => JSON.stringify(name));
  return shown.join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
