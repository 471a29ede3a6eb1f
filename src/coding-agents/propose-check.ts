import { existsSync, readdirSync } from "node:fs";
import { readJson, readText } from "../system/files.js";

/** The first of these whose file is in the current folder. */
const firstOf = (byFile: Record<string, string>): string | undefined =>
  Object.entries(byFile).find(([file]) => existsSync(file))?.[1];

async function forNode(): Promise<string | undefined> {
  if (!existsSync("package.json")) return undefined;
  const { scripts } = ((await readJson("package.json")) ?? {}) as { scripts?: { test?: string } };
  if (!scripts?.test || scripts.test.includes("no test specified")) return undefined;
  return (
    firstOf({
      "pnpm-lock.yaml": "pnpm test",
      "yarn.lock": "yarn test",
      "bun.lock": "bun run test",
    }) ?? "npm test"
  );
}

function forPython(): string | undefined {
  const hasTests = [".", "tests", "test"]
    .filter(existsSync)
    .some((folder) =>
      readdirSync(folder).some((name) => /^(conftest|test_.*|.*_test)\.py$/.test(name)),
    );
  if (!hasTests && !["pytest.ini", "pyproject.toml", "setup.py"].some(existsSync)) return undefined;
  return (
    firstOf({
      "uv.lock": "uv run pytest",
      "poetry.lock": "poetry run pytest",
      ".venv/bin/pytest": ".venv/bin/python -m pytest",
    }) ?? "python3 -m pytest"
  );
}

/** The commands that run the tests of the project in the current folder, by its own files. */
export async function proposeChecks(): Promise<string[]> {
  const others = firstOf({
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    mvnw: "./mvnw -B test",
    "pom.xml": "mvn -B test",
    gradlew: "./gradlew test",
  });
  const found = [await forNode(), forPython(), others].filter((check) => check !== undefined);
  const hasTarget = existsSync("Makefile") && /^test *:/m.test(await readText("Makefile"));
  return found.length === 0 && hasTarget ? ["make test"] : found;
}
