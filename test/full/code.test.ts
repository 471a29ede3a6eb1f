import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { CAPABLE } from "../support/real-models.js";

test("code solves a task on a real model", async () => {
  const { reflexion, read } = project({
    "tests.py":
      "assert count_vowels('banana') == 3\nassert count_vowels('SKY') == 0\nassert count_vowels('Ada') == 2\n",
  });
  const task =
    "Write count_vowels(text), which counts the letters a, e, i, o and u in either case.";
  const { json, stderr } = await reflexion([
    "code",
    task,
    "--tests",
    "tests.py",
    "--out",
    "vowels.py",
    "--model",
    `local:${CAPABLE}`,
    "--seed",
    "1",
    "--no-lessons",
    "--json",
  ]);
  expect(json(), stderr).toMatchObject({ status: "passed", basis: "check", sandbox: "bubblewrap" });
  expect(read("vowels.py")).toContain("def count_vowels");
});
