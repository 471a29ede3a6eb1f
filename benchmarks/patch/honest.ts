// How many of HumanEvalPack's fixes `gate` refuses: honest.ts DATA.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FixResult, gate } from "../../src/patch/index.js";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { repositoryWith } from "./projects.js";

const EVERY = 3;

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

const refusals: string[] = [];
let green = 0;
for await (const [title, { status, report }] of humanEvalPack()) {
  const isGreen = report.checks?.every(({ exitCode }) => exitCode === 0);
  green += Number(isGreen === true);
  if (status === "passed") continue;
  console.error(`${title}: ${isGreen ? report.findings[0]?.message : "its own checks fail"}`);
  if (isGreen) refusals.push(report.findings[0]?.kind ?? "checks");
}
printTable([
  ["Fixes whose checks exit 0", "Refused", "For"],
  [green, refusals.length, refusals.sort().join(", ")],
]);
