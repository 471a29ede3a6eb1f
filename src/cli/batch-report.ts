import { once } from "node:events";
import { type BatchOutcome, toBatchResult } from "../batch/batch.js";
import { addUsage, NO_USAGE, tokensOf } from "../core/budget.js";
import { isResumable } from "../core/result.js";
import { plural, toJson } from "../core/text.js";
import { formatUsage } from "../present/words.js";
import type { RowOptions } from "../tasks/options.js";
import { EXIT, exitStatus } from "./exit.js";
import type { Flags } from "./flags.js";
import { oneLine, print } from "./print.js";
import { type ResultsFile, spread } from "./results-file.js";
import { Tally } from "./tally.js";

const SHOWN_ERRORS = 5;

export interface Batch extends Pick<RowOptions, "compare"> {
  batchId: string;
  total: number;
  file?: ResultsFile;
}

/** Prints each result as it comes, and gives the highest exit status. */
export async function reportBatch(
  outcomes: AsyncIterable<BatchOutcome>,
  { batchId, total, compare, file }: Batch,
  { quiet, events, json }: Flags,
): Promise<number> {
  const tally = new Tally(quiet);
  const counts = { passed: 0, failed: 0, unjudged: 0, waiting: 0 };
  const summary = (): string =>
    Object.entries(counts)
      .filter(([name, count]) => count > 0 || name !== "waiting")
      .map(([name, count]) => ` · ${count} ${name}`)
      .join("");
  const errors = new Set<string>();
  let unearned: string | undefined;
  let [done, stopped, status, usage] = [0, 0, 0, NO_USAGE];
  let [replayed, starved, answered, right] = [0, 0, 0, 0];
  try {
    tally.show({ done, total });
    for await (const outcome of outcomes) {
      const result = toBatchResult(outcome, { compare });
      const state = result.stopReason === "waiting" ? "waiting" : result.status;
      const { confidence } = result;
      file?.add(
        { id: result.id, ...("fields" in outcome.row && outcome.row.fields) },
        spread("output", result.bestTrial === null ? undefined : result.output),
        result.right === undefined ? {} : { right: result.right },
        confidence === undefined ? {} : { confidence: Number(confidence.toFixed(3)) },
        { status: state, why: result.message, trials: result.trials.length },
        { tokens: tokensOf(result.usage), usd: result.usage.usd, runId: result.runId },
      );
      answered += Number(result.right !== undefined);
      right += Number(result.right === true);
      if (!events && (json || !file)) tally.above(() => print(toJson(result)));
      if (process.stdout.writableNeedDrain && !process.stdout.destroyed)
        await once(process.stdout, "drain").catch(() => {});
      counts[state]++;
      if (state === "waiting" && /more reviews?\.$/.test(result.message)) unearned = result.message;
      stopped += Number(
        isResumable(result.stopReason) && result.errorCode !== "usage" && state !== "waiting",
      );
      starved += Number(result.stopReason === "budget" && result.trials.length === 0);
      if (outcome.isReplayed) replayed++;
      else usage = addUsage(usage, result.usage);
      status = Math.max(status, exitStatus(result));
      if (result.stopReason === "error" && errors.size < SHOWN_ERRORS)
        errors.add(oneLine(result.message, 300));
      tally.show({ done: ++done, total }, summary());
    }
  } finally {
    tally.close();
  }
  await file?.write();
  const scored = answered > 0 ? ` · ${right} of ${answered} equal their answers` : "";
  const unfinished = stopped + total - done;
  const earlier = replayed > 0 ? ` · ${replayed} replayed from an earlier run` : "";
  const lines = [
    ...errors,
    ...(quiet
      ? []
      : [
          `${plural(done, "task")}${summary()}${scored}${earlier} · ${formatUsage(usage)} · ${batchId}`,
        ]),
    ...(starved > 0
      ? [
          `${plural(starved, "task")} did not start, as the budget is spent. It counts all that these rows have cost, also in earlier runs: raise it.`,
        ]
      : []),
    ...(unearned ? [unearned] : []),
    ...(counts.waiting > 0
      ? [
          `To answer what waits: \`reflexion view\`, or \`reflexion review --list --out review.csv\`. This command then collects the results.`,
        ]
      : []),
    ...(unfinished > 0
      ? [`${plural(unfinished, "task")} did not reach an end. The same command goes on.`]
      : []),
  ];
  if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
  return done < total ? EXIT.interrupted : status;
}
