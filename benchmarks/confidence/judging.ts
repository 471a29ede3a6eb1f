// GPT-4's recorded verdicts on short answers, held to people's: judging.ts DATA [MAX_ERROR]
import type { Model } from "reflexion-ts";
import { program, rubric } from "reflexion-ts";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { HEADING, runStream, shuffled, summary } from "./stream.js";

type Judged = Record<"Question" | "Model answer" | "Acceptable?" | "Gold answers", string>;

const keyOf = (question: string, answer: string): string => `${question.trim()}\n${answer.trim()}`;
const byAnswer = async (name: string): Promise<Map<string, Judged>> =>
  new Map(
    (await rowsOf<Judged>(`judging/NQ301_${name}.tsv`))
      .filter((row) => row["Model answer"]?.trim())
      .map((row) => [keyOf(row.Question, row["Model answer"]), row]),
  );
const [people, gpt4, golds] = [
  await byAnswer("human"),
  await byAnswer("gpt-4"),
  await byAnswer("BEM"),
];

const recorded: Model = {
  id: "recorded:gpt-4",
  async generate({ messages }) {
    const prompt = messages.at(-1)?.content ?? "";
    const [, question = "", output = ""] =
      /Task:\n"""\nQuestion: (.*)[\s\S]*\nOutput:\n"{3,}\n([\s\S]*)\n"{3,}/.exec(prompt) ?? [];
    const verdict = gpt4.get(keyOf(question, output));
    if (!verdict) throw new Error(`No verdict was recorded for ${question}: ${output}`);
    const score = verdict["Acceptable?"] === "Yes" ? 10 : 0;
    return {
      text: JSON.stringify({ issues: [], score }),
      finish: "stop",
      inputTokens: 0,
      outputTokens: 0,
    };
  },
};

const rows = [...people].flatMap(([key, row]) =>
  gpt4.has(key) && golds.has(key)
    ? {
        task: `Question: ${row.Question.trim()}\nKnown answers: ${golds.get(key)?.["Gold answers"]}`,
        draft: row["Model answer"].trim(),
        verdict: row["Acceptable?"] === "Yes",
      }
    : [],
);
const options = {
  model: recorded,
  critic: rubric("The output answers the question rightly."),
  budget: { trials: 1 },
};
const { message, passes, wrongPasses } = await program({ name: "answers", ...options }).evaluate(
  rows,
);
console.log(`${message} Of ${passes} passes, ${wrongPasses} are wrong.`);

const table: unknown[][] = [["Seed", "Of the judge's passes", HEADING[0], HEADING[2]]];
for (const seed of [1, 2, 3]) {
  // A question's answers come together, so that none is judged after a review of its neighbour.
  const order = shuffled([...new Set(rows.map(({ task }) => task))], seed);
  const items = rows
    .toSorted((a, b) => order.indexOf(a.task) - order.indexOf(b.task))
    .map(({ verdict, ...row }) => ({ row, isRight: () => verdict }));
  const maxError = Number(process.argv[3] ?? 0.05);
  const passed = (await runStream(items, { ...options, maxError, seed })).filter(
    ({ hasFailed }) => !hasFailed,
  );
  for (const [name, some] of [
    ["all", passed],
    ["last 250", passed.slice(-250)],
  ] as const)
    table.push([seed, name, summary(some)[0], summary(some)[2]]);
}
printTable(table);
