// Are our verdicts right? Known solutions, and an independent grading of recorded runs.
import { grade, readCodeDataset, type Sample } from "reflexion-ts/bench";
import { dataPath, rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { recordedRuns } from "./recorded.js";

const known: [name: string, file: string, field: string, as: "completion" | "solution"][] = [
  ["HumanEval, canonical", "code/HumanEval.jsonl.gz", "canonical_solution", "completion"],
  ["MBPP, canonical", "code/sanitized-mbpp.json", "code", "solution"],
  [
    "HumanEvalPack Python, canonical",
    "code/humanevalpack-python.jsonl",
    "canonical_solution",
    "completion",
  ],
  [
    "HumanEvalPack JavaScript, canonical",
    "code/humanevalpack-js.jsonl",
    "canonical_solution",
    "completion",
  ],
  [
    "HumanEvalPack Python, buggy",
    "code/humanevalpack-python.jsonl",
    "buggy_solution",
    "completion",
  ],
  [
    "HumanEvalPack JavaScript, buggy",
    "code/humanevalpack-js.jsonl",
    "buggy_solution",
    "completion",
  ],
  [
    "LeetcodeHard, the paper's solutions",
    "recorded/paper/leetcode-hard-py-40.reflexion.jsonl",
    "solution",
    "solution",
  ],
];
const rows: unknown[][] = [];
for (const [name, file, field, as] of known) {
  const samples = (await rowsOf<Record<string, string>>(file)).map(
    (row) => ({ task_id: row.task_id, [as]: row[field] }) as Sample,
  );
  const { passed, total } = await grade(dataPath(file), samples);
  rows.push([name, `${passed} of ${total}`]);
}
printTable([["Solutions", "Passed"], ...rows]);

const tallies = new Map<string, { agreed: number; total: number }>();
for (const { file, pairs } of await recordedRuns()) {
  const dataset = await readCodeDataset(dataPath(`recorded/${file}`));
  const cases = pairs.flatMap(([row, reference], index) => {
    const problem = dataset.problems[index] as (typeof dataset.problems)[number];
    // In this one file the model's tests are what is judged, on the canonical solution.
    if (reference.tests) {
      return reference.tests.map((expected, n) => ({
        problem: { ...problem, id: `${problem.id} test ${n + 1}`, tests: row.solution?.[n] ?? "" },
        solution: row.canonical_solution,
        expected,
      }));
    }
    const solutions = [row.solution, ...(row.implementations ?? [])] as (string | null)[];
    return [reference.passes, ...(reference.trials ?? [])].map((expected, n) => ({
      problem,
      solution: solutions[n] ?? "",
      expected,
    }));
  });
  const { results } = await grade(
    { ...dataset, problems: cases.map(({ problem }) => problem) },
    cases.map(({ problem, solution }) => ({ task_id: problem.id, solution })),
  );
  const lang = dataset.problems[0]?.lang ?? "";
  const tally = tallies.get(lang) ?? { agreed: 0, total: 0 };
  tallies.set(lang, tally);
  for (const [index, { taskId, passed, detail }] of results.entries()) {
    tally.total++;
    if (passed === cases[index]?.expected) tally.agreed++;
    else console.log(`Differs: ${file}, ${taskId}: ${detail.slice(0, 200)}`);
  }
}
printTable([
  ["Recorded programs", "Verdicts that agree"],
  ...Array.from(tallies, ([lang, { agreed, total }]) => [lang, `${agreed} of ${total}`]),
]);
