// ReAct on HotpotQA, where the gold answer decides each retry: questions.ts DATA SPLIT QUESTIONS [STRATEGY…]
import { readFileSync, writeFileSync } from "node:fs";
import { bench, toMarkdown } from "../../src/bench/index.js";
import { openStore } from "../../src/index.js";
import { cachedModel } from "../cached-model.js";
import { dataPath } from "../data.js";

const DEVELOPMENT = 60;

const [split, count, ...strategies] = process.argv.slice(3);
const all = JSON.parse(readFileSync(dataPath("qa/hotpot_distractor_sample100.json"), "utf8"));
const asked = all.slice(split === "test" ? DEVELOPMENT : 0).slice(0, Number(count));
// One question carries every page, so that each split searches the same thousand.
const context = all.flatMap((row: { context: unknown[] }) => row.context);
const file = `.cache/hotpot-${split}.json`;
writeFileSync(file, JSON.stringify([{ ...asked[0], context }, ...asked.slice(1)]));

const store = await openStore(":memory:");
const report = await bench(file, {
  model: cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/questions.jsonl"),
  store,
  seed: 1,
  qaMode: "react",
  oracle: true,
  concurrency: 1,
  maxOutputTokens: 60,
  budget: { trials: 3 },
  strategies: strategies.length > 0 ? strategies : ["single", "retry", "reflexion"],
  onProgress: ({ done, total }) => console.error(`${done} of ${total}`),
});
console.log(toMarkdown(report));
for (const { taskId, runId, strategy } of report.results.filter(
  (each) => each.strategy !== "single",
)) {
  const { question, answer } = asked.find(({ _id }: { _id: string }) => _id === taskId);
  const end = (await store.runs.get(runId))?.events.at(-1);
  const result = end?.type === "run-end" ? end.result : undefined;
  const trials = result?.trials.map(
    ({ output, reflection }) => `${output} ${reflection?.split("\n")[1] ?? ""}`,
  );
  console.log(
    `${strategy} ${result?.status}: ${question} (${answer})\n   ${trials?.join("\n   ")}`,
  );
}
