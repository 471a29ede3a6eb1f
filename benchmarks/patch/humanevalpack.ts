// The built-in actor of `fix` on buggy programs, each in a git repository. Resumes after a kill.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fix } from "reflexion-ts/patch";
import type { FixResult } from "../../src/gate/result.js";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";

const EVERY = 8;
const maxTrials = Number(process.argv[3] ?? 2);
const model = process.argv[4] ?? "local:HuggingFaceTB/SmolLM2-1.7B-Instruct";

type Row = Record<
  "task_id" | "declaration" | "buggy_solution" | "entry_point" | "test" | "docstring",
  string
>;
const rows = (await rowsOf<Row>("code/humanevalpack-python.jsonl")).filter(
  (_, index) => index % EVERY === 0,
);

const results: FixResult[] = [];
for (const { task_id, declaration, buggy_solution, entry_point, test, docstring } of rows) {
  const runId = `${task_id.replace("/", "-")}-${maxTrials}`;
  const cwd = join(".cache/fix", runId);
  if (!existsSync(cwd)) {
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, "solution.py"), declaration + buggy_solution);
    // A bug may be an endless loop.
    writeFileSync(
      join(cwd, "test_solution.py"),
      `import signal\nsignal.alarm(3)\nfrom solution import *\n${test.trim()}\n`,
    );
    execFileSync("git", ["init", "--quiet"], { cwd });
  }
  const result = await fix(`Fix the bug in ${entry_point}. It should do this:\n${docstring}`, {
    ...{
      model,
      cwd,
      runId,
      store: ".cache/fix.db",
      lessons: false,
      check: "python3 test_solution.py",
    },
    ...{ strategy: "last-attempt", budget: { trials: maxTrials }, maxOutputTokens: 250, seed: 1 },
  });
  console.error(
    `${task_id}: ${result.trials.map(({ verdict, failure }) => failure?.slice(0, 30) ?? verdict.status).join(", ")} (${result.stopReason})`,
  );
  results.push(result);
}

const count = (holds: (result: FixResult) => unknown): number => results.filter(holds).length;
const trials = results.flatMap((result) => result.trials);
printTable([
  ["Programs", "Fixed at once", "Fixed", "Unjudged", "Trials with no usable change", "Tokens"],
  [
    results.length,
    count(({ status, bestTrial }) => status === "passed" && bestTrial === 1),
    count(({ report }) => report.applied),
    count(({ status }) => status === "unjudged"),
    `${trials.filter(({ failure }) => failure).length} of ${trials.length}`,
    results.reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0),
  ],
]);
