// Takes a turn's run one trial further, and words what came of it.
import type { Lesson } from "../core/lessons.js";
import { clip, plural } from "../core/text.js";
import { describeFinding } from "../gate/findings.js";
import { allowFlags } from "../gate/report.js";
import { emptyReport, type FixReport, type FixResult } from "../gate/result.js";
import { NODE_HOST } from "../host.js";
import { describeCheck } from "../repo/checks.js";
import { listNames } from "../repo/runners/test-names.js";
import { runJob } from "../run/run-job.js";
import type { HookAnswer } from "./agents.js";
import { SENT_BACK, type Turn } from "./turn.js";
import { type TurnOptions, turnJob } from "./turn-job.js";
import { describeLessons } from "./words.js";

/** Claude Code puts output of over 10,000 characters in a file, and shows the model only its start. */
const MAX_FEEDBACK_CHARS = 7000;
const MAX_NAMED = 5;

function run(options: TurnOptions): Promise<FixResult> {
  return runJob(turnJob, options.turn.prompt || "A turn with no text", options, NODE_HOST);
}

export async function abandonTurn(turn: Turn): Promise<void> {
  await run({ turn, isAbandoned: true });
}

function whatFails({ checks = [], findings }: FixReport, feedback: string): string {
  const failed = checks.flatMap(({ passed, failedTests, ...run }) =>
    passed
      ? []
      : `${describeCheck({ ...run, passed })}${failedTests ? `: ${listNames(failedTests)}` : ""}`,
  );
  const refused = findings.filter(({ blocking }) => blocking).map(describeFinding);
  return [...failed, ...refused].slice(0, MAX_NAMED).join("\n") || clip(feedback, 500);
}

function notesOn({ stillFailing = [], findings }: FixReport): string[] {
  return [
    ...(stillFailing.length > 0
      ? [`These failed before this turn, and still do: ${listNames(stillFailing)}.`]
      : []),
    ...findings.slice(0, MAX_NAMED).map(describeFinding),
  ];
}

/** `isOver` unless the run waits for the agent's next attempt. */
export async function judgeTurn(
  turn: Turn,
  showsMessages: boolean,
): Promise<{ answer: HookAnswer; isOver: boolean }> {
  let lessons: readonly Lesson[] = [];
  const onWait = (recalled: readonly Lesson[]): void => {
    lessons = recalled;
  };
  const { trials, stopReason, message, runId } = await run({ turn, onWait });
  // The user's files hold the last trial, which need not be the best.
  const verdict = trials.at(-1)?.verdict;
  if (stopReason === "error" || !verdict || verdict.status === "unjudged")
    return { answer: { message: `Reflexion could not judge this turn: ${message}` }, isOver: true };
  const report: FixReport = { ...emptyReport(), ...verdict.details };

  if (stopReason === "waiting") {
    const reason = [
      `${SENT_BACK} They do not pass (attempt ${trials.length} of ${turn.settings.maxTrials}).`,
      clip(verdict.feedback, MAX_FEEDBACK_CHARS),
      describeLessons(lessons),
      turn.settings.lessons &&
        "Mend this. If you have the tool record_lesson, then give it one general rule that would have avoided the mistake.",
    ];
    return { answer: { reason: reason.filter(Boolean).join("\n\n") }, isOver: false };
  }
  if (verdict.status === "passed") {
    const headline = report.stillFailing ? "this turn broke nothing" : "the checks pass";
    const lines = [`Reflexion: ${headline}.`, ...notesOn(report)];
    return { answer: { message: lines.join("\n") }, isOver: true };
  }
  const isRed = report.checks?.some(({ passed }) => !passed);
  const flags = allowFlags(report);
  const words = [
    `Reflexion: ${isRed ? "the checks still fail" : "the changes still do not pass"} after ${plural(trials.length, "attempt")}. The work is not done.`,
    whatFails(report, verdict.feedback),
    flags && `If you want such changes, run \`reflexion init\` again with ${flags}.`,
    `See \`reflexion runs show ${runId}\`.`,
  ]
    .filter(Boolean)
    .join("\n");
  const byAgent = `${SENT_BACK} Change nothing more, and tell the user this:\n\n${words}`;
  return { answer: { message: words, ...(!showsMessages && { reason: byAgent }) }, isOver: true };
}
