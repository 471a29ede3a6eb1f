// What each of `auto`'s moves wins and costs as a first retry, on the development tasks:
// moves.ts DATA SUITE:TASKS… Its last two columns are the prior in src/strategies/moves.ts.
import type { Contender, TaskOutcome } from "reflexion-ts/bench";
import { SAMPLE_TEMPERATURE } from "../../src/core/move.js";
import { sum } from "../../src/measure/statistics.js";
import { MOVE_NAMES, MOVES, shows } from "../../src/strategies/moves.js";
import { benchSuite } from "./suites.js";

const names = MOVE_NAMES.filter((name) => name !== "escalate");
const strategies = names.map(
  (name): Contender => ({
    name,
    strategy: () => ({
      show: MOVES[name].show,
      ...(!shows(name, "last-attempt") && { temperature: SAMPLE_TEMPERATURE, varyPrompt: true }),
    }),
  }),
);

const retried: TaskOutcome[] = [];
for (const suite of process.argv.slice(3)) {
  const { results } = await benchSuite(suite, "dev", { strategies, budget: { trials: 2 } });
  retried.push(...results.filter(({ trials }) => trials[0]?.status === "failed"));
}

const outcomesOf = (name: string): TaskOutcome[] =>
  retried.filter(({ strategy }) => strategy === name);
const tokensOf = (name: string): number =>
  sum(
    outcomesOf(name).map(
      ({ usage, trials }) => usage.inputTokens + usage.outputTokens - (trials[0]?.tokens ?? 0),
    ),
  );
const passesIn = (outcomes: TaskOutcome[]): number =>
  outcomes.filter(({ status }) => status === "passed").length;
const overall = passesIn(retried) / retried.length;
console.table(
  names.map((move) => {
    const outcomes = outcomesOf(move);
    const passes = passesIn(outcomes);
    return {
      move,
      tries: outcomes.length,
      passes,
      copies: outcomes.filter(({ trials }) => trials[1]?.repeat).length,
      // Half-way to the rate of all moves, as so few tries tell them apart only roughly.
      chance: ((passes / outcomes.length + overall) / 2).toFixed(2),
      tokens: (tokensOf(move) / tokensOf("sample")).toFixed(1),
    };
  }),
);
