// How long memory takes to answer, and how often it is right, by the number of examples: speed.ts DATA [SIZE...]
import { exampleBook, openStore } from "reflexion-ts";
import { memoryOf } from "../../src/memory/memory.js";
import { rowsOf } from "../data.js";
import { median, printTable, timed } from "../support.js";
import { shuffled } from "./stream.js";

type Message = Record<"text" | "category", string>;
const train = shuffled(await rowsOf<Message>("banking77/train.csv"), 1);
const test = shuffled(await rowsOf<Message>("banking77/test.csv"), 1).slice(0, 1000);
const labels = [...new Set(train.map(({ category }) => category))];
const signal = new AbortController().signal;
const caller = {
  notice: console.error,
  controls: { signal, onNotice: console.error, onProgress: () => {} },
};

const table: unknown[][] = [
  ["Examples", "Embedder", "Right of 1,000", "First answer, s", "Later answers, ms"],
];
for (const size of process.argv.length > 3
  ? process.argv.slice(3).map(Number)
  : [300, 1000, 10_000]) {
  const store = await openStore(":memory:");
  // Beyond the data, each message comes again with a number.
  const examples = new Map(
    Array.from({ length: size }, (_, at) => {
      const { text, category } = train[at % train.length] as Message;
      return [`${text.replace(/\s+/g, " ").trim()}${at < train.length ? "" : ` ${at}`}`, category];
    }),
  );
  await exampleBook(store).import(
    Array.from(examples, ([task, output]) => JSON.stringify({ task, output })).join("\n"),
  );
  for (const embedder of size > train.length ? ["none"] : ["none", "local"]) {
    const memory = memoryOf(store, { embedder });
    const times: number[] = [];
    let right = 0;
    for (const { text, category } of test)
      times.push(
        await timed(async () => {
          const guess = await memory.guessing?.({ labels }).guess?.({ task: text }, caller);
          right += Number(guess?.ranked[0]?.[0] === category);
        }),
      );
    table.push([
      size,
      embedder,
      right,
      ((times[0] ?? 0) / 1000).toFixed(1),
      median(times).toFixed(1),
    ]);
  }
  await store.close();
}
printTable(table);
