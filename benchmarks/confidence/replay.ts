// Banking77's test messages as a stream from no labels, with recorded replies in place of a model.
// replay.ts DATA [--column gpt-label|none] [--seeds 4,5,6] [--embedder none] [--curve FILE]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Model } from "reflexion-ts";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { drawCurve } from "./curve.js";
import { HEADING, runStream, shuffled, summary } from "./stream.js";

const text = { type: "string" } as const;
const { values } = parseArgs({
  allowPositionals: true,
  options: {
    column: { ...text, default: "gpt-label" },
    seeds: { ...text, default: "4,5,6" },
    embedder: text,
    curve: text,
  },
});
const rows = await rowsOf<Record<"text" | "category", string>>("banking77/recorded.csv");
const labels = [...new Set(rows.map(({ category }) => category))];
// With `none` the reply says nothing, so that only memory can earn a pass.
const replyTo = (row: object): string => Reflect.get(row, values.column) ?? labels[0];
const replies = new Map(rows.map((row) => [row.text.trim(), replyTo(row)]));

const recorded: Model = {
  id: `recorded:${values.column}`,
  async generate({ messages }) {
    const [, task = ""] = /Task:\n"""\n([\s\S]*?)\n"""/.exec(messages.at(-1)?.content ?? "") ?? [];
    return {
      text: replies.get(task.trim()) || "No label.",
      finish: "stop",
      inputTokens: 0,
      outputTokens: 0,
    };
  },
};

const table: unknown[][] = [
  ["Seed", ...HEADING.map((name) => `Last 500: ${name}`), "All: wrong", "Seconds"],
];
for (const seed of values.seeds.split(",")) {
  const items = shuffled(rows, seed).map(({ text: task, category }) => ({
    row: { task },
    answer: category,
    isRight: (output: unknown) => output === category,
  }));
  const started = performance.now();
  const deliveries = await runStream(items, {
    model: recorded,
    program: "intent",
    instructions: "Name the intent of this message to a bank.",
    schema: { enum: labels },
    maxError: 0.05,
    seed: Number(seed),
    lessons: { embedder: values.embedder },
  });
  const seconds = Math.round((performance.now() - started) / 1000);
  table.push([seed, ...summary(deliveries.slice(-500)), summary(deliveries)[2], seconds]);
  if (values.curve && table.length === 2) writeFileSync(values.curve, drawCurve(deliveries));
}
printTable(table);
console.log(
  `The replies alone are wrong on ${rows.filter((row) => replyTo(row) !== row.category).length} of ${rows.length}.`,
);
