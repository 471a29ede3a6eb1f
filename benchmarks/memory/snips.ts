// Two intents of SNIPS as programs: `evaluate` before and after `learn`, beside a list of the values seen.
// npx tsx benchmarks/memory/snips.ts DATA [INTENT...]
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type EvalReport, program } from "reflexion-ts";
import { rowsOf } from "../data.js";
import { remembered } from "../strategies/remembered.js";
import { printTable } from "../support.js";

type Slots = Record<string, string>;
type Utterance = { id: string; intent: string; text: string; slots: Slots };

const [TRAINING, TEST, HELD_OUT] = [100, 60, 20];
const intents = process.argv.length > 3 ? process.argv.slice(3) : ["AddToPlaylist", "RateBook"];
const [train, test] = [
  await rowsOf<Utterance>("snips/train.jsonl"),
  await rowsOf<Utterance>("snips/test.jsonl"),
];
const model = remembered("local:HuggingFaceTB/SmolLM3-3B");

/** With no model: the training rows' values that the text holds as whole words, the longest first, each in its commonest slot. */
function lookUp(text: string, rows: readonly Utterance[]): Slots {
  const counts = new Map<string, number>();
  for (const pair of rows.flatMap(({ slots }) => Object.entries(slots))) {
    const key = JSON.stringify([pair[0], pair[1].trim().toLowerCase()]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const known = Array.from(
    counts,
    ([key, count]) => [...(JSON.parse(key) as [string, string]), count] as const,
  );
  const slots: Slots = {};
  let rest = ` ${text.toLowerCase().replace(/[.,!?](?= |$)/g, "")} `;
  for (const [slot, value] of known.sort((a, b) => b[1].length - a[1].length || b[2] - a[2])) {
    if (slot in slots || !rest.includes(` ${value} `)) continue;
    slots[slot] = value;
    rest = rest.replace(` ${value} `, " | ");
  }
  return slots;
}

const table: unknown[][] = [["Intent", "", "Whole records", "Filled slots"]];
for (const intent of intents) {
  const first = (rows: Utterance[], count: number): Utterance[] =>
    rows.filter((row) => row.intent === intent).slice(0, count);
  const [training, testing] = [first(train, TRAINING), first(test, TEST)];
  const names = new Set(first(train, train.length).flatMap(({ slots }) => Object.keys(slots)));
  const properties = Object.fromEntries(Array.from(names, (name) => [name, { type: "string" }]));
  const slots = program<string, Slots>({
    name: intent,
    instruction: `Fill the slots of this ${intent} request. Copy each value from the request, and leave out a slot that it does not fill.`,
    output: { type: "object", properties, additionalProperties: false },
    ...{ model, temperature: 0, seed: 1, timeoutSeconds: 1800 },
    ...{ taskColumn: "text", answerColumn: "slots" },
    lessons: { file: join(mkdtempSync(join(tmpdir(), "snips-")), "memory.jsonl") },
  });
  const note = async (name: string, work: () => Promise<EvalReport>): Promise<void> => {
    const { right, total, filled } = await work();
    table.push([intent, name, `${right} of ${total}`, `${filled.right} of ${filled.total}`]);
    console.error(table.at(-1)?.join(" · "));
  };
  await note("no model", () =>
    slots.evaluate(testing, { actor: ({ task }) => lookUp(`${task}`, training) }),
  );
  await note("before", () => slots.evaluate(testing));
  console.error(
    (await slots.learn(training, { methods: ["examples"], heldOut: HELD_OUT })).message,
  );
  await note("after", () => slots.evaluate(testing));
}
printTable(table);
