// A replay: recorded GPT attempts and self-tests go through the real loop, and no model is called.
import { giveUp } from "reflexion-ts";
import { grade } from "reflexion-ts/bench";
import { code } from "reflexion-ts/code";
import { dataPath } from "../data.js";
import { printTable } from "../support.js";
import { type Recorded, recordedRuns } from "./recorded.js";

/** The hidden tests stay out: the loop gets the prompt, the attempts in order, and the model's test. */
async function replay({ prompt, implementations = [], test_feedback }: Recorded): Promise<string> {
  const attempts = implementations.filter((attempt) => attempt !== null);
  const selfTests = new Set(test_feedback.join("\n").match(/^assert .*?(?= # output:|$)/gm));
  const result = await code(prompt, {
    lang: "python",
    actor: (_input, { trial }) => attempts[trial - 1] ?? giveUp("The recordings have run out."),
    selfTests: [...selfTests],
  });
  // Where the loop had nothing to test with, a user has the first attempt.
  return result.output ?? attempts[0] ?? "";
}

const totals = new Map<string, number[]>();
for (const { file, pairs } of await recordedRuns()) {
  const model = /^agent-evals\/(.*)\.run/.exec(file)?.[1];
  if (!model) continue;
  const samples = [];
  for (const [row] of pairs)
    samples.push({ task_id: row.task_id ?? row.name, solution: await replay(row) });
  const { passed } = await grade(dataPath(`recorded/${file}`), samples);
  const count = (holds: (trials: boolean[], final: boolean) => unknown): number =>
    pairs.filter(([, { trials = [], passes }]) => holds(trials, passes)).length;
  const row = [
    pairs.length,
    count(([first]) => first),
    count((_, final) => final),
    passed,
    count((trials) => trials.includes(true)),
  ];
  totals.set(
    model,
    row.map((value, index) => value + (totals.get(model)?.[index] ?? 0)),
  );
}
printTable([
  ["Model", "Tasks", "First attempt", "The published loop", "This loop", "Best possible"],
  ...Array.from(totals, ([model, row]) => [model, ...row]),
]);
