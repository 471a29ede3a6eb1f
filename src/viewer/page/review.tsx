import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import { percent } from "../../confidence/wording.js";
import { isRecord } from "../../core/codec.js";
import { NO_REASON } from "../../core/review.js";
import { asText, clip, plural } from "../../core/text.js";
import type { ReviewTask } from "../protocol.js";
import { Correction } from "./correction.js";
import { Files } from "./files.js";
import { useTitle } from "./history.js";
import { useKeys } from "./keys.js";
import { Labels, labelsOf } from "./labels.js";
import { Empty, Fold, Labelled, Loading, Text } from "./parts.js";
import { UNREACHED } from "./post.js";
import { type Decision, Reviewer } from "./reviewer.js";
import { linkTo, useData } from "./source.js";

/** The confidence of every output before the first review. */
const UNKNOWN = 0.5;

function Inputs({ task, instructions, files, examples }: ReviewTask): JSX.Element {
  return (
    <section class="card inputs">
      {(isRecord(task) ? Object.entries(task) : [["Task", task] as const]).map(([name, value]) => (
        <Labelled key={name} label={name}>
          <Text text={asText(value)} prose />
        </Labelled>
      ))}
      <Files files={files} isOpen />
      {instructions && (
        <Fold summary="Instruction">{() => <Text text={instructions} prose />}</Fold>
      )}
      {examples.length > 0 && (
        <Labelled label="Like examples">
          {examples.map(({ id, task, output }) => (
            <p key={id} class="example">
              {clip(task, 400)} <a href={linkTo("examples", { search: id })}>{clip(output, 400)}</a>
            </p>
          ))}
        </Labelled>
      )}
    </section>
  );
}

function Rejection({
  onReject,
  onCancel,
}: {
  onReject(reason: string): void;
  onCancel(): void;
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onReject(input.current?.value.trim() || NO_REASON);
  };
  return (
    <form
      class="correction"
      onSubmit={submit}
      onKeyDown={({ key }) => key === "Escape" && onCancel()}
    >
      <label>
        What is wrong with it? <span class="muted">The model is told, if it has a trial left.</span>
        <input ref={input} maxLength={500} />
      </label>
      <button type="submit">
        Reject it <kbd>Enter</kbd>
      </button>
    </form>
  );
}

function Decide({ task, reviewer }: { task: ReviewTask; reviewer: Reviewer }): JSX.Element {
  const { output, confidence, why, tool, canAccept, canCorrect } = task;
  const card = useRef<HTMLElement>(null);
  const [isRejecting, setRejecting] = useState(false);
  const labels = labelsOf(task);
  const decide = (decision: Decision): void => void reviewer.decide(task, decision);
  // An edit is never dropped for the draft that it replaces.
  const accept = (): void => {
    const edited = card.current?.querySelector<HTMLFormElement>("form[data-edited=true]");
    if (edited) edited.requestSubmit();
    else if (canAccept) decide({ accept: true });
  };
  const edit = (): void =>
    card.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  useKeys({
    Enter: accept,
    a: accept,
    e: edit,
    r: () => setRejecting(true),
    s: () => reviewer.skip(),
  });
  return (
    <section class="card decide" ref={card}>
      <header>
        <h2>{tool ? `May ${tool} run with this?` : "Is this right?"}</h2>
        {confidence !== undefined && confidence !== UNKNOWN && (
          <span class="muted end">confidence {percent(confidence)}</span>
        )}
      </header>
      <p class="muted">{why}</p>
      {labels && <p class="draft">{output === null ? "There is no draft." : asText(output)}</p>}
      {!labels && !canCorrect && <Text text={asText(output)} />}
      {!labels && canCorrect && (
        <Correction
          task={task}
          onAccept={() => decide({ accept: true })}
          onCorrect={(correct) => reviewer.decide(task, { correct }, true)}
        />
      )}
      <div class="toolbar">
        <button type="button" class="primary" disabled={!canAccept} onClick={accept}>
          Accept <kbd>Enter</kbd>
        </button>
        {!labels && canCorrect && (
          <button type="button" onClick={edit}>
            Edit <kbd>e</kbd>
          </button>
        )}
        <button type="button" onClick={() => setRejecting(true)}>
          Reject <kbd>r</kbd>
        </button>
        <button type="button" onClick={() => reviewer.skip()}>
          Skip <kbd>s</kbd>
        </button>
      </div>
      {isRejecting && (
        <Rejection onReject={(reject) => decide({ reject })} onCancel={() => setRejecting(false)} />
      )}
      {labels && (
        <Labels
          task={task}
          labels={labels}
          onChoose={(label) =>
            decide(label === output && canAccept ? { accept: true } : { correct: label })
          }
        />
      )}
    </section>
  );
}

function NoTask({ reviewer }: { reviewer: Reviewer }): JSX.Element | null {
  const { waiting, skipped } = reviewer;
  if (waiting === undefined || (waiting > 0 && reviewer.isOffline)) return null;
  if (waiting === 0)
    return (
      <Empty
        title="Nothing waits"
        command="reflexion batch rows.csv --program NAME --max-error 0.05"
      >
        Doubtful outputs and audits appear here. Run a batch again to collect its answered rows.
      </Empty>
    );
  return (
    <Empty title="No task is free">
      {plural(waiting, "task")} {skipped.length > 0 ? "were skipped, or are" : "are"} with other
      reviewers.{" "}
      {skipped.length > 0 && (
        <button type="button" onClick={() => reviewer.unskip()}>
          Show the skipped ones
        </button>
      )}
    </Empty>
  );
}

function describe({ accept, reject, correct }: Decision): string {
  return accept
    ? "Accepted"
    : reject
      ? "Rejected"
      : `Corrected to ${asText(correct).replace(/\s+/g, " ").slice(0, 60)}`;
}

function Desk({ storeId, query }: { storeId: string; query: URLSearchParams }): JSX.Element {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const reviewer = useMemo(() => {
    const filter = {
      scope: query.get("scope") ?? undefined,
      program: query.get("program") ?? undefined,
    };
    return new Reviewer(storeId, filter, () => redraw(0));
  }, []);
  useEffect(() => reviewer.start(), []);
  useKeys({ u: () => reviewer.undo() });
  const {
    tasks: [task],
    waiting,
    count,
    problems,
    isOffline,
    made,
    unsent,
  } = reviewer;
  const last = made.at(-1);
  return (
    <>
      <header class="review">
        <h1>Review</h1>
        <span class="muted">
          {waiting !== undefined && `${waiting.toLocaleString("en-US")} waiting`}{" "}
          {count > 0 && `· ${count} done`}
        </span>
        <span class="end" role="status">
          {last && (
            <>
              {describe(last.decision)}.{" "}
              <button
                type="button"
                onClick={(event) => {
                  event.currentTarget.blur();
                  reviewer.undo();
                }}
              >
                Undo <kbd>u</kbd>
              </button>
            </>
          )}
        </span>
      </header>
      {isOffline && (
        <p class="notice" role="alert">
          {UNREACHED}{" "}
          {unsent.length > 0 &&
            `This browser keeps ${plural(unsent.length, "decision")} until then.`}
        </p>
      )}
      {problems.map((problem) => (
        <p key={problem} class="notice" role="alert">
          {problem}
        </p>
      ))}
      {task ? (
        <div key={`${task.runId} ${task.trial}`}>
          <div class="pair">
            <Inputs {...task} />
            <Decide task={task} reviewer={reviewer} />
          </div>
          <p class="muted">
            {task.program && `${task.program} · `}scope {task.scope} ·{" "}
            <a href={linkTo("run", { id: task.runId })}>run {task.runId}</a>
          </p>
        </div>
      ) : (
        <NoTask reviewer={reviewer} />
      )}
    </>
  );
}

export function ReviewPage({ query }: { query: URLSearchParams }): JSX.Element {
  useTitle("Review");
  return (
    <Loading of={useData("storeId", {}, () => null)}>
      {(storeId) => <Desk storeId={storeId} query={query} />}
    </Loading>
  );
}
