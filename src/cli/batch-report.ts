import { once } from "node:events";
import { type BatchResult, replayedResults } from "../batch/tasks.js";
import { addUsage, NO_USAGE } from "../core/budget.js";
import { isResumable } from "../core/result.js";
import { plural, toJson } from "../core/text.js";
import { formatUsage } from "../present/words.js";
import { EXIT, exitStatus } from "./exit.js";
import type { Flags } from "./flags.js";
import { oneLine, print } from "./print.js";
import { Tally } from "./tally.js";

const SHOWN_ERRORS = 5;

/** Prints each result as it comes, and gives the highest exit status. */
export async function reportBatch(
  results: AsyncIterable<BatchResult<unknown>>,
  { batchId, total }: { batchId: string; total: number },
  { quiet, events }: Flags,
): Promise<number> {
  const tally = new Tally(quiet);
  const counts = { passed: 0, failed: 0, unjudged: 0 };
  const summary = (): string =>
    Object.entries(counts)
      .map(([name, count]) => ` · ${count} ${name}`)
      .join("");
  const errors = new Set<string>();
  let [done, stopped, status, usage] = [0, 0, 0, NO_USAGE];
  let [replayed, starved] = [0, 0];
  try {
    tally.show({ done, total });
    for await (const result of results) {
      if (!events) tally.above(() => print(toJson(result)));
      if (process.stdout.writableNeedDrain && !process.stdout.destroyed)
        await once(process.stdout, "drain").catch(() => {});
      counts[result.status]++;
      stopped += Number(isResumable(result.stopReason) && result.errorCode !== "usage");
      starved += Number(result.stopReason === "budget" && result.trials.length === 0);
      if (replayedResults.has(result)) replayed++;
      else usage = addUsage(usage, result.usage);
      status = Math.max(status, exitStatus(result));
      if (result.stopReason === "error" && errors.size < SHOWN_ERRORS)
        errors.add(oneLine(result.message, 300));
      tally.show({ done: ++done, total }, summary());
    }
  } finally {
    tally.close();
  }
  const unfinished = stopped + total - done;
  const earlier = replayed > 0 ? ` · ${replayed} replayed from an earlier run` : "";
  const lines = [
    ...errors,
    ...(quiet
      ? []
      : [`${plural(done, "task")}${summary()}${earlier} · ${formatUsage(usage)} · ${batchId}`]),
    ...(starved > 0
      ? [
          `${plural(starved, "task")} did not start, as the budget is spent. It counts all that these rows have cost, also in earlier runs: raise it.`,
        ]
      : []),
    ...(unfinished > 0
      ? [`${plural(unfinished, "task")} did not reach an end. The same command goes on.`]
      : []),
  ];
  if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
  return done < total ? EXIT.interrupted : status;
}
