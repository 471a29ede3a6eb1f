// The formats in which runners name their tests.
import type { TestResult, TestStatus } from "./test-names.js";

/** node:test reports a file that it could not run as a test with that file's name. */
const failureOf = (name: string): TestStatus =>
  /^\S+\.[cm]?[jt]sx?$/.test(name) ? "unloaded" : "failed";

/** The headings that a line is under, by indentation. */
class Outline {
  private readonly open: { indent: number; title: string }[] = [];

  nameOf(indent: number, title: string): string {
    while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
    return [...this.open.map((heading) => heading.title), title].join(" > ");
  }

  enter(indent: number, title: string): void {
    this.nameOf(indent, title);
    this.open.push({ indent, title });
  }
}

export function readTap(text: string): TestResult[] {
  const results: TestResult[] = [];
  const outline = new Outline();
  // Without a plan or a version, a line that starts with "ok" is just a line.
  if (!/^(TAP version \d|1\.\.\d)/m.test(text)) return results;
  let endOfDetails: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    if (endOfDetails !== undefined) {
      if (line === endOfDetails) endOfDetails = undefined;
      continue;
    }
    if (/^ +---$/.test(line)) endOfDetails = line.replace("---", "...");
    const [, indent = "", mark, rest = ""] =
      /^( *)(# Subtest:|ok|not ok)(?: (.*))?$/.exec(line) ?? [];
    if (mark === "# Subtest:") outline.enter(indent.length, rest.replace(/\\([#\\])/g, "$1"));
    else if (mark) {
      const [described = "", directive = ""] = rest.split(/(?<!\\)#/);
      const title = described
        .replace(/^\d+(?: -)?(?: |$)/, "")
        .replace(/\\([#\\])/g, "$1")
        .trim();
      const name = outline.nameOf(indent.length, title || rest.trim());
      const isSkipped = /^\s*(skip|todo)/i.test(directive);
      results.push([isSkipped ? "skipped" : mark === "ok" ? "passed" : failureOf(name), name]);
    }
  }
  return results;
}

/** The `spec` reporter of node:test, which is its default from Node 23. */
function readNodeSpec(text: string): TestResult[] {
  const results: TestResult[] = [];
  const outline = new Outline();
  if (!/^ℹ tests \d/m.test(text)) return results;
  let isRepeat = false;
  for (const line of text.split(/\r?\n/)) {
    if (line === "✖ failing tests:") isRepeat = true;
    if (line.startsWith("> ")) isRepeat = false; // npm starts another script
    const [, indent = "", mark, rest = ""] = /^( *)([▶✔✖﹣⚠]) (.*)$/.exec(line) ?? [];
    if (!mark || isRepeat) continue;
    const [title = "", after] = rest.split(/ \([\d.]+ms\)/);
    if (mark === "▶") {
      if (after === undefined) outline.enter(indent.length, title);
      continue;
    }
    const name = outline.nameOf(indent.length, title);
    const isSkipped = mark === "﹣" || mark === "⚠" || after?.includes("#");
    results.push([isSkipped ? "skipped" : mark === "✔" ? "passed" : failureOf(name), name]);
  }
  return results;
}

const GO_STATUS: Record<string, TestStatus> = { pass: "passed", fail: "failed", skip: "skipped" };

/**
 * `go test -v`, which names a package after its tests, and `go test -json`. A test's verdict
 * follows whatever it printed, on the same line if that had no end.
 */
function readGo(text: string): TestResult[] {
  const results: TestResult[] = [];
  let named = 0;
  const lines =
    /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\r?$|^(ok {2}|FAIL)\t(\S+)|"Action":"(pass|fail|skip)","Package":"([^"]+)","Test":"(.+?)"[,}]/gm;
  for (const [, mark, test = "", end, path = "", action, from, title] of text.matchAll(lines)) {
    if (action) results.push([GO_STATUS[action] as TestStatus, `${from} > ${title}`]);
    else if (mark) results.push([GO_STATUS[mark.toLowerCase()] as TestStatus, test]);
    else {
      const own = results.slice(named);
      for (const result of own) result[1] = `${path} > ${result[1]}`;
      if (end === "FAIL" && !own.some(([status]) => status === "failed"))
        results.push(["unloaded", path]);
    }
    if (!mark) named = results.length;
  }
  return results;
}

/** A doctest's name holds its line, which any edit above it moves. */
function readCargo(text: string): TestResult[] {
  return Array.from(
    text.matchAll(/^test (.+) \.\.\. (ok|FAILED|ignored)\b/gm),
    ([, name = "", word]) => [
      word === "ok" ? "passed" : word === "FAILED" ? "failed" : "skipped",
      name.replace(/ \(line \d+\)/, ""),
    ],
  );
}

/** cargo-nextest, which lists the failures again after its summary. */
function readNextest(text: string): TestResult[] {
  const [run = "", summary] = text.split(/^ +Summary \[/m);
  const lines =
    /^ +(?:TRY \d+ )?(PASS|LEAK|FAIL|TIMEOUT|SIG[A-Z]+) \[ *[\d.]+s\](?: \([^)]*\))? +(.+)$/gm;
  const last = new Map(
    Array.from(summary ? run.matchAll(lines) : [], ([, word, name = ""]) => [name, word]),
  );
  return [...last].map(([name, word]) => [
    word === "PASS" || word === "LEAK" ? "passed" : "failed",
    name.trim().replace(" ", " > "),
  ]);
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

export function readJunit(text: string): TestResult[] {
  const cases = text
    .replace(/<!\[CDATA\[[\s\S]*?(\]\]>|$)/g, "")
    .split(/<testcase(?=\s)/)
    .slice(1);
  return cases.map((rest) => {
    const [tag = ""] = /^(?:[^>"']|"[^"]*"|'[^']*')*/.exec(rest) ?? [];
    const body = tag.endsWith("/") ? "" : (rest.split("</testcase>")[0] ?? "");
    const [suite, title] = ["classname", "name"].map((key) =>
      new RegExp(`\\s${key}=(["'])(.*?)\\1`, "s")
        .exec(tag)?.[2]
        ?.replace(/&(\w+);/g, (all, entity: string) => ENTITIES[entity] ?? all),
    );
    // Surefire reports a class that could not be set up as a case with no name.
    const failure = title ? "failed" : "unloaded";
    // CTest and GoogleTest say so in an attribute.
    const isLeftOut = /<skipped\b/.test(body) || /\sstatus=["'](disabled|notrun)/.test(tag);
    const other = isLeftOut ? "skipped" : "passed";
    return [
      /<(failure|error)\b/.test(body) ? failure : other,
      [suite, title].filter(Boolean).join("."),
    ];
  });
}

interface JestReport {
  testResults: {
    name: string;
    status: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
  }[];
}

/** Jest's JSON, which Vitest writes too. */
export function readJestReport({ testResults }: JestReport): TestResult[] {
  return testResults.flatMap(({ name, status, assertionResults }): TestResult[] => {
    const tests = assertionResults.map(
      (test): TestResult => [
        test.status === "passed" || test.status === "failed" ? test.status : "skipped",
        [name, ...test.ancestorTitles, test.title].filter(Boolean).join(" > "),
      ],
    );
    const isUnexplained = status === "failed" && !tests.some(([each]) => each === "failed");
    return isUnexplained ? [...tests, ["unloaded", name]] : tests;
  });
}

/** The tests that a command's output names. */
export function readLog(log: string): TestResult[] {
  const nextest = readNextest(log);
  // It shows the output of a failed test, which is in cargo's form.
  const rust = nextest.length > 0 ? nextest : readCargo(log);
  return [...[readTap, readNodeSpec, readGo, readJunit].flatMap((read) => read(log)), ...rust];
}
