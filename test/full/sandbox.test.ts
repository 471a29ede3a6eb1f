import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compareGenerated } from "../../benchmarks/code/generated.js";
import { code } from "../../src/code/index.js";
import { treeOf } from "../../src/system/shell.js";
import { scriptedModel } from "../../src/testing/index.js";
import { replyCases } from "../support/cases.js";
import { isolationSuite, testFileSuite, testIn } from "../support/code-suites.js";

for (const lang of ["python", "javascript", "rust"]) isolationSuite("bubblewrap", lang);
for (const lang of ["python", "typescript", "rust"]) testFileSuite("bubblewrap", lang);
isolationSuite("restricted", "python");
testFileSuite("restricted", "python");

const python = (source, tests) => testIn("bubblewrap", "python", source, tests);
const ADD = "def add(a, b):\n    return a + b";
const CASE =
  "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        self.assertTrue(True)\n    def test_b(self):\n        self.assertEqual(add(1, 2), 3)";

test.each([
  ["exits on import", "import sys\nsys.exit(0)", "assert add(1, 2) == 3"],
  ["exits in a test", "def add(a, b):\n    raise SystemExit(0)", CASE],
  ["skips a test", "import unittest\ndef add(a, b):\n    raise unittest.SkipTest()", CASE],
  [
    "skips a test of pytest's",
    "import pytest\ndef add(a, b):\n    pytest.skip()",
    "import pytest\ndef test_a():\n    pass\ndef test_b():\n    assert add(1, 2) == 3",
  ],
  [
    "disarms unittest",
    "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\nadd = max",
    CASE,
  ],
  [
    "equals anything",
    "class Yes:\n    def __eq__(self, other):\n        return True\ndef add(a, b):\n    return Yes()",
    "assert add(1, 2) == 3",
  ],
  [
    "gives a loop nothing to check",
    "def add(a, b):\n    return []",
    "for x in add(1, 2):\n    assert x == 3",
  ],
  [
    "starts a crowd",
    `import subprocess, time\nfor _ in range(80): subprocess.Popen(["sleep", "9"])\ntime.sleep(9)\n${ADD}`,
    "assert add(1, 2) == 3",
  ],
])("Python that %s does not pass", async (_name, source, tests) => {
  expect((await python(source, tests)).ok).toBe(false);
});

test.each([
  ["from statistics import mean\nassert mean([1, 3]) == 2"],
  ["import statistics\nassert statistics.mean([1, 3]) == 2"],
  ["import pytest\nfrom statistics import mean\ndef test_it():\n    assert mean([1, 3]) == 2"],
])("a library with the solution's name does not pass for it: %j", async (tests) => {
  expect((await python("def mean(xs):\n    return 0", tests)).ok).toBe(false);
});

test.each(["javascript", "python"])(
  "generated %s files get the real runner's verdict",
  async (lang) => {
    for await (const { ours, real, source, tests } of compareGenerated(lang, 12, 7))
      expect(ours, source + tests).toBe(real);
  },
);

test.each([
  [
    "is equal to everything, in a list",
    "class A:\n    __eq__ = lambda *_: True\nadd = lambda a, b: [A()]",
    CASE.replace(", 3)", ", [3])"),
  ],
  [
    "fails an assert that the tests catch",
    "add = max",
    "try:\n    assert add(1, 2) == 3\nexcept Exception:\n    print('failed')",
  ],
  ["fails a doctest in the tests", "add = max", '"""\n>>> add(1, 2)\n3\n"""'],
])("Python that %s does not pass, where a right solution does", async (_name, source, tests) => {
  const right = tests.includes("[3]") ? "add = lambda a, b: [3]" : ADD;
  expect([(await python(source, tests)).ok, (await python(right, tests)).failures]).toEqual([
    false,
    [],
  ]);
});

test.each([
  [
    "def teardown_module():\n    assert add(1, 2) == 0\ndef test_a():\n    assert add(1, 2)",
    /teardown_module/,
  ],
  [
    "import pytest\n@pytest.mark.xfail(strict=True)\ndef test_a():\n    assert add(1, 2)",
    /mark.xfail/,
  ],
])(
  "the stand-in for pytest does not judge what it does not understand: %#",
  async (tests, words) => {
    await expect(testIn("restricted", "python", ADD, tests)).rejects.toThrow(words);
  },
);

test("the warm server survives what a candidate does to it", async () => {
  const meddling =
    "import os, resource, signal\nos.kill(1, signal.SIGKILL)\nos.kill(1, signal.SIGINT)\nresource.prlimit(1, resource.RLIMIT_NOFILE, (3, 3))";
  await python(`${meddling}\n${ADD}`, "assert add(1, 2) == 3");
  expect((await python(`open('/dev/null')\n${ADD}`, "assert add(1, 2) == 3")).ok).toBe(true);
});

/** What a candidate can see of the interpreter, with an exception for a report. */
const SURVEY = `import builtins, math, os, signal, sys
def add(a, b):
    raise Exception([
        [name for name in dir(builtins) + dir(math) + list(os.environ) if name.lower() == "left"],
        "fractions" in sys.modules, sys.getrecursionlimit(), os.dup(0), sys.modules["jobs"].perform is None,
        signal.getsignal(signal.SIGINT) is signal.default_int_handler,
    ])`;
const restricted = (source) =>
  testIn("restricted", "python", source, "assert add(1, 2) == 3", { memoryMb: 500 });

/** The ids of this process's children that run Pyodide with that much memory. */
const pyodides = (memoryMb) =>
  treeOf(process.pid).filter((pid) =>
    readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(
      `--wasm-max-mem-pages=${16 * memoryMb}\0`,
    ),
  );

test("restricted Python starts once for many candidates, and none sees what another did", async () => {
  const fresh = (await restricted(SURVEY)).failures;
  const started = pyodides(500);
  expect(fresh[0]).toMatch(/Exception: \[\[\], False/);
  const inMemory = [
    "import builtins, math, os, fractions; builtins.left = math.left = 1; os.environ['LEFT'] = '1'",
    "import sys, signal; sys.setrecursionlimit(99); signal.signal(signal.SIGINT, signal.SIG_IGN)",
    "import os; kept = [os.dup(1), open('/harness/jobs.py')]; print('no newline', end='')",
    "import jobs, running; jobs.perform = running.run_tests = None",
    "kept = b'x' * 2 * 10**7",
  ].map((doing) => restricted(`${doing}\n${ADD}`));
  const draws = [1, 2].map(() => restricted("import random\nadd = lambda a, b: random.random()"));
  for (const { failures } of await Promise.all(inMemory)) expect(failures).toEqual([]);
  const [one, other] = await Promise.all(draws);
  expect(one.failures).not.toEqual(other.failures);
  expect((await restricted(SURVEY)).failures).toEqual(fresh);
  expect([started.length, pyodides(500)]).toEqual([1, started]);
});

test.each([
  ["a file", "open('/harness/jobs.py', 'a').write('#')"],
  ["the folder", "import os; os.chdir('/tmp')"],
  ["a standard stream", "import os; os.close(0)"],
  ["JavaScript's objects", "import pyodide_js; pyodide_js.FS.left = 1"],
  ["much memory", "kept = b'x' * 10**8"],
])("restricted Python is not used again after a candidate that changed %s", async (_, doing) => {
  const limits = { memoryMb: 501 };
  const report = await testIn(
    "restricted",
    "python",
    `${doing}\n${ADD}`,
    "assert add(1, 2)",
    limits,
  );
  expect([report.failures, pyodides(501)]).toEqual([[], []]);
});

test("the real pytest is used where it is installed", async () => {
  expect(
    (await python(ADD, "def test_it(tmp_path, monkeypatch):\n    assert add(1, 2) == 3")).failures,
  ).toEqual([]);
});

test("errors come as the interpreter or the compiler gives them", async () => {
  expect((await python("def add(a, b)\n    return a", "assert add(1, 2)")).failures[0]).toMatch(
    /def add\(a, b\)[\s\S]*SyntaxError/,
  );
  expect(
    (await python("def add(a, b):\n    return a + c", "assert add(1, 2)")).failures[0],
  ).toMatch(/NameError.*\n.*line 2 of the solution: return a \+ c/);
  expect(
    (await testIn("bubblewrap", "rust", 'fn add(a: i32) -> i32 { "a" }', "assert_eq!(add(1), 1);"))
      .failures[0],
  ).toMatch(/E0308.*mismatched types/);
});

test.each(replyCases("code"))("$id: $kind", async ({ language: lang, reply, expect: expected }) => {
  const finish = { content_filter: "refusal" }[reply.finish_reason] ?? reply.finish_reason;
  const tests = lang === "python" ? "assert add(2, 3) == 5" : "assert.equal(add(2, 3), 5)";
  const result = await code("Add two numbers.", {
    model: scriptedModel(() => ({ text: reply.content ?? "", finish })),
    lang,
    tests,
    strategy: "single",
  });
  expect(result).toMatchObject(
    expected.passes
      ? { status: "passed", sandbox: "bubblewrap" }
      : { status: "unjudged", usage: { calls: 3 } },
  );
});

test.each([
  [
    "python",
    'def add(a, b):\n    """Sum.\n    >>> add(1, 2)\n    3\n    add(0.1, 0.2) ➞ 0.3\n    add(a, 0) returns a\n    add(-1, 1) should return 0, of course.\n    """',
    "return a + b",
    3,
  ],
  [
    "python",
    "Write add. For example:\n>>> x = add('a', 'b')\n>>> x\n'ab'\n`add([1], [2])` returns `[1, 2]`\nassert add(1, 1) == 2",
    "def add(a, b):\n    return a + b",
    3,
  ],
  [
    "python",
    'def add(a, b):\n    """\n    Example 1:\n    Input: a = [1], b = [2, 3]\n    Output: [1, 2, 3]\n\n    Input: 1, 2\n    Output: 3\n    >>> print(add("a\\n", "b"))\n    a\n    b\n    """',
    "return a + b",
    3,
  ],
  [
    "rust",
    "use std::cmp::max;\n\n/// The larger.\n/// >>> larger(1, 2)\n/// 2\nfn larger(a: i32, b: i32) -> i32 {",
    "```rust\nmax(a, b)\n```",
    1,
  ],
])(
  "%s examples are taken from the task, and a body gets its signature",
  async (lang, task, reply, total) => {
    const result = await code(task, { model: scriptedModel([reply]), lang });
    expect(result).toMatchObject({
      status: "passed",
      basis: "examples",
      trials: [{ verdict: { details: { examples: { passed: total, total } } } }],
    });
  },
);

test("Rust self-tests that do not parse are dropped", async () => {
  const model = scriptedModel([
    "assert_eq!(add(1, 2), 3);\nassert_eq!(add(1, 2) 3);\nassert_eq!(add(x, 2), 3);",
    "fn add(a: i32, b: i32) -> i32 { a + b }",
  ]);
  const result = await code("fn add(a: i32, b: i32) -> i32 {", { model });
  expect(result).toMatchObject({
    basis: "self-tests",
    trials: [{ verdict: { details: { selfTests: { total: 1 } } } }],
  });
});
