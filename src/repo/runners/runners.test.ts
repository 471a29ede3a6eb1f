import fc from "fast-check";
import { expect, test } from "vitest";
import { readJunit, readLog } from "./formats.js";
import { countTests, excerpt } from "./test-log.js";
import { withoutRetries } from "./test-names.js";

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

test.each([
  ["go, after output with no end", "x--- PASS: TestA (0.00s)\nok  \tcalc\t0.1s", "calc > TestA"],
  [
    "nextest, after a retry",
    "  TRY 1 FAIL [ 0.1s] calc tests::a\n  TRY 2 PASS [ 0.1s] calc tests::a\n     Summary [ 0.2s] 1 passed",
    "calc > tests::a",
  ],
])("a pass is read from %s", (_name, log, name) => {
  expect(readLog(log)).toEqual([["passed", name]]);
});

test("a disabled test did not pass, and one that was retried did", () => {
  expect(readJunit('<testcase name="a" status="disabled"/>')).toEqual([["skipped", "a"]]);
  const retried = readJunit('<testcase name="a"><failure/></testcase><testcase name="a"/>');
  expect(withoutRetries(retried)).toEqual([["passed", "a"]]);
});
