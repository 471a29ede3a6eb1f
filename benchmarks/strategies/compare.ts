// `single`, `retry` and `auto` on a real model: compare.ts DATA SUITE:TASKS… It resumes after a kill.
import { writeFileSync } from "node:fs";
import { type TaskOutcome, toMarkdown } from "reflexion-ts/bench";
import { compare } from "../../src/bench/analysis.js";
import { benchSuite } from "./suites.js";

const outcomes: TaskOutcome[] = [];
for (const suite of process.argv.slice(3)) {
  const report = await benchSuite(suite, "test");
  writeFileSync(`.cache/${suite.replace(":", "-")}.json`, JSON.stringify(report));
  console.log(toMarkdown(report));
  outcomes.push(...report.results);
}

const byStrategy = new Map(
  ["single", "retry", "auto"].map((name) => [
    name,
    outcomes.filter(({ strategy }) => strategy === name),
  ]),
);
console.log("All together:");
for (const comparison of compare(byStrategy))
  if (comparison.strategy === "auto") console.log(JSON.stringify(comparison));
