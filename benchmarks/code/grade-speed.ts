// `reflexion grade` beside OpenAI's harness (`pip install human-eval`), each as a whole command.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { dataPath, rowsOf } from "../data.js";
import { median, printTable, timed } from "../support.js";
import type { Recorded } from "./recorded.js";

const ROUNDS = 7;
const DATASET = "code/HumanEval.jsonl.gz";

const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
const samples = join(folder, "samples.jsonl");
const rows = await rowsOf<Recorded>(DATASET);
writeFileSync(
  samples,
  rows
    .map(
      (row) => `${JSON.stringify({ task_id: row.task_id, completion: row.canonical_solution })}\n`,
    )
    .join(""),
);

const peer = `from human_eval.evaluation import evaluate_functional_correctness as grade
print(grade(${JSON.stringify(samples)}, [1], ${availableParallelism()}, 3.0, ${JSON.stringify(dataPath(DATASET))})["pass@1"])`;
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });
const graders: Record<string, () => boolean> = {
  "human-eval, no sandbox": () => run("python3", "-c", peer).trim().endsWith("1.0"),
  "reflexion grade, in bubblewrap": () =>
    JSON.parse(
      run(
        process.execPath,
        "dist/cli/main.js",
        "grade",
        dataPath(DATASET),
        samples,
        "--sandbox",
        "bubblewrap",
        "--json",
      ),
    ).passed === rows.length,
};

const times = new Map(Object.keys(graders).map((name): [string, number[]] => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, allPass] of Object.entries(graders)) {
    const ms = await timed(() => {
      if (!allPass()) throw new Error(`${name} failed a canonical solution.`);
    });
    times.get(name)?.push(ms);
  }
}
const [slowest = 0] = Array.from(times.values(), median);
printTable([
  ["Grader", "Median, s", "Speed"],
  ...Array.from(times, ([name, each]) => [
    name,
    (median(each) / 1000).toFixed(2),
    `${(slowest / median(each)).toFixed(1)}×`,
  ]),
]);
rmSync(folder, { recursive: true });
