import { rmSync } from "node:fs";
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
