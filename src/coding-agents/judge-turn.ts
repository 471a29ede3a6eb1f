// Takes a turn's run one trial further, and words what came of it.
import type { Lesson } from "../core/lessons.js";
import { clip, plural } from "../core/text.js";
import { describeFinding } from "../gate/findings.js";
import { allowFlags } from "../gate/report.js";
import { emptyReport, type FixReport, type FixResult } from "../gate/result.js";
import { NOT_KNOWN } from "../gate/verdict/judge-patch.js";
import { NODE_HOST } from "../host.js";
import { describeCheck } from "../repo/checks.js";
import { findRepository } from "../repo/repository.js";
import { listNames } from "../repo/runners/test-names.js";
import { Workspace } from "../repo/workspace.js";
import { runJob } from "../run/run-job.js";
import type { HookAnswer } from "./agents.js";
import { SENT_BACK, type Turn } from "./turn.js";
import { baseOfTurn } from "./turn-base.js";
import { EXPECTATIONS, type TurnOptions, turnJob } from "./turn-job.js";
import { describeLessons } from "./words.js";

/** Claude Code puts output of over 10,000 characters in a file, and shows the model only its start. */
const MAX_FEEDBACK_CHARS = 7000;
const MAX_NAMED = 5;

function run(options: TurnOptions): Promise<FixResult> {
  return runJob(turnJob, options.turn.prompt || "A turn with no text", options, NODE_HOST);
}

async function inWorkspace<T>(turn: Turn, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const { cwd, check = [] } = turn.settings;
  const workspace = new Workspace(await findRepository(cwd), { checks: [check].flat() });
  return work(workspace).finally(() => workspace.dispose());
}

export async function abandonTurn(turn: Turn): Promise<void> {
  await inWorkspace(turn, (workspace) => run({ turn, workspace }));
}

function whatFails({ checks = [], findings }: FixReport, feedback: string): string {
  const failed = checks.flatMap(({ passed, failedTests, ...run }) =>
    passed
      ? []
      : `${describeCheck({ ...run, passed })}${failedTests ? `: ${listNames(failedTests)}` : ""}`,
  );
  const refused = findings.filter(({ blocking }) => blocking).map(describeFinding);
  return clip([...failed, ...refused].join("\n"), MAX_FEEDBACK_CHARS) || clip(feedback, 500);
}

function passedWords({ checks = [], stillFailing, findings }: FixReport): string {
  const count = checks.reduce(
    (sum, { tests }) => sum + (tests ? tests.passed + tests.failed : 0),
    0,
  );
  const changed = findings.filter(({ kind }) => EXPECTATIONS.includes(kind));
  const others = findings.filter((finding) => !changed.includes(finding));
  const outcome = !stillFailing
    ? "the checks pass"
    : count > 0
      ? `this turn broke nothing among the ${plural(count, "test")} that ran`
      : "the checks report no new fault";
  return [
    `Reflexion: ${outcome}${changed.length > 0 ? ", with these changes to what the tests expect:" : "."}`,
    clip(changed.map(describeFinding).join("\n"), MAX_FEEDBACK_CHARS),
    stillFailing && `These failed before this turn, and still do: ${listNames(stillFailing)}.`,
    ...others.slice(0, MAX_NAMED).map(describeFinding),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Only findings hold the changes up, and the user may have asked for them. */
const isOnlyDoubted = ({ checks = [], findings }: FixReport): boolean =>
  checks.every(({ passed }) => passed) && findings.some(({ blocking }) => blocking);

function failedWords(
  report: FixReport,
  feedback: string,
  attempts: number,
  isShared: boolean,
): string {
  const isRed = report.checks?.some(({ passed }) => !passed);
  const flags = allowFlags(report);
  const headline = isOnlyDoubted(report)
    ? "the checks pass, but the agent kept changes that you should look at:"
    : isShared
      ? "the changes in this folder do not pass. Another session is at work here too, and they may be its own."
      : `${isRed ? "the checks still fail" : "the changes still do not pass"} after ${plural(attempts, "attempt")}. The work is not done.`;
  return [
    `Reflexion: ${headline}`,
    whatFails(report, feedback),
    flags && `If you want such changes, run \`reflexion init\` again with ${flags}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

interface Judgement {
  answer: HookAnswer;
  /** Changes that are `unjudged` are judged with the next turn's. */
  outcome: "sent-back" | "judged" | "unjudged";
}

export async function judgeTurn(
  turn: Turn,
  { showsMessages, isShared }: { showsMessages: boolean; isShared: boolean },
): Promise<Judgement> {
  let lessons: readonly Lesson[] = [];
  const onWait = (recalled: readonly Lesson[]): void => {
    lessons = recalled;
  };
  const result = await inWorkspace(turn, async (workspace) => {
    const tree = await workspace.snapshot();
    const baseTree = await baseOfTurn(workspace.trees, turn, tree);
    if (baseTree === tree && turn.state !== "sent-back") return undefined;
    return run({ turn, workspace, trees: { baseTree, tree }, isShared, onWait });
  });
  if (!result) return { answer: {}, outcome: "judged" };
  const { trials, stopReason, message, runId } = result;
  const told = (words: string): Judgement => {
    const byAgent = `${SENT_BACK} Change nothing more, and tell the user this:\n\n${words}`;
    return {
      answer: { message: words, ...(!showsMessages && { reason: byAgent }) },
      outcome: "judged",
    };
  };
  // The user's files hold the last trial, which need not be the best.
  const verdict = trials.at(-1)?.verdict;
  if (message.startsWith(NOT_KNOWN)) return told(`Reflexion: ${clip(message, MAX_FEEDBACK_CHARS)}`);
  if (stopReason === "error" || !verdict || verdict.status === "unjudged")
    return {
      answer: { message: `Reflexion could not judge this turn: ${message}` },
      outcome: "unjudged",
    };
  const report: FixReport = { ...emptyReport(), ...verdict.details };
  if (verdict.status === "passed")
    return { answer: { message: passedWords(report) }, outcome: "judged" };
  if (stopReason !== "waiting") {
    const words = failedWords(report, verdict.feedback, trials.length, isShared);
    return told(`${words}\nSee \`reflexion runs show ${runId}\`.`);
  }

  const isDoubted = isOnlyDoubted(report);
  const reason = [
    isDoubted
      ? `${SENT_BACK} They pass, with changes that need your word.`
      : `${SENT_BACK} They do not pass (attempt ${trials.length} of ${turn.settings.maxTrials}).`,
    isShared &&
      "Another session is at work in this folder. If the changes at fault are not yours, leave them, say so, and stop.",
    isDoubted ? whatFails(report, "") : clip(verdict.feedback, MAX_FEEDBACK_CHARS),
    describeLessons(lessons),
    isDoubted
      ? "Did the user ask for this, or does what they asked for need it? If so, keep it, tell them what changed, and stop. If it only serves to make the checks pass, mend the code instead."
      : turn.settings.lessons &&
        !isShared &&
        "Mend this. If you have the tool record_lesson, then give it one general rule that would have avoided the mistake.",
  ];
  return { answer: { reason: reason.filter(Boolean).join("\n\n") }, outcome: "sent-back" };
}
