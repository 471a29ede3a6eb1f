// The long chaos test: chaos.ts [TASKS] [SEED]. Needs $POSTGRES_BIN. Exits 1 if a promise is broken.
import { startPostgres } from "../../test/support/postgres.js";
import { printTable } from "../support.js";
import { runChaos } from "./chaos-run.js";

const [tasks = 1000, seed = 1] = process.argv.slice(2).map(Number);
const postgres = await startPostgres();
const { results, inflicted, journaled, passedOnce, resent, lost } = await runChaos(
  postgres,
  tasks,
  12,
  seed,
).finally(postgres.stop);
const inOrder = results.filter(
  ({ id, status }, index) => id === index && status === "passed",
).length;
printTable([Object.keys(inflicted), Object.values(inflicted)]);
printTable([
  [
    "Results",
    "Passed, in order",
    "Runs with one pass",
    "Calls journaled",
    "Sent again",
    "Lost in flight",
  ],
  [results.length, inOrder, passedOnce, journaled, resent, lost],
]);
if (![results.length, inOrder, passedOnce].every((count) => count === tasks) || resent > 0)
  process.exitCode = 1;
