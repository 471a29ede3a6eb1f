import type { ComponentChildren, JSX } from "preact";
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { EventOf } from "../../core/events.js";
import { asText, plural } from "../../core/text.js";
import type { Attempt } from "../../core/trial.js";
import type { Verdict } from "../../core/verdict.js";
import { isDoubted, isUndecided } from "../../core/votes.js";
import type { Gathered } from "../../jobs/research/evidence.js";
import type { ShownEvent } from "../../present/effects.js";
import {
  describeCall,
  describeMove,
  formatScore,
  formatSeconds,
  formatUsage,
} from "../../present/words.js";
import { Answer, isFindings } from "./answer.js";
import { Diff, Patch } from "./diff.js";
import { Markdown } from "./markdown.js";
import { Badge, Choice, Fold, Labelled, Text } from "./parts.js";
import { linkTo, snapshot } from "./source.js";
import { find, type Story, type TrialStory } from "./story.js";

const Job = createContext<string | undefined>(undefined);

const patchOf = (output: unknown): string | undefined => {
  const { diff, files } = (output ?? {}) as { diff?: unknown; files?: unknown };
  return typeof diff === "string" && Array.isArray(files) ? diff : undefined;
};
const textOf = (output: unknown): string =>
  isFindings(output) ? output.answer : (patchOf(output) ?? asText(output));

/** Text under a heading. With a `tone` it is coloured prose; without, it is shown in a box. */
function section(label: string, text: string, tone?: string): JSX.Element {
  return (
    <Labelled label={label} tone={tone}>
      <Text text={text} prose={tone !== undefined} />
    </Labelled>
  );
}

function Output({
  output,
  state,
  before,
}: Attempt<unknown> & { before?: Attempt<unknown> }): JSX.Element {
  const job = useContext(Job);
  const isPlain = !isFindings(output) && patchOf(output) === undefined;
  const [view, setView] = useState("output");
  const views: [string, string][] = [["output", "Output"]];
  if (before) views.push(["changes", "Changes"]);
  if (typeof output === "string" && /^(#{1,4} |[*-] |\|)|\*\*\w/m.test(output))
    views.push(["markdown", "Markdown"]);
  return (
    <div class="labelled output">
      {views.length > 1 ? (
        <Choice label="How to show the output" options={views} value={view} onChoose={setView} />
      ) : (
        <h3>Output</h3>
      )}
      {view === "changes" && <Diff before={textOf(before?.output)} after={textOf(output)} />}
      {view === "markdown" && <Markdown text={textOf(output)} />}
      {view === "output" && isPlain && <Text text={textOf(output)} />}
      {view === "output" && isFindings(output) && (
        <Answer
          findings={output}
          sources={(state as Gathered | undefined)?.sources ?? []}
          isForeign={job === "verify"}
        />
      )}
      {view === "output" && patchOf(output) !== undefined && <Patch diff={textOf(output)} />}
    </div>
  );
}

function Judgement({ verdict }: { verdict: Verdict }): JSX.Element | null {
  if (verdict.status === "unjudged")
    return section("Why it was not judged", verdict.reason, "unjudged");
  const { status, feedback, issues } = verdict;
  if (!feedback && issues.length === 0) return null;
  const isListed =
    feedback.split("\n").length === issues.length &&
    issues.every(({ problem }) => feedback.includes(problem));
  const shown = issues.filter(({ problem }) => isListed || !feedback.includes(problem));
  return (
    <Labelled label="Feedback" tone={status}>
      {!isListed && <Text text={feedback} prose />}
      {shown.length > 0 && (
        <ul>
          {shown.map(({ problem, severity, criterion }, key) => (
            <li key={key}>
              {severity && <Badge status={severity} />} {problem}{" "}
              {criterion && <span class="muted">({criterion})</span>}
            </li>
          ))}
        </ul>
      )}
    </Labelled>
  );
}

function Call({ call }: { call: EventOf<"model-call"> }): JSX.Element {
  const { request, reply } = call;
  const exchange = (): ComponentChildren => [
    request.messages.map(({ role, content, toolCalls }) =>
      section(`Prompt (${role})`, content + (toolCalls ? asText(toolCalls) : "")),
    ),
    reply.reasoning && section("Reasoning", reply.reasoning),
    section("Reply", reply.text + (reply.toolCalls ? asText(reply.toolCalls) : "")),
  ];
  return <Fold summary={describeCall(call)}>{exchange}</Fold>;
}

function showEvent(
  event: ShownEvent | Story,
  before: Attempt<unknown> | undefined,
): ComponentChildren {
  switch (event.type) {
    case "story": {
      const summary = `${plural(event.trials.length, "trial")} of: ${asText(event.start?.task).slice(0, 200)}`;
      return <Fold summary={summary}>{() => <Trials story={event} />}</Fold>;
    }
    case "lessons-recalled":
    case "lessons-learned": {
      if (event.lessons.length === 0) return null;
      const label = event.type === "lessons-learned" ? "Lesson learned" : "Lessons used";
      return (
        <Labelled label={label} tone="lesson">
          {event.lessons.map((lesson) => (
            <p key={lesson.id}>
              {lesson.text}{" "}
              {"withheld" in lesson && lesson.withheld === true && <Badge status="withheld" />}{" "}
              {!snapshot && <a href={linkTo("lessons", { search: lesson.id })}>{lesson.id}</a>}
            </p>
          ))}
        </Labelled>
      );
    }
    case "examples-recalled": {
      const shown = event.examples.filter(({ withheld }) => !withheld);
      const examples = (): ComponentChildren =>
        shown.map(({ id, task, output }) => (
          <div key={id} class="labelled">
            <Text text={task} prose />
            <Text text={output} />
            {!snapshot && <a href={linkTo("examples", { search: id })}>Example {id}</a>}
          </div>
        ));
      return [
        event.instruction && section("Learned instruction", event.instruction, "lesson"),
        shown.length > 0 && <Fold summary={`Examples shown (${shown.length})`}>{examples}</Fold>,
      ];
    }
    case "effect": {
      const step = event.summary;
      if (!step) return null;
      return (
        <div class="step">
          <span class="muted">{step.title}</span>
          <div>
            {step.thought && <p class="muted">{step.thought}</p>}
            <strong>{step.headline}</strong>
            {step.body && <Text text={step.body} prose />}
          </div>
        </div>
      );
    }
    case "attempt": {
      const { output, state, trace } = event.attempt;
      return (
        <>
          {trace !== undefined && (
            <Fold summary="Trace">{() => <Text text={asText(trace)} />}</Fold>
          )}
          <Output output={output} state={state} before={before} />
        </>
      );
    }
    case "verdict":
      return <Judgement verdict={event.verdict} />;
    case "reflection":
      return event.text && section("Reflection", event.text, "reflection");
    case "gave-up":
      return section("Gave up", event.reason, "failed");
    case "notice":
      return <p class="notice">{event.message}</p>;
    default:
      return null;
  }
}

interface TrialProps {
  trial: TrialStory;
  before?: TrialStory;
  isBest: boolean;
}

function Trial({ trial, before, isBest }: TrialProps): JSX.Element {
  const start = find(trial, "trial-start");
  const { verdict, repeatOf } = find(trial, "verdict") ?? {};
  const calls = trial.events.filter((event) => event.type === "model-call");
  const times = trial.events.flatMap((event) => ("elapsedMs" in event ? event.elapsedMs : []));
  const notes = [
    ...(start ? describeMove(start) : []),
    repeatOf && `the same as trial ${repeatOf}`,
  ].filter(Boolean);
  return (
    <li class={`trial ${verdict?.status ?? ""}`}>
      <article class="card">
        <header>
          <h2>Trial {trial.number}</h2>
          {verdict && isUndecided(verdict) && (
            <Badge status="unjudged">{isDoubted(verdict) ? "doubted" : "counted"}</Badge>
          )}
          {verdict && !isUndecided(verdict) && (
            <Badge status={verdict.status}>
              {verdict.status}
              {verdict.status !== "unjudged" &&
                (verdict.basis === "human" ? " by a person" : ` ${formatScore(verdict.score)}/10`)}
            </Badge>
          )}
          {isBest && <Badge status="best">returned</Badge>}
          <span class="muted">{notes.join(" · ")}</span>
          <span class="muted end">
            {formatUsage(trial.usage)} · {formatSeconds((times.at(-1) ?? 0) - (times[0] ?? 0))}
          </span>
        </header>
        {trial.events.map((event) => showEvent(event, find(before, "attempt")?.attempt))}
        {calls.length > 0 && (
          <Fold summary={`Prompts and replies (${calls.length})`}>
            {() => calls.map((call) => <Call key={call.key} call={call} />)}
          </Fold>
        )}
      </article>
    </li>
  );
}

export function Trials({ story: { trials, start, end } }: { story: Story }): JSX.Element {
  return (
    <Job.Provider value={start?.job}>
      <ol class="trials">
        {trials.map((trial, index) => (
          <Trial
            key={trial.number}
            trial={trial}
            before={trials[index - 1]}
            isBest={
              trials.length > 1 &&
              end?.result.stopReason !== "waiting" &&
              end?.result.bestTrial === trial.number
            }
          />
        ))}
      </ol>
    </Job.Provider>
  );
}
