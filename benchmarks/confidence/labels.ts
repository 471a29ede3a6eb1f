// Banking77 on SmolLM3: `learn` on 1,000 training messages, then `eval` on 1,000 test messages. labels.ts DATA
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "reflexion-ts";
import { cachedModel } from "../cached-model.js";
import { banking77 } from "../memory/banking77.js";
import type { Item } from "../memory/task-set.js";

const { training, development, test } = await banking77(1000);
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
console.log(
  `Held out: ${baseline?.passes} before, ${candidates[0]?.passes} after, ${memoryAlone} with no model.`,
  learned,
);
const report = await intent.evaluate(rowsOf(test));
console.log(report.message, { memoryAlone: report.memoryAlone?.right, ...report.usage });
