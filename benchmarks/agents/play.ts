// An agent on a world's games: play.ts DATA WORLD SPLIT GAMES [--random] [--memory KIND] [--steps N] [--skip GAMES] [--trace]
// Its memory holds `demonstrations`, its own `wins`, or `nothing`. Both strategies go on from one first trial.
import { parseArgs } from "node:util";
import { play } from "../../src/agents/index.js";
import { hash } from "../../src/core/hash.js";
import { exampleBook, type Model, openStore, type Result, solve } from "../../src/index.js";
import { optionsOf } from "../../src/prompts/options.js";
import type { AgentStep } from "../../src/prompts/trajectory.js";
import { cachedModel } from "../cached-model.js";
import { type Split, WORLDS } from "./worlds.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    random: { type: "boolean" },
    memory: { type: "string", default: "demonstrations" },
    strategies: { type: "string", default: "reflexion,retry" },
    steps: { type: "string", default: "30" },
    skip: { type: "string", default: "0" },
    trace: { type: "boolean" },
  },
});
const [, name = "", split, count] = positionals;
const world = WORLDS[name];
if (!world) throw new Error(`The worlds are ${Object.keys(WORLDS).join(", ")}.`);

let draws = 0;
/** The baseline: the same machinery, with every choice drawn by lot. */
const byLot: Model = {
  id: "lot",
  async generate({ schema }) {
    const options = optionsOf(schema) ?? [""];
    const draw = Number.parseInt(hash(draws++).slice(0, 8), 16);
    return {
      text: options[draw % options.length] as string,
      finish: "stop",
      inputTokens: 0,
      outputTokens: 0,
    };
  },
};
const model = values.random
  ? byLot
  : cachedModel("local:HuggingFaceTB/SmolLM3-3B", ".cache/agents.jsonl");

const store = await openStore(":memory:");
if (values.memory === "demonstrations")
  for (const { goal, actions } of await world.demonstrations())
    await exampleBook(store).add(goal, JSON.stringify(actions));

const strategies = values.strategies.split(",") as ("reflexion" | "retry")[];
const totals = strategies.map((strategy) => ({
  strategy,
  wonWithin: [0, 0, 0],
  steps: 0,
  tokens: 0,
  calls: 0,
}));
const stepsOf = ({ trace }: { trace?: unknown }): AgentStep[] => trace as AgentStep[];
const first = { steps: 0, tokens: 0 };
const started = performance.now();

const games = world.games(split as Split).slice(Number(values.skip));
for (const { id, open } of games.slice(0, Number(count))) {
  const game = await open();
  const run = (options: object): Promise<Result<string[]>> =>
    solve(game.goal, {
      model,
      store,
      seed: 1,
      budget: { trials: 3 },
      lessons: { examples: values.memory === "nothing" ? 0 : 1, learn: values.memory === "wins" },
      ...play(game, { maxSteps: Number(values.steps) }),
      ...options,
    });
  const single = await run({ strategy: "single" });
  const [firstTrial] = single.trials;
  if (!firstTrial) throw new Error(single.message);
  first.steps += stepsOf(firstTrial).length;
  first.tokens += single.usage.inputTokens + single.usage.outputTokens;
  for (const total of totals) {
    const isOver = single.status === "passed";
    const result = isOver ? single : await run({ strategy: total.strategy, firstTrial });
    if (result.stopReason === "error") throw new Error(result.message);
    const { trials, status } = result;
    for (const { usage } of new Set([single, result])) {
      total.tokens += usage.inputTokens + usage.outputTokens;
      total.calls += usage.calls;
    }
    total.steps += trials.flatMap(stepsOf).length;
    if (status === "passed")
      total.wonWithin = total.wonWithin.map((won, at) => won + Number(trials.length <= at + 1));
    if (isOver && total !== totals[0]) continue;
    console.log(
      id,
      game.goal,
      total.strategy,
      status,
      trials.map((trial) => stepsOf(trial).length).join("+"),
    );
    for (const trial of values.trace && total === totals[0] ? trials : [])
      console.log(
        `   ${stepsOf(trial)
          .map(({ action }) => action)
          .join("; ")}${trial.reflection ? `\n   ${trial.reflection}` : ""}`,
      );
  }
  game.close();
}
console.log(
  JSON.stringify({ first, totals, seconds: Math.round((performance.now() - started) / 1000) }),
);
