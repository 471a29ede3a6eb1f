// Us beside Ax on GeoQuery, with serve.ts running: peer.ts DATA TRAINING_TASKS TEST_TASKS [METHOD...]
// Each has the same model, instructions and training tasks, with their right answers. Ax is
// installed in .cache/peers.
import { rmSync } from "node:fs";
import { tokensOf } from "../../src/core/budget.js";
import { type Result, review, type SolveOptions, solve } from "../../src/index.js";
import { learn } from "../../src/learn/index.js";
import { importWithAx } from "../ax.js";
import { geoquery } from "./geoquery.js";
import { SERVED } from "./model.js";

type Answerer = (task: string) => Promise<string>;

const [trainingSize = 0, testSize = 0] = process.argv.slice(3, 5).map(Number);
const set = await geoquery("questionSplit");
const [training, test] = [set.training.slice(0, trainingSize), set.test.slice(0, testSize)];
let tokens = 0;

const options = { ...SERVED, ...set.options };

/** One trial. The critic always fails it, so that no unchecked answer becomes an example. */
async function ask(task: string, memory: Partial<SolveOptions>): Promise<Result<string>> {
  const result = await solve(task, {
    ...options,
    ...memory,
    strategy: "single",
    critic: () => false,
  });
  if (result.stopReason === "error") throw new Error(result.message);
  tokens += tokensOf(result.usage);
  return result;
}

/** Each training task is run, and then corrected, as a person would do it. */
async function reviewed(): Promise<Answerer> {
  const store = ".cache/memory/peer/";
  rmSync(store, { force: true, recursive: true });
  for (const { task, answer } of training) {
    const { runId } = await ask(task, { store, lessons: false });
    await review(runId, { store, correct: answer });
  }
  return async (task) =>
    (await ask(task, { store, lessons: { examples: 6, learn: false } })).output ?? "";
}

async function learned(): Promise<Answerer> {
  const file = ".cache/memory/peer.jsonl";
  rmSync(file, { force: true });
  const rows = training.map(({ id, task, answer }) => ({ id, task, answer }));
  const report = await learn(rows, {
    ...options,
    file,
    methods: ["examples"],
    heldOut: Math.round(trainingSize / 2),
    concurrency: 1,
    criticFor:
      (row) =>
      ({ output }) =>
        training.some(({ id, isRight }) => id === row.id && isRight(output)),
  });
  tokens += tokensOf(report.usage);
  const lessons = report.adopted && { file };
  return async (task) => (await ask(task, { lessons })).output ?? "";
}

async function peer(method: string): Promise<Answerer> {
  const counting: typeof fetch = async (url, request) => {
    const response = await fetch(url, request);
    const { usage } = (await response.clone().json()) as { usage?: { total_tokens: number } };
    tokens += usage?.total_tokens ?? 0;
    return response;
  };
  const { trainAx } = await importWithAx<{
    trainAx(method: string, options: object): Promise<Answerer>;
  }>("benchmarks/memory/ax.mjs");
  return trainAx(method, {
    baseUrl: SERVED.baseUrl,
    fetch: counting,
    instructions: set.options.instructions,
    training,
  });
}

const TRAINERS: Record<string, () => Promise<Answerer>> = {
  review: reviewed,
  learn: learned,
  bootstrap: () => peer("bootstrap"),
  playbook: () => peer("playbook"),
};

const wanted = process.argv.slice(5);
for (const name of wanted.length > 0 ? wanted : Object.keys(TRAINERS)) {
  const train = TRAINERS[name];
  if (!train) throw new Error(`The methods are ${Object.keys(TRAINERS).join(", ")}.`);
  tokens = 0;
  const answer = await train();
  const trainingTokens = tokens;
  let passes = 0;
  for (const { task, isRight } of test) passes += Number(isRight(await answer(task)));
  const tokensATask = Math.round((tokens - trainingTokens) / test.length);
  console.log(JSON.stringify({ name, passes, tasks: test.length, trainingTokens, tokensATask }));
}
