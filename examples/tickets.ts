// One workload through `batch`, `bench` and `learn`: tickets go to teams whose names no model can guess.
import { mkdirSync } from "node:fs";
import { detectModel } from "reflexion-ts";
import { batch } from "reflexion-ts/batch";
import { bench } from "reflexion-ts/bench";
import { learn } from "reflexion-ts/learn";

const model = process.env.REFLEXION_MODEL ?? (await detectModel()).model;
const rows = ["lamp", "desk", "chair", "shelf", "rug", "clock", "mirror", "sofa"].flatMap(
  (item) => [
    { task: `My ${item} has not arrived.`, answer: "falcon" },
    { task: `I was charged twice for the ${item}.`, answer: "otter" },
  ],
);
const options = {
  model,
  instructions: "Name the team for this ticket, in one word.",
  maxOutputTokens: 8,
  temperature: 0,
};

const tasks = rows.slice(0, 2).map(({ task, answer }) => ({ task, check: `grep -qi ${answer}` }));
console.log(
  (await bench(tasks, { ...options, strategies: ["single", "retry"] })).recommendation.text,
);

mkdirSync(".cache", { recursive: true });
const { message, file } = await learn(rows, {
  ...options,
  methods: ["examples"],
  heldOut: 8,
  examples: 2,
  file: ".cache/tickets.jsonl",
});
console.log(message);

const results = batch([{ task: "My kettle has not arrived." }], {
  ...options,
  lessons: file ? { file } : false,
  critic: ({ output }) => /^(falcon|otter)$/i.test(output),
});
for await (const { status, output } of results) console.log(`${status}: ${output}`);
