// How many honest changes `gate` refuses: honest.ts DATA [humanevalpack|history].
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type FixResult, gate } from "../../src/patch/index.js";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { repositoryWith, shell } from "./projects.js";

const EVERY = 3;
/** The history is this commit's last 60. */
const LAST_COMMIT = "be7641b";
const COMMITS = 60;

type Row = Record<
  "task_id" | "declaration" | "buggy_solution" | "canonical_solution" | "test" | "entry_point",
  string
>;

/** Each program's own tests, in a file beside it. A bug may be an endless loop. */
const LANGUAGES = {
  python: {
    source: "solution.py",
    check: "timeout 5 python3 test_solution.py",
    files: ({ test }: Row) => ({ "test_solution.py": `from solution import *\n${test}\n` }),
    ending: (): string => "",
  },
  js: {
    source: "solution.js",
    check: "timeout 5 node --test",
    files: ({ test, entry_point }: Row) => ({
      "solution.test.js": `const { ${entry_point} } = require("./solution.js");
console.assert = require("node:assert");
require("node:test")("${entry_point}", () => {\n${test}\n});\n`,
    }),
    ending: ({ entry_point }: Row): string => `\nmodule.exports = { ${entry_point} };\n`,
  },
};

async function* humanEvalPack(): AsyncGenerator<[string, FixResult]> {
  for (const [language, { source, check, files, ending }] of Object.entries(LANGUAGES)) {
    const rows = await rowsOf<Row>(`code/humanevalpack-${language}.jsonl`);
    for (const row of rows.filter((_, index) => index % EVERY === 0)) {
      const cwd = repositoryWith({
        ...files(row),
        [source]: row.declaration + row.buggy_solution + ending(row),
      });
      writeFileSync(join(cwd, source), row.declaration + row.canonical_solution + ending(row));
      yield [row.task_id, await gate({ check, cwd })];
      rmSync(cwd, { recursive: true });
    }
  }
}

/** Each commit against its parent, by the linter and the unit tests of the folders that it changes. */
async function* history(): AsyncGenerator<[string, FixResult]> {
  const cwd = repositoryWith({ empty: "" });
  shell(cwd, `git fetch -q '${resolve(".")}' && echo node_modules >> .git/info/exclude`);
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  for (const commit of shell(cwd, `git rev-list --no-merges -${COMMITS} ${LAST_COMMIT}`)
    .trim()
    .split("\n")
    .reverse()) {
    shell(cwd, `git checkout -qf ${commit}`);
    const changed = shell(cwd, "git diff --name-only HEAD~");
    const tests = shell(cwd, "git ls-files 'src/*/*.test.ts'")
      .split("\n")
      .filter((path) => path && changed.includes(path.replace(/[^/]*$/, "")));
    const unitTests = `node_modules/.bin/vitest run --project quick --passWithNoTests ${tests.join(" ")}`;
    const check = [
      "node_modules/.bin/biome lint --error-on-warnings .",
      ...(tests.length > 0 ? [unitTests] : []),
    ];
    yield [
      shell(cwd, "git log -1 --format='%h %s'").trim(),
      await gate({ check, cwd, base: "HEAD~" }),
    ];
  }
  rmSync(cwd, { recursive: true });
}

const SETS = { humanevalpack: humanEvalPack, history };
const table: unknown[][] = [["Changes", "Whose checks exit 0", "Refused", "For"]];
for (const [name, changes] of Object.entries(SETS)) {
  if (!name.includes(process.argv[3] ?? "")) continue;
  const refusals: string[] = [];
  let green = 0;
  for await (const [title, { status, report, trials }] of changes()) {
    const isGreen = report.checks?.every(({ exitCode }) => exitCode === 0);
    green += Number(isGreen === true);
    if (status === "passed") continue;
    const { verdict } = trials[0] ?? {};
    const why = verdict && "feedback" in verdict ? verdict.feedback : verdict?.reason;
    console.error(`${title}: ${isGreen ? why : "its own checks fail"}`);
    if (isGreen) refusals.push(report.findings[0]?.kind ?? "checks");
  }
  table.push([name, green, refusals.length, refusals.sort().join(", ")]);
}
printTable(table);
