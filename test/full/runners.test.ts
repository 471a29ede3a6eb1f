import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { COMMIT, PROJECTS, repositoryWith, shell } from "../../benchmarks/patch/projects.js";
import { gate } from "../../src/patch/index.js";

const RUNNERS = ["Vitest", "Jest", "Mocha", "pytest", "unittest", "go", "cargo", "Maven"];

test.each(RUNNERS)("%s names its tests, and a new one must need the patch", async (runner) => {
  const { files, check, mend, feature } = PROJECTS[runner];
  const cwd = repositoryWith(files);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const red = await gate({ check, cwd });
  expect(red.report.checks).toMatchObject([
    { evidence: "names", failedTests: expect.arrayContaining([expect.stringMatching(/adds/i)]) },
  ]);

  shell(cwd, `${mend} && ${COMMIT}\n${feature[0]}`);
  expect((await gate({ check, cwd, newTests: true })).status).toBe("failed");
  shell(cwd, feature[1]);
  const { status, trials } = await gate({ check, cwd, newTests: true });
  expect(status, trials[0].verdict.feedback).toBe("passed");
});

test("where a runner cannot be asked for names, its totals show a test that did not run", async () => {
  const cwd = repositoryWith({
    "calc.py": "def add(a, b):\n    return a - b\n",
    "test_calc.py": `import unittest, calc
class Calc(unittest.TestCase):
    def test_zero(self): self.assertEqual(calc.add(0, 0), 0)
    def test_adds(self): self.assertEqual(calc.add(1, 2), 3)
`,
  });
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  // As in a container, it sees none of our variables.
  const check = "python3 -E -B -m unittest";
  const gateWith = (source) => {
    writeFileSync(join(cwd, "calc.py"), source);
    return gate({ check, cwd });
  };
  const cutShort = await gateWith(
    "from os import _exit as add_up\ndef add(a, b):\n    add_up(0)\n",
  );
  expect(cutShort.status).toBe("failed");
  expect(cutShort.trials[0].verdict.feedback).toContain("only 0 tests passed, where 2 ran before");
  expect(await gateWith("def add(a, b):\n    return a + b\n")).toMatchObject({
    status: "passed",
    report: { checks: [{ evidence: "counts" }] },
  });
});
