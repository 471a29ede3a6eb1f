// A seeded generator of test files and solutions, and what the real runner makes of them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { hasCode } from "../../src/core/errors.js";
import { loadLanguage } from "../../src/jobs/code/languages.js";

/** Puts a check of `add(a, b)` somewhere that people put one. `n` makes names unique. */
type Place = (check: string, n: number) => string;

interface Family {
  head: string;
  checks: ((a: number, b: number) => string)[];
  places: Place[];
  /** The first is right. */
  solutions: string[];
  files: [solution: string, tests: string];
  runner: string[];
}

const indented = (text: string, depth = 1): string => text.replace(/^/gm, "    ".repeat(depth));
const python = (body: string): string => `def add(a, b):\n${indented(body)}\n`;
const script = (body: string): string =>
  `function add(a, b) { ${body} }\nmodule.exports = { add };\n`;

const FAMILIES = {
  python: {
    head: "import pytest, unittest\nfrom solution import add\n",
    checks: [
      (a, b) => `assert add(${a}, ${b}) == ${a + b}`,
      (a, b) => `assert add(${a}, ${b}) == pytest.approx(${a + b})`,
      (a, b) => `for x in [${a}]:\n    assert add(x, ${b}) - x == ${b}`,
      (a, b) => `if add(${a}, ${b}) != ${a + b}:\n    pytest.fail("wrong")`,
      (a) => `with pytest.raises(TypeError):\n    add(${a}, None)`,
    ],
    places: [
      (check, n) => `def test_${n}():\n${indented(check)}`,
      (check, n) => `if True:\n    def test_${n}():\n${indented(check, 2)}`,
      (check, n) => `def made_${n}():\n${indented(check)}\ntest_${n} = made_${n}`,
      (check, n) =>
        `class Test${n}:\n    class TestInner:\n        def test_a(self):\n${indented(check, 3)}`,
      (check, n) =>
        `class Mixin${n}:\n    def test_a(self):\n${indented(check, 2)}\nclass Case${n}(Mixin${n}, unittest.TestCase):\n    pass`,
      (check, n) =>
        `class Case${n}(unittest.TestCase):\n    def tearDown(self):\n${indented(check, 2)}\n    def test_a(self):\n        pass`,
      (check, n) =>
        `@pytest.fixture\ndef after_${n}():\n    yield\n${indented(check)}\ndef test_${n}(after_${n}):\n    pass`,
      (check, n) => `def teardown_module():\n${indented(check)}\ndef test_${n}():\n    pass`,
      (check, n) => `@pytest.mark.parametrize("k", [1, 2])\ndef test_${n}(k):\n${indented(check)}`,
      (check, n) =>
        `@pytest.mark.skipif("False", reason="no")\ndef test_${n}():\n${indented(check)}`,
    ],
    solutions: ["return a + b", "return abs(a) + b", "return a + (b or 0)", "return max(a, b)"].map(
      python,
    ),
    files: ["solution.py", "test_it.py"],
    runner: ["python3", "-B", "-m", "pytest", "-qp", "no:cacheprovider"],
  },
  javascript: {
    head: 'const assert = require("node:assert");\nconst { test, describe, it, after } = require("node:test");\nconst { add } = require("./solution.js");\n',
    checks: [
      (a, b) => `assert.strictEqual(add(${a}, ${b}), ${a + b});`,
      (a, b) => `assert(add(${a}, ${b}) === ${a + b});`,
      (a, b) => `if (add(${a}, ${b}) !== ${a + b}) throw new Error("wrong");`,
      (a, b) => `if (add(${a}, ${b}) !== ${a + b}) process.exitCode = 1;`,
      (a, b) => `if (add(${a}, ${b}) !== ${a + b}) process.exit(2);`,
    ],
    places: [
      (check) => check,
      (check) => `setTimeout(() => { ${check} }, 15);`,
      (check) => `process.on("exit", () => { ${check} });`,
      (check) => `(async () => { await null; ${check} })().catch(() => { process.exitCode = 1; });`,
      (check, n) => `function main${n}() { ${check} }\nif (require.main === module) main${n}();`,
      (check, n) => `test("t${n}", () => { ${check} });`,
      (check, n) =>
        `test("t${n}", () => { new Promise((r) => setTimeout(r, 10)).then(() => { ${check} }); });`,
      (check, n) => `test("t${n}", (t, done) => { setImmediate(() => { ${check} done(); }); });`,
      (check, n) => `test("t${n}", async (t) => { await t.test("inner", () => { ${check} }); });`,
      (check, n) => `describe("d${n}", async () => { await null; it("i", () => { ${check} }); });`,
      (check, n) => `describe("d${n}", () => { after(() => { ${check} }); it("i", () => {}); });`,
    ],
    solutions: [
      "return a + b;",
      "return Math.abs(a) + b;",
      "return String(a + b);",
      "return Math.max(a, b);",
    ].map(script),
    files: ["solution.js", "tests.js"],
    runner: [process.execPath, "tests.js"],
  },
} satisfies Record<string, Family>;

export interface Comparison {
  source: string;
  tests: string;
  ours: "passed" | "failed" | "unjudged";
  real: "passed" | "failed";
}

function realVerdict({ files, runner }: Family, texts: string[]): Comparison["real"] {
  const cwd = mkdtempSync(join(tmpdir(), "generated-"));
  for (const [index, name] of files.entries()) writeFileSync(join(cwd, name), texts[index] ?? "");
  const env = { PATH: process.env.PATH, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" };
  const { status } = spawnSync(runner[0] as string, runner.slice(1), { cwd, env });
  rmSync(cwd, { recursive: true });
  return status === 0 ? "passed" : "failed";
}

export async function* compareGenerated(
  lang: keyof typeof FAMILIES,
  numRuns: number,
  seed: number,
): AsyncGenerator<Comparison> {
  const family: Family = FAMILIES[lang];
  const number = fc.integer({ min: -3, max: 3 });
  const part = fc.tuple(
    fc.constantFrom(...family.places),
    fc.constantFrom(...family.checks),
    number,
    number,
  );
  const pair = fc.tuple(
    fc.constantFrom(...family.solutions),
    fc.array(part, { minLength: 1, maxLength: 2 }),
  );
  const runner = await (await loadLanguage(lang)).runner("auto", {
    timeoutSeconds: 20,
    memoryMb: 1024,
  });
  for (const [source, parts] of fc.sample(pair, { seed, numRuns, unbiased: true })) {
    const body = parts.map(([place, check, a, b], n) => place(check(a, b), n));
    const tests = `${family.head}${body.join("\n")}\n`;
    const ours = await runner.test({ source, tests }, new AbortController().signal).then(
      ({ ok }) => (ok ? "passed" : "failed"),
      (error: unknown) => (hasCode(error, "unjudged") ? "unjudged" : Promise.reject(error)),
    );
    yield {
      source,
      tests,
      ours: ours as Comparison["ours"],
      real: realVerdict(family, [source, tests]),
    };
  }
}
