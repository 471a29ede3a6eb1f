// Our verdicts beside those of node and pytest, on generated files: real-runners.ts [COUNT] [SEED].
import { printTable } from "../support.js";
import { compareGenerated } from "./generated.js";

const [count = 150, seed = 1] = process.argv.slice(2).map(Number);
const table: unknown[][] = [
  ["", "Files", "The runner fails", "We pass those", "We do not pass the others"],
];
for (const lang of ["javascript", "python"] as const) {
  let [failing, wrongPasses, refused] = [0, 0, 0];
  for await (const { source, tests, ours, real } of compareGenerated(lang, count, seed)) {
    failing += Number(real === "failed");
    if ((ours === "passed") === (real === "passed")) continue;
    if (ours === "passed") wrongPasses++;
    else refused++;
    console.error(`Ours: ${ours}. Real: ${real}.\n${source}${tests}`);
  }
  table.push([lang, count, failing, wrongPasses, refused]);
}
printTable(table);
