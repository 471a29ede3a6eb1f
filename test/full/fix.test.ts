import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { put, repository } from "../support/repository.js";

const PROJECT = {
  ".gitignore": ".venv",
  "src/lib/__init__.py": "def double(n):\n    return n\n",
  "tests/test_lib.py":
    "from lib import double\ndef test_zero():\n    assert double(0) == 0\ndef test_two():\n    assert double(2) == 4\n",
};

test.each(["inside", "outside"])(
  "an editable install in an environment %s the repository resolves to the patched code",
  async (where) => {
    const { reflexion, agent, path } = repository(PROJECT);
    const environment = where === "inside" ? path(".venv") : join(folderWith(), "env");
    execFileSync("python3", ["-m", "venv", "--without-pip", environment]);
    const ask = (python, code) => execFileSync(python, ["-c", code], { encoding: "utf8" }).trim();
    const packages = ask(
      join(environment, "bin/python"),
      "import site; print(site.getsitepackages()[0])",
    );
    const pytest = ask("python3", "import pytest, os; print(os.path.dirname(pytest.__path__[0]))");
    writeFileSync(join(packages, "editable.pth"), `${path("src")}\n${pytest}\n`);

    const trials = agent(
      put("conftest.py", "collect_ignore = ['tests']") + put("src/lib/more.py", ""),
      put("src/lib/__init__.py", "def double(n):\n    return 2 * n\n"),
    );
    const env = {
      PATH: `${join(environment, "bin")}:${process.env.PATH}`,
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
    };
    const { json, stderr } = await reflexion(
      ["fix", "Double it", "--check", "python -m pytest", trials, "--json"],
      { env },
    );
    expect(json(), stderr).toMatchObject({
      status: "passed",
      trials: [{ verdict: { score: 5, details: { restored: ["conftest.py"] } } }, {}],
    });
  },
);
