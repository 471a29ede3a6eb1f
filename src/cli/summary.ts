import { percent } from "../confidence/wording.js";
import { type Result, returnedTrial } from "../core/result.js";
import { asText } from "../core/text.js";
import type { Vote } from "../core/verdict.js";
import { BASIS_WORDS, formatScore, formatSeconds, formatUsage } from "../present/words.js";
import type { Isolation } from "../sandbox/isolation.js";
import { printable } from "../system/terminal.js";
import { oneLine, type Palette, SANDBOX_WORDS } from "./print.js";

/** How a run ended and what it cost, in a line or two. */
export function summarise(result: Result<unknown>, elapsedMs: number, paint: Palette): string[] {
  const { verdict } = returnedTrial(result) ?? {};
  const judged = verdict?.status === "unjudged" ? undefined : verdict;
  const sandbox = SANDBOX_WORDS[judged?.details?.sandbox as Isolation];
  return [
    ...outcomeOf(result, elapsedMs, paint),
    ...(result.votes ? [paint.dim(`Votes: ${describeVotes(result.votes)}`)] : []),
    ...(judged?.provisional
      ? [paint.yellow("Weaker evidence disputes this pass: see its feedback.")]
      : []),
    ...(sandbox ? [paint.dim(`Tests were ${sandbox}.`)] : []),
  ];
}

/** For a job that judges work which is already done, and so has no trials to speak of. */
export function summariseVerdict(
  result: Result<unknown>,
  elapsedMs: number,
  paint: Palette,
): string[] {
  const cost = result.usage.calls > 0 ? ` · ${formatUsage(result.usage)}` : "";
  const time = paint.dim(`${cost} · ${formatSeconds(elapsedMs)}`);
  if (result.status === "passed")
    return [`${paint.green("✓ Passed")}, judged ${BASIS_WORDS[result.basis]}${time}`];
  if (result.status === "failed") return [paint.red("✗ Did not pass") + time];
  return [printable(result.message), paint.yellow("? Unjudged") + time];
}

function describeVotes(votes: readonly Vote[]): string {
  return votes
    .map(({ output, count }) => `${count} for "${oneLine(asText(output), 40)}"`)
    .join(", ");
}

function outcomeOf(result: Result<unknown>, elapsedMs: number, paint: Palette): string[] {
  const { status, stopReason, message, bestTrial } = result;
  const cost = paint.dim(` · ${formatUsage(result.usage)} · ${formatSeconds(elapsedMs)}`);
  const prefix =
    { error: `${paint.red("error:")} `, "gave-up": "Gave up: " }[stopReason as string] ?? "";
  const why = stopReason === "passed" ? [] : [prefix + printable(message)];
  if (stopReason === "waiting")
    return [`${paint.yellow("◷ Waiting.")} ${printable(message)}${cost}`];
  if (result.review)
    return [(status === "passed" ? paint.green : paint.red)(printable(message)) + cost];
  if (bestTrial === null && status !== "unjudged") return [printable(message)];
  if (status === "passed") {
    const sureness = result.basis === "confidence" ? ` of ${percent(result.confidence ?? 0)}` : "";
    const headline = paint.green(`✓ Passed on trial ${bestTrial}`);
    return [...why, `${headline}, judged ${BASIS_WORDS[result.basis]}${sureness}${cost}`];
  }
  if (status === "failed") {
    const best = result.votes
      ? `No answer led by enough votes, and trial ${bestTrial} had the most`
      : `The best was trial ${bestTrial}, with ${formatScore(result.score)}/10`;
    return [...why, `${paint.red("✗ Did not pass.")} ${best}${cost}`];
  }
  const what = bestTrial ? `Trial ${bestTrial} was not judged` : "There is no output";
  return [...why, `${paint.yellow("? Unjudged.")} ${what}${cost}`];
}
