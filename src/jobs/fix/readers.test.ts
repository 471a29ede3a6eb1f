import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/cli.js";
import { apiBreaks } from "../../gate/public-api.js";
import { readJunit, readLog } from "../../repo/runners/formats.js";
import { countTests, excerpt } from "../../repo/runners/test-log.js";
import { applyEdits } from "./edits.js";
import { readEdits } from "./read-edits.js";

test.each([
  ["TAP", "1..4\nok 1 a\nok 2 b\nnot ok 3 c\nok 4 d # SKIP"],
  ["node:test", "ℹ tests 3\nℹ pass 2\nℹ fail 1"],
  ["Jest", "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total"],
  ["Vitest", " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)"],
  ["pytest", "===== 1 failed, 2 passed, 1 skipped in 0.12s ====="],
  ["unittest", "Ran 4 tests in 0.001s\n\nFAILED (errors=1, skipped=1)"],
  [
    "cargo",
    "test result: FAILED. 2 passed; 1 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed",
  ],
  ["Mocha", "  2 passing (4ms)\n  1 failing"],
])("%s is counted", (_name, log) => {
  expect(countTests(log)).toMatchObject({ passed: 2, failed: 1 });
});

test("any test's name comes back from TAP and JUnit, with its status", () => {
  const name = fc.stringMatching(/^[a-z][a-z <>&"'#\\/]{0,12}[a-z]$/);
  const status = fc.constantFrom("passed", "failed", "skipped");
  const ENTITIES = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;" };
  const BODIES = { passed: "", failed: "<failure/>", skipped: "<skipped/>" };
  const property = fc.property(fc.array(fc.tuple(status, name), { minLength: 1 }), (results) => {
    const tap = results.map(
      ([each, title], index) =>
        `${each === "failed" ? "not " : ""}ok ${index + 1} - ${title.replace(/[#\\]/g, "\\$&")}${each === "skipped" ? " # SKIP" : ""}`,
    );
    expect(readLog([`1..${results.length}`, ...tap].join("\r\n"))).toEqual(results);
    const cases = results.map(
      ([each, title]) =>
        `<testcase name="${title.replace(/[<>&"]/g, (mark) => ENTITIES[mark])}">${BODIES[each]}</testcase>`,
    );
    expect(readJunit(cases.join("\n"))).toEqual(results);
  });
  fc.assert(property, { seed: 9 });
});

test("a fault is found anywhere in a long log", () => {
  const property = fc.property(fc.nat(3000), fc.nat(3000), (before, after) => {
    const part = excerpt(
      `${"ok 1 fine\n".repeat(before)}AssertionError: 1 != 2\n${"ok 1 fine\n".repeat(after)}The end`,
    );
    expect(part).toMatch(/1 != 2[\s\S]*The end$/);
    expect(part.length).toBeLessThan(6000);
  });
  fc.assert(property, { seed: 9, numRuns: 30 });
});

const TS =
  "export function f(a: number, b = 1): string { return ''; }\nconst g = (x) => x;\nexport { g as h };\nexport class C { m(a) {} private p() {} }\nexport interface I { a: string }";
const PY =
  "LIMIT = 3\ndef f(a, b=(1, 2)):\n    def inner(x): pass\ndef _hidden(a): pass\nclass C:\n    def __init__(self, a): pass\n    def m(self): pass";

test.each([
  ["a.ts", TS, "b = 1)", "b = 2, c?: string)", undefined],
  ["a.ts", TS, "private p() {}", "", undefined],
  ["a.ts", TS, "a: number", "a: string", /signature of f/],
  ["a.ts", TS, "b = 1", "b", /signature of f/],
  ["a.ts", TS, "(x) =>", "(x, y) =>", /signature of h/],
  ["a.ts", TS, "m(a) {}", "", /no longer exports C.m/],
  ["a.ts", TS, "a: string }", "a: number }", /signature of I.a/],
  ["a.py", PY, "2)):", "2), *, c=0):", undefined],
  ["a.py", PY, /_hidden|inner/g, "_other", undefined],
  ["a.py", PY, "f(a,", "f(renamed,", /signature of f/],
  ["a.py", PY, "(self, a)", "(self, a, b)", /signature of C.__init__/],
  ["a.py", PY, "LIMIT", "_LIMIT", /no longer exports LIMIT/],
])("API, case %#", (path, source, from, to, broken) => {
  expect(apiBreaks(path, source, source.replace(from, to))).toEqual(
    broken ? [expect.stringMatching(broken)] : [],
  );
});

test("an edit replaces just its lines, whatever is in them", () => {
  const root = folderWith();
  const line = fc.string().map((text) => `x${text.trim()}`);
  const property = fc.property(line, line, (old, fresh) => {
    applyEdits(root, [{ path: "a.txt", replace: `top\n${old}\nend\n` }]);
    applyEdits(
      root,
      readEdits(
        `Here:\n\na.txt\n\`\`\`\n<<<<<<< SEARCH\n${old}\n=======\n${fresh}\n>>>>>>> REPLACE\n\`\`\``,
        ["a.txt"],
        [],
      ),
    );
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe(`top\n${fresh}\nend\n`);
  });
  fc.assert(property, { seed: 10, numRuns: 100 });
});

test("edits are all made or none, and never through a link or into .git", () => {
  const root = folderWith({ "a.txt": "one\none\n" });
  symlinkSync(folderWith(), join(root, "link"));
  const good = { path: "a.txt", search: "one\none\n", replace: "two\n" };
  for (const path of ["link/new.txt", ".git/config", "../new.txt"]) {
    expect(() => applyEdits(root, [good, { path, search: "", replace: "x" }])).toThrow(
      /outside the tree/,
    );
  }
  expect(() => applyEdits(root, [{ ...good, search: "one\n" }])).toThrow(/2 times/);
  expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("one\none\n");
});

test("a file is never cut at an inner fence, nor given a placeholder, a mark or other line endings", () => {
  const root = folderWith({ "a.md": "old\n", "a.py": "a = 1\r\nb = 2\nc = 3\r\n" });
  const edit = (reply) => applyEdits(root, readEdits(reply, ["a.md", "a.py"], ["a.md", "a.py"]));
  const read = (name) => readFileSync(join(root, name), "utf8");
  const block = (search, replace) =>
    `a.py\n<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;
  edit("a.md\n```md\nRun:\n```sh\nls\n```\nDone.\n```");
  expect(read("a.md")).toBe("Run:\n```sh\nls\n```\nDone.\n");
  expect(() => edit("a.md\n```\nRun:\n```\nls\n```\nDone.\n```")).toThrow(/four backticks/);
  expect(() => edit("a.py\n```py\na = 5\n# ... rest unchanged\n```")).toThrow(/placeholder/);
  expect(() => edit(block("b = 2", "b = 4\n=======\nb = 5"))).toThrow(/mark/);
  edit(block("a = 1\nb = 2", "a = 7\nb = 2"));
  expect(read("a.py")).toBe("a = 7\r\nb = 2\nc = 3\r\n");
});
