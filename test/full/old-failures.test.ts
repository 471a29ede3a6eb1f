// With real runners: a test that was red on the base hides no new fault.
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { COMMIT, PROJECTS, repositoryWith, shell } from "../../benchmarks/patch/projects.js";
import { gate } from "../../src/patch/index.js";

const append = (file, text) => `cat >> ${file} <<'END'\n${text}\nEND\n`;
const JS_TEST = "test/add.test.js";
const PY_TEST = "tests/test_calc.py";
const breakZero = (file) => `sed -i 's/a - b/a - b + 1/' ${file}`;
const FINE = {
  js: 'it("is fine", () => {});',
  py: "\n\ndef test_fine():\n    pass",
};

/** `prepare` makes the base, in which "adds" is red. `--must-pass` names a test that stays green. */
const CASES = [
  [
    "Jest",
    "told to bail",
    "jest --bail -i",
    "cp test/add.test.js test/b.test.js; sed -i '/prints/d;s/, 3)).toBe(5/, 0)).toBe(2/' test/b.test.js; sed -i 's/(0, 0)).toBe(0/(0, 0) * 0).toBe(0/' test/add.test.js",
    breakZero("add.js"),
  ],
  ["Vitest", "told to bail", `${PROJECTS.Vitest.check} --bail 1`, "", breakZero("add.js")],
  ["Mocha", "told to bail", "mocha --bail", "", breakZero("add.js")],
  ["pytest", "told to stop", "python3 -m pytest -x", "", breakZero("calc.py")],
  [
    "pytest",
    "that cannot load a file",
    undefined,
    "echo 'import absent' > tests/test_a.py",
    breakZero("calc.py"),
  ],
  ["unittest", "told to stop", "python3 -m unittest -f", "", breakZero("calc.py")],
  [
    "cargo",
    "with a second target",
    "cargo test --offline",
    `mkdir tests; echo '#[test] fn one() { assert_eq!(calc::add(1, 0), 1); } #[test] fn fine() {}' > tests/more.rs`,
    "sed -i 's/a - b/2 * a - b/' src/lib.rs",
  ],
  [
    "Mocha",
    "with an error in a hook",
    undefined,
    append(JS_TEST, "after(() => assert(calc.add.length === 2));"),
    "sed -i 's/(a, b)/(a, b, c)/' add.js",
  ],
  [
    "Vitest",
    "with an unhandled rejection",
    undefined,
    "",
    append("add.js", 'Promise.reject(new Error("Late"));'),
  ],
  [
    "unittest",
    "with an error in a teardown",
    undefined,
    append(
      "test_calc.py",
      "\n    @classmethod\n    def tearDownClass(cls):\n        calc.add(1, b=1)",
    ),
    "sed -i 's/\\bb\\b/c/' calc.py",
  ],
  [
    "unittest",
    "with another subtest",
    undefined,
    append(
      "test_calc.py",
      "\n    def test_some(self):\n        for a, b in [(1, 1), (2, 0)]:\n            with self.subTest(a=a):\n                self.assertEqual(calc.add(a, b), 2)",
    ),
    "sed -i 's/a - b/0/' calc.py",
  ],
];
const ADD_FINE = {
  Jest: append(JS_TEST, FINE.js),
  Vitest: append(JS_TEST, FINE.js),
  Mocha: append(JS_TEST, FINE.js),
  pytest: append(PY_TEST, FINE.py),
  unittest: append("test_calc.py", "\n    def test_z_fine(self):\n        pass"),
  cargo: "",
};

test.each(CASES)("%s %s", async (runner, _, command, prepare, breakMore) => {
  const { files, check: usual } = PROJECTS[runner];
  const cwd = repositoryWith(files);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  shell(cwd, `${prepare}\n${ADD_FINE[runner]}\n${COMMIT}`);
  const mustPass =
    { pytest: "test_fine", unittest: "test_z_fine", cargo: "fine" }[runner] ?? "is fine";
  const judge = () => gate({ check: command ?? usual, cwd, mustPass });
  shell(cwd, "echo A note > notes.md");
  const harmless = await judge();
  expect(harmless.status, harmless.trials[0].verdict.feedback).toBe("passed");
  shell(cwd, breakMore);
  const { status, trials } = await judge();
  expect([status, trials[0].verdict.feedback]).toEqual([
    "failed",
    expect.stringMatching(/did not before|new error/),
  ]);
});

test("pytest tells which new lines no test ran", async () => {
  const { files, check, mend } = PROJECTS.pytest;
  const cwd = repositoryWith(files);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  shell(cwd, `${mend}; sed -i '1a\\    if a is None:\\n        return b' calc.py`);
  expect(await gate({ check, cwd })).toMatchObject({
    status: "passed",
    report: { findings: [{ kind: "untested", file: "calc.py", line: 3 }] },
  });
});
