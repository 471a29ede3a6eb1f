// `bench` on a real model: compare.ts DATA SUITE TASKS [STRATEGIES]. It resumes after a kill.
import { writeFileSync } from "node:fs";
import { type BenchOptions, bench, toMarkdown } from "reflexion-ts/bench";
import { dataPath } from "../data.js";
import { remembered } from "./remembered.js";

const SUITES: Record<string, [file: string, options: BenchOptions]> = {
  humaneval: ["code/HumanEval.jsonl.gz", { selfTests: 0 }],
  mbpp: ["code/sanitized-mbpp.json", {}],
  hotpotqa: ["qa/hotpot_distractor_sample100.json", { qaMode: "supporting" }],
  "hotpotqa-oracle": [
    "qa/hotpot_distractor_sample100.json",
    { qaMode: "supporting", oracle: true },
  ],
};
const ALL = "single,retry,last-attempt,reflexion,last-attempt-and-reflexion,auto";

const [suite = "", limit = "20", strategies = ALL] = process.argv.slice(3);
const [file, options] = SUITES[suite] ?? [];
if (!file) throw new Error(`The suites are ${Object.keys(SUITES).join(", ")}.`);

const report = await bench(dataPath(file), {
  ...options,
  model: remembered("local:HuggingFaceTB/SmolLM2-1.7B-Instruct"),
  strategies: strategies.split(","),
  limit: Number(limit),
  seed: 1,
  maxOutputTokens: 512,
  onProgress: ({ done, total }) => console.error(`${done} of ${total}`),
});
writeFileSync(`.cache/${suite}-${limit}.json`, JSON.stringify(report));
console.log(toMarkdown(report));
