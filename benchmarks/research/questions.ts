// Research on a real model, with default settings: questions.ts DATA SET development|test [FROM TO]
// It prints each answer, and then the counts. Replies are kept under .cache/.
import { openStore } from "../../src/index.js";
import type { Gathered } from "../../src/jobs/research/evidence.js";
import { research } from "../../src/research/index.js";
import { cachedModel } from "../cached-model.js";
import { repeats, SETS, type Split } from "./question-sets.js";

const [name = "", split = "development", from, to] = process.argv.slice(3);
const set = await SETS[name]?.(split as Split);
if (!set) throw new Error(`The sets are ${Object.keys(SETS).join(", ")}.`);
const { docs, persona, isRight } = set;
const model = cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/research/replies.jsonl");
const store = await openStore(`.cache/research/${name}`);

const counts: Record<string, number> = {};
for (const [at, { question, gold, files = [] }] of set.questions.entries()) {
  if (at < Number(from ?? 0) || at >= Number(to ?? Number.POSITIVE_INFINITY)) continue;
  const options = { model, docs, persona, store, lessons: false } as const;
  const { output, status, trials, usage, message } = await research(question, options);
  const holds = (answer = ""): boolean => gold !== undefined && isRight(answer, gold);
  const hasEvidence = (state: unknown): boolean =>
    files.length > 0 &&
    files.every((file) => (state as Gathered)?.sources.some((each) => each.file === file));
  const [right, passed] = [holds(output?.answer), status === "passed"];
  const measures = {
    questions: 1,
    right,
    rightAndPassed: right && passed,
    wordForWordAndPassed: passed && gold !== undefined && repeats(output?.answer ?? "", gold),
    wrongAndPassed: !right && passed,
    rightInRound1: holds(trials[0]?.output.answer),
    evidenceInRound1: hasEvidence(trials[0]?.state),
    evidenceAtEnd: hasEvidence(trials.at(-1)?.state),
    tokens: usage.inputTokens + usage.outputTokens,
  };
  for (const [key, value] of Object.entries(measures)) counts[key] = (counts[key] ?? 0) + +value;
  const faults = [...(output?.gaps ?? [message]), ...(output?.unsupported ?? [])];
  console.log(
    `${at} ${right ? "right" : "WRONG"} ${status}, ${trials.length} trials, ${measures.tokens} tokens: ${question}`,
  );
  for (const line of [
    `Gold: ${gold}`,
    ...(output?.answer.split(/\n+/) ?? []),
    ...faults.map((each) => `! ${each}`),
  ])
    console.log(`    ${line}`);
}
console.log(JSON.stringify(counts));
await store.close();
