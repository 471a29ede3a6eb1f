// A made-up stream of tickets for three teams, and a model and a reviewer for it.
import { seeded } from "../../benchmarks/support.js";
import { batch, reviewRows } from "../../src/batch/index.js";
import { waiting } from "../../src/index.js";
import { scriptedModel } from "../../src/testing/index.js";

const WORDS = {
  billing: ["invoice", "charge", "refund", "payment", "receipt"],
  shipping: ["parcel", "courier", "delivery", "tracking", "package"],
  account: ["password", "login", "profile", "username", "email"],
};
export const TEAMS = Object.keys(WORDS);

export function tickets(count, seed = 1) {
  const random = seeded(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  return Array.from({ length: count }, () => {
    const words = WORDS[pick(TEAMS)];
    const start = pick(["Please check my", "I have a question on the", "Something is off with my"]);
    return {
      task: `${start} ${pick(words)} and ${pick(words)}, order ${Math.floor(1e5 * random())}`,
    };
  });
}

export const teamOf = (text) =>
  TEAMS.find((team) => WORDS[team].some((word) => text.includes(word))) ?? "account";

export const taskIn = (prompt) =>
  /Task:\n"""\n([^"]*)\n"""(?![\s\S]*Task:\n""")/.exec(prompt)?.[1] ?? "";

export const triageModel = (answer = teamOf, id = "scripted:triage") =>
  scriptedModel(({ messages }) => answer(taskIn(messages.at(-1).content)), { id });

export const triage = (store, more = {}) => ({
  store,
  model: triageModel(),
  instructions: "Name the team.",
  schema: { enum: TEAMS },
  maxError: 0.1,
  seed: 1,
  lessons: { embedder: "none" },
  ...more,
});

export async function runAll(rows, options) {
  const results = [];
  for await (const result of batch(rows, options)) results.push(result);
  return results;
}

export async function answerAll(store, truth = teamOf, limit = undefined) {
  const rows = (await waiting({ store, limit })).map(({ runId, task }) => ({
    runId,
    answer: truth(task),
  }));
  return reviewRows(rows, { store });
}

/** Rounds of 40, each answered, until outputs pass by themselves. */
export async function earn(options, rounds = 3) {
  for (let round = 1; round <= rounds; round++) {
    await runAll(tickets(40, 100 * round), options);
    await answerAll(options.store);
  }
}
