// Banking77 on SmolLM3: `learn` on 1,000 training messages, then `eval` on 150 test messages and 350 more. labels.ts DATA
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "reflexion-ts";
import { cachedModel } from "../cached-model.js";
import { banking77, itemsOf } from "../memory/banking77.js";
import type { Item } from "../memory/task-set.js";
import { shuffled } from "./stream.js";

const { training, development, test } = await banking77();
const rowsOf = (items: Item[]): { task: string; answer: string }[] =>
  items.map(({ task, answer }) => ({ task, answer }));
const rows = rowsOf([...training, ...development].slice(0, 1000));
const intent = program({
  name: "intent",
  instruction: "Name the intent of this message to a bank.",
  output: { enum: [...new Set(rows.map(({ answer }) => answer))].sort() },
  model: cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/confidence.jsonl"),
  ...{ temperature: 0, seed: 1, store: join(mkdtempSync(join(tmpdir(), "labels-")), "store") },
  lessons: { file: join(mkdtempSync(join(tmpdir(), "labels-")), "memory.jsonl") },
});

const { baseline, candidates, memoryAlone, learned } = await intent.learn(rows, {
  methods: ["examples"],
  heldOut: 50,
});
console.log(JSON.stringify({ baseline, candidates, memoryAlone, learned }));
const seen = new Set([...rows, ...test].map(({ task }) => task));
const others = shuffled(await itemsOf("test"), 1).filter(({ task }) => !seen.has(task));
for (const items of [test, others.slice(0, 350)]) {
  const { message, memoryAlone, usage } = await intent.evaluate(rowsOf(items));
  console.log(message, JSON.stringify({ memoryAlone: memoryAlone?.right, ...usage }));
}
