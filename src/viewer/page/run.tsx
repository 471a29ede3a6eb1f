import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { dollars } from "../../bench/wording.js";
import { percent } from "../../confidence/wording.js";
import { addUsage, NO_USAGE, tokensOf } from "../../core/budget.js";
import { isResumable } from "../../core/result.js";
import { isAnswer, openRequest } from "../../core/review.js";
import { asText, shellWord } from "../../core/text.js";
import {
  BASIS_WORDS,
  formatDate,
  formatScore,
  formatSeconds,
  reviewCommand,
} from "../../present/words.js";
import type { RunData } from "../protocol.js";
import { LineChart } from "./chart.js";
import { Files } from "./files.js";
import { isInConflict, isPatchResult, PatchReport } from "./fix.js";
import { useTitle } from "./history.js";
import { Badge, Empty, Facts, Loading, stateOf, Text } from "./parts.js";
import { linkTo, SLOW_POLL_MS, snapshot, useBench, useData } from "./source.js";
import { find, type Story, toStory } from "./story.js";
import { Trials } from "./trial.js";

function headlineOf({ status, stopReason, events }: RunData, { start, end }: Story): string {
  if (!end) return status === "running" ? "Running" : "Killed before its end";
  const { result } = end;
  const answer = events
    .filter(isAnswer)
    .findLast(({ role }) => role === "critic" || stopReason === "waiting");
  if (stopReason === "aborted") return "Interrupted before its end";
  if (stopReason === "waiting" && start?.job === "hook")
    return "The agent was sent back to its work";
  if (stopReason === "waiting")
    return answer && !openRequest(events)
      ? `A person ${answer.value.decision}ed it, and the run has yet to go on`
      : "Waiting for an answer";
  if (result.review) return `A person ${result.review}ed it`;
  if (isInConflict(result)) return "The patch passed, but conflicts with your edits";
  if (
    answer &&
    !answer.parentId &&
    result.status === "passed" &&
    answer.value.decision !== "reject"
  )
    return `A person ${answer.value.decision}ed it`;
  const where = result.bestTrial ? ` on trial ${result.bestTrial}` : "";
  if (result.status === "passed") return `Passed${where}, judged ${BASIS_WORDS[result.basis]}`;
  return result.status === "failed" ? "Did not pass" : "Not judged";
}

const canGoOn = ({ stopReason }: RunData): boolean => !stopReason || isResumable(stopReason);

const isSentBack = ({ stopReason, events }: RunData): boolean =>
  stopReason === "waiting" &&
  events.some((event) => event.type === "run-start" && event.job === "hook");

function HowToGoOn({ run }: { run: RunData }): JSX.Element | null {
  const id = shellWord(run.runId);
  const request = openRequest(run.events);
  if (run.status === "running" || !canGoOn(run) || isSentBack(run)) return null;
  const [words, command] = request
    ? [
        "To answer, open Review, or give one of these decisions:",
        reviewCommand(run.runId, request, run.storeFlag),
      ]
    : run.isCommand
      ? [
          run.stopReason === "budget" ? "To go on, add a larger budget to:" : "To go on:",
          `reflexion resume ${id}${run.storeFlag}`,
        ]
      : [
          "To go on, run the program, batch or bench that started it again, with the same id and store.",
        ];
  return (
    <section class="card advice">
      <p>{words}</p>
      {command && <pre>{command}</pre>}
    </section>
  );
}

/** A run sees only its own checks. Whether its output was right is known to its bench. */
function BenchVerdict({ benchId, run }: { benchId: string; run: RunData }): JSX.Element | null {
  const report = useBench(benchId).data;
  if (!report || !("results" in report)) return null;
  const outcome = report.results.find(({ runId }) => runId === run.runId);
  if (!outcome) return null;
  const { solved, unjudged } = outcome;
  const isFalsePass = !solved && !unjudged && run.status === "passed";
  return (
    <p class="lead" role="status">
      <Badge status={solved ? "passed" : unjudged ? "unjudged" : "failed"}>
        {solved ? "solved" : unjudged ? "unjudged" : "not solved"}
      </Badge>{" "}
      {isFalsePass && "It passed the checks that the run could see, and is wrong. "}
      {unjudged ??
        `That is its bench's verdict${report.solvedBy === "the same" ? "" : `, by ${report.solvedBy}`}.`}
    </p>
  );
}

/** Its time so far, which goes on between events while it is running. */
function useElapsedMs({ events, status }: RunData): number {
  const [now, setNow] = useState(Date.now());
  const isRunning = status === "running" && !snapshot;
  useEffect(() => {
    const timer = isRunning ? setInterval(() => setNow(Date.now()), 500) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  // A resumed run's start keeps the first place, and may be its latest event.
  const own = events.filter(({ parentId }) => !parentId);
  const { elapsedMs = 0, at = now } = own.toSorted((a, b) => a.at - b.at).at(-1) ?? {};
  return elapsedMs + (isRunning ? Math.max(0, now - at) : 0);
}

function RunStory({ run }: { run: RunData }): JSX.Element {
  useTitle(`${run.title.slice(0, 60)} (${stateOf(run)})`);
  const story = toStory(run.events);
  const { start, end, trials } = story;
  const made = end?.result.trials.length ?? trials.length;
  const result = end?.result;
  const usage = trials.reduce((all, trial) => addUsage(all, trial.usage), NO_USAGE);
  const points = trials.flatMap((trial) => {
    const verdict = find(trial, "verdict")?.verdict;
    return verdict && verdict.status !== "unjudged"
      ? { x: trial.number, y: verdict.score, tone: verdict.status }
      : [];
  });
  const facts = {
    Trials: start && made <= start.maxTrials ? `${made} of ${start.maxTrials}` : `${made}`,
    Time: formatSeconds(useElapsedMs(run)),
    "Model calls": `${usage.calls}`,
    Tokens: tokensOf(usage).toLocaleString("en-US"),
    Cost: usage.usd === null ? "unknown" : dollars(usage.usd),
    Confidence: result?.confidence === undefined ? undefined : percent(result.confidence),
    Score: run.score === null ? undefined : `${formatScore(run.score)}/10`,
  };
  return (
    <>
      <p class="muted">
        {run.benchId && snapshot?.home.kind !== "run" && (
          <>
            <a href={linkTo("bench", { id: run.benchId })}>Its bench</a> ·{" "}
          </>
        )}
        Run {run.runId} · {formatDate(run.startedAt)} {start?.model && `· ${start.model}`}
      </p>
      <h1>
        {isInConflict(result) ? (
          <Badge status="failed">in conflict</Badge>
        ) : (
          <Badge status={isSentBack(run) ? "sent back" : stateOf(run)} />
        )}{" "}
        {headlineOf(run, story)}
      </h1>
      {result && !["passed", "aborted"].includes(result.stopReason) && (
        <p class="lead">{result.message}</p>
      )}
      {run.benchId && <BenchVerdict benchId={run.benchId} run={run} />}
      <div class="columns">
        <div>
          {isPatchResult(result) && (
            <PatchReport output={result.output} report={result.report} job={start?.job} />
          )}
          <HowToGoOn run={run} />
          <section class="card">
            <h2>Task</h2>
            <Text text={asText(start?.task ?? run.title)} prose />
            <Files files={run.files} />
          </section>
          <Trials story={story} />
        </div>
        <aside>
          <section class="card">
            <Facts facts={facts} />
          </section>
          {points.length > 1 && (
            <section class="card small">
              <h2>Score by trial</h2>
              <LineChart
                label={`Score by trial: ${points.map(({ y }) => y).join(", ")}`}
                series={[{ name: "Score", points }]}
                x={{ min: 0.7, max: trials.length + 0.3, whole: true }}
                y={{ min: 0, max: 10, whole: true }}
              />
            </section>
          )}
        </aside>
      </div>
    </>
  );
}

export function RunPage({ id }: { id: string }): JSX.Element {
  const loaded = useData("run", { id }, (run) => (!run || canGoOn(run) ? 1000 : SLOW_POLL_MS));
  const missing = (
    <Empty title="There is no such run">
      {snapshot
        ? "This report does not hold it. Its store does: reflexion view"
        : "It may have been removed."}
    </Empty>
  );
  return (
    <Loading of={loaded} missing={missing}>
      {(run) => <RunStory run={run} />}
    </Loading>
  );
}
