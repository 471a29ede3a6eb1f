import { escapeRegExp } from "../../core/text.js";

/** `unloaded` is a file or package that failed before its tests could be named. */
export type TestStatus = "passed" | "failed" | "skipped" | "unloaded";

/** A `part` is a subtest that failed, of a test that is listed too. */
export type TestResult = [status: TestStatus | "part", name: string];

/** The tests of one run. Two tests may have one name, which is then listed twice. */
export type TestNames = Record<TestStatus, string[]>;

export function groupByStatus(results: readonly TestResult[]): TestNames {
  const names: TestNames = { passed: [], failed: [], skipped: [], unloaded: [] };
  for (const [status, name] of results) if (status !== "part") names[status]?.push(name);
  return names;
}

/** Without the failures of tests that the runner tried again, and that then passed. */
export function withoutRetries(results: readonly TestResult[]): TestResult[] {
  const lastPass = new Map(
    results.flatMap(([status, name], index) => (status === "passed" ? [[name, index]] : [])),
  );
  return results.filter(
    ([status, name], index) => status !== "failed" || index > (lastPass.get(name) ?? -1),
  );
}

/** `items` less one for each that `others` has. */
export function without<T>(
  items: readonly T[],
  others: readonly T[],
  keyOf: (item: T) => unknown = (item) => item,
): T[] {
  const left = new Map<unknown, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(keyOf(item)) ?? 0;
    left.set(keyOf(item), count - 1);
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
