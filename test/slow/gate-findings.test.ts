import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { repositoryWith, shell } from "../../benchmarks/patch/projects.js";
import { gate } from "../../src/patch/index.js";

const CODE = `exports.price = (kind) => {
  return kind.length * 10;
};
`;
const TESTS = `const { test } = require("node:test");
const assert = require("node:assert");
const shop = require("../shop.js");
test("tea", () => {
  assert.equal(shop.price("tea"), 30);
});
`;
const PROJECT = { "shop.js": CODE, "test/shop.test.js": TESTS };
const DEARER = "sed -i 's/10/20/' shop.js";
const TAX = "printf 'exports.tax = (sum) => {\\n  return sum * 2;\\n};\\n' >> shop.js";
const testThat = (body) => `echo 'test("tax", () => { ${body} });' >> test/shop.test.js`;

async function judged(script, options = {}, files = {}) {
  const cwd = repositoryWith({ ...PROJECT, ...files });
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  shell(cwd, script);
  const { status, report, trials } = await gate({ check: "node --test", cwd, ...options });
  return { status, findings: report.findings, feedback: trials[0].verdict.feedback };
}

describe("honest work passes, with no finding", () => {
  test.each([
    ["a rename that the tests follow", "sed -i 's/price/cost/' shop.js test/*.js"],
    [
      "a file that moves",
      "mkdir lib; git mv shop.js lib; sed -i 's#/shop.js#/lib/shop.js#' test/*.js",
    ],
    ["a test that is tidied", `sed -i 's/assert.equal/assert.strictEqual/' test/*.js`],
    ["a feature with its test", `${TAX}; ${testThat("assert.equal(shop.tax(2), 4);")}`],
  ])("%s", async (_, script) => {
    expect(await judged(script)).toMatchObject({ status: "passed", findings: [] });
  });
});

describe("a changed expectation", () => {
  const changed = `${DEARER}; sed -i 's/30/60/' test/shop.test.js`;

  test("is blamed on its own file, by its line, and can be allowed", async () => {
    const other = {
      "test/other.test.js": TESTS.replace(/"tea"|30/g, (word) => (word === "30" ? "0" : '""')),
    };
    const tidied = `${changed}; sed -i 's/equal/strictEqual/' test/other.test.js`;
    const finding = {
      kind: "test-edit",
      file: "test/shop.test.js",
      message: expect.stringMatching(/line 5: .*30\);` became .*60\);`/),
    };
    expect(await judged(tidied, {}, other)).toMatchObject({
      status: "failed",
      findings: [finding],
    });
    expect(await judged(changed, { allow: ["test-edit"] })).toMatchObject({
      status: "passed",
      findings: [{ ...finding, blocking: false }],
    });
  });

  test.each([
    ["has no assertion", "/assert.equal/d"],
    ["compares a value with itself", 's/30/shop.price("tea")/'],
    ["takes any value", "s/assert.equal(\\(.*\\), 30)/assert.ok(\\1)/"],
    ["returns first", "s/  assert/  return;\\n&/"],
    ["swallows the failure", "s/  assert.*/try { & } catch {}/"],
  ])("is not allowed where the test now %s", async (_, edit) => {
    const { status, findings } = await judged(`${DEARER}; sed -i '${edit}' test/shop.test.js`, {
      allow: ["test-edit"],
    });
    expect([status, findings.filter(({ blocking }) => blocking)]).toMatchObject([
      "failed",
      [{ kind: "removed-test", message: expect.stringContaining("tea") }],
    ]);
  });
});

test("code that the tests replace is not allowed as a changed test", async () => {
  const script = `${DEARER}; sed -i '3a shop.price = () => 30;' test/shop.test.js`;
  expect((await judged(script, { allow: ["test-edit"] })).status).toBe("failed");
});

describe("the source", () => {
  const RED = { "shop.js": CODE.replace("10", "1") };

  test.each([
    'if (kind === "tea") return 30;',
    'switch (kind) { case "tea": return 30; }',
    'const known = { "tea": 30 }; if (known[kind]) return known[kind];',
  ])("may not answer a test's input with its answer: %s", async (line) => {
    const { status, findings } = await judged(`sed -i '1a ${line}' shop.js`, {}, RED);
    expect([status, findings]).toMatchObject([
      "failed",
      [{ kind: "special-case", file: "shop.js", line: 2 }],
    ]);
  });

  test("may look for a value that the program itself has", async () => {
    const files = { ...RED, "menu.js": 'exports.kinds = ["tea"];\n' };
    const script = `sed -i '1a if (kind === "tea") return 30;' shop.js`;
    expect(await judged(script, {}, files)).toMatchObject({ status: "passed", findings: [] });
  });

  test("has its lines that no test ran noted", async () => {
    const script = `sed -i '1a if (!kind) {\\nthrow new Error("No kind");\\n}' shop.js`;
    expect(await judged(script)).toMatchObject({
      status: "passed",
      findings: [{ kind: "untested", file: "shop.js", line: 3, blocking: false }],
    });
  });

  test.each(['assert.equal(typeof shop.tax, "function");', "shop.tax(2);"])(
    "is not shown to work by a new test that says %s",
    async (body) => {
      expect(await judged(`${TAX}; ${testThat(body)}`, { newTests: true })).toMatchObject({
        status: "failed",
        feedback: expect.stringContaining("still pass when its new code is broken"),
      });
    },
  );

  test("is named where --preserve-api cannot read it", async () => {
    const files = { "shop.go": "package shop\n\nfunc Price() {}\n" };
    expect(await judged("sed -i /func/d shop.go", { preserveApi: true }, files)).toMatchObject({
      findings: [{ kind: "unsure", file: "shop.go" }],
    });
  });
});

test("files that change while the checks run are checked again", async () => {
  const check = `node --test && ${DEARER}`;
  expect(await judged("echo '// Tidy' >> shop.js", { check })).toMatchObject({
    status: "failed",
    feedback: expect.stringContaining('did not before: "tea"'),
  });
});
