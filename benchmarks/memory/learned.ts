// What `learn` gains on public tasks, with serve.ts running:
//   learned.ts DATA development|test SET:ARM[:TASKS[:TRAINING_TASKS]]...
// An arm learns from the training tasks alone, and then each task of the split gets one trial with
// the file that it wrote. No test task's answer reaches a prompt.
import { existsSync, rmSync } from "node:fs";
import { tokensOf } from "../../src/core/budget.js";
import { solve } from "../../src/index.js";
import { type LearnOptions, type LearnReport, learn } from "../../src/learn/index.js";
import { mcNemar, pairedDifference, sum } from "../../src/measure/statistics.js";
import { banking77 } from "./banking77.js";
import { geoquery } from "./geoquery.js";
import { SERVED } from "./model.js";
import type { Item, TaskSet } from "./task-set.js";

const SETS: Record<string, () => Promise<TaskSet>> = {
  geoquery: () => geoquery("questionSplit"),
  "geoquery-unseen": () => geoquery("querySplit"),
  banking77,
};

/** `answers` is whether the training rows have their right answers, or only a check that says right or wrong. */
const ARMS: Record<string, { answers: boolean; options: LearnOptions }> = {
  examples: { answers: true, options: { methods: ["examples"], heldOut: 20 } },
  lessons: { answers: true, options: { methods: ["lessons"], heldOut: 40 } },
  all: { answers: true, options: { heldOut: 30 } },
  "right-or-wrong": {
    answers: false,
    options: { methods: ["examples"], heldOut: 40, strategy: "retry" },
  },
};

async function learnFrom(
  { training, embedder, options: common }: TaskSet,
  arm: string,
  file: string,
): Promise<LearnReport> {
  const { answers, options } = ARMS[arm] ?? { answers: undefined, options: undefined };
  if (!options) throw new Error(`The arms are none, ${Object.keys(ARMS).join(", ")}.`);
  const items = new Map(training.map((item) => [item.id, item]));
  const rows = training.map(({ id, task, answer }) => ({ id, task, ...(answers && { answer }) }));
  rmSync(file, { force: true });
  return learn(rows, {
    ...SERVED,
    ...common,
    ...options,
    embedder,
    file,
    concurrency: 1,
    criticFor:
      ({ id }) =>
      ({ output }) =>
        (items.get(`${id}`) as Item).isRight(output) || {
          passed: false,
          feedback: "That answer is wrong.",
        },
    onProgress: ({ stage, done, total }) =>
      done === total && console.error(`${new Date().toTimeString().slice(0, 8)} ${stage}`),
  });
}

async function firstTrials(
  { options }: TaskSet,
  items: Item[],
  file?: string,
): Promise<{ passed: boolean[]; tokens: number }> {
  const passed: boolean[] = [];
  let tokens = 0;
  for (const { task, isRight } of items) {
    const { status, usage, stopReason, message } = await solve(task, {
      ...SERVED,
      ...options,
      strategy: "single",
      lessons: file ? { file } : false,
      critic: ({ output }) => isRight(output),
    });
    if (stopReason === "error") throw new Error(message);
    passed.push(status === "passed");
    tokens += tokensOf(usage);
  }
  return { passed, tokens: Math.round(tokens / items.length) };
}

const [split, ...wanted] = process.argv.slice(3);
for (const each of wanted) {
  const [name = "", arm = "none", count = "150", trainingCount = "Infinity"] = each.split(":");
  const set = await SETS[name]?.();
  if (!set) throw new Error(`The sets are ${Object.keys(SETS).join(", ")}.`);
  const items = (split === "test" ? set.test : set.development).slice(0, Number(count));
  const file = `.cache/memory/${name}-${arm}.jsonl`;
  const training = set.training.slice(0, Number(trainingCount));
  const report = arm === "none" ? undefined : await learnFrom({ ...set, training }, arm, file);
  if (report) console.error(JSON.stringify(report));
  const { passed, tokens } = await firstTrials(set, items, existsSync(file) ? file : undefined);
  // On a slow machine the run without memory is a long way off.
  console.error(
    `${name}:${arm} passed ${sum(passed.map(Number))} of ${items.length}, with ${tokens} tokens a task`,
  );
  const without = await firstTrials(set, items);
  const wins = passed.filter((pass, at) => pass && !without.passed[at]).length;
  const losses = passed.filter((pass, at) => !pass && without.passed[at]).length;
  const gain = pairedDifference(passed, without.passed);
  console.log(
    JSON.stringify({
      set: name,
      split,
      arm,
      adopted: report?.adopted,
      tasks: items.length,
      passes: sum(passed.map(Number)),
      withoutMemory: sum(without.passed.map(Number)),
      gain,
      p: mcNemar(wins, losses),
      tokens,
      tokensWithoutMemory: without.tokens,
      trainingTokens: report && tokensOf(report.usage),
    }),
  );
}
