// One intent of SNIPS on SmolLM3, as a stream under an error of 10%: records.ts DATA INTENT [ROWS]
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isEqual } from "../../src/core/equality.js";
import { cachedModel } from "../cached-model.js";
import { rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { HEADING, runStream, shuffled, summary } from "./stream.js";

type Utterance = { intent: string; text: string; slots: Record<string, string> };

const [, intent = "", count = "300"] = process.argv.slice(2);
const STANDING = 40;
const all = [
  ...(await rowsOf<Utterance>("snips/train.jsonl")),
  ...(await rowsOf<Utterance>("snips/test.jsonl")),
];
const rows = shuffled(
  all.filter((row) => row.intent === intent),
  1,
);
const names = [...new Set(rows.flatMap(({ slots }) => Object.keys(slots)))];

// The memory file that `learn` would write from the first rows, but with no nearest examples, which cost most to read.
const file = join(mkdtempSync(join(tmpdir(), "records-")), "memory.jsonl");
const lines = [
  { kind: "settings", examples: 1, standing: STANDING },
  ...rows
    .slice(0, STANDING)
    .map(({ text, slots }) => ({ task: text, output: JSON.stringify(slots) })),
];
writeFileSync(file, lines.map((line) => JSON.stringify({ ...line, program: intent })).join("\n"));

const items = rows.slice(STANDING, STANDING + Number(count)).map(({ text, slots }) => ({
  row: { task: text },
  answer: slots,
  isRight: (output: unknown) => isEqual(output, slots),
}));
const deliveries = await runStream(
  items,
  {
    model: cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/confidence.jsonl"),
    program: intent,
    instructions: `Fill the slots of this ${intent} request. Copy each value from the request, and leave out a slot that it does not fill.`,
    schema: {
      type: "object",
      properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
      additionalProperties: false,
    },
    ...{ maxError: 0.1, temperature: 0, seed: 1, concurrency: 1, timeoutSeconds: 1800 },
    lessons: { file, exampleTokens: 1 },
  },
  25,
);
printTable([
  ["", ...HEADING, "Drafts that are right"],
  ...[deliveries, deliveries.slice(-100)].map((some) => [
    `last ${some.length}`,
    ...summary(some),
    some.filter(({ isRight }) => isRight).length,
  ]),
]);
