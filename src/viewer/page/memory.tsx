import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { percent, points } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import { type Effect, MIN_RUNS } from "../../memory/effect.js";
import { formatDate } from "../../present/words.js";
import { type ItemName, PAGE_SIZE, type ShownItem } from "../protocol.js";
import { useKept, useTitle } from "./history.js";
import { Badge, Choice, Empty, Fold, Loading, Pager, Search, stateOf, Text } from "./parts.js";
import { post, UNREACHED } from "./post.js";
import { linkTo, SLOW_POLL_MS, useData } from "./source.js";

const ORDERS = [
  ["newest", "Newest"],
  ["oldest", "Oldest"],
  ["used", "Most used"],
  ["failing", "Most failures"],
] as const;
const FILTERS = [
  ["", "All"],
  ["active", "Active"],
  ["candidate", "Candidates"],
  ["retired", "Retired"],
] as const;

const KINDS = {
  lessons: {
    title: "Lessons",
    noun: "lesson",
    command: `reflexion lessons add "Amounts are in cents."`,
    origin: "A run that fails and then passes leaves one. You can also write your own.",
  },
  examples: {
    title: "Examples",
    noun: "example",
    command: "reflexion review ID --correct TEXT",
    origin: "A run with --examples N leaves one when it passes a check, and so does a review.",
  },
};

function MeasuredEffect({ finding, shown, withheld, difference }: Effect): JSX.Element | null {
  if (shown.runs + withheld.runs === 0) return null;
  if (!difference) {
    return (
      <p class="muted">
        Effect: too little data. It takes {MIN_RUNS} runs with it and {MIN_RUNS} without
        (--withhold); there are {shown.runs} and {withheld.runs}.
      </p>
    );
  }
  return (
    <p>
      <Badge status={finding} /> First trials pass in {percent(shown.rate)} of runs with it, and{" "}
      {percent(withheld.rate)} without: {points(difference)} points.
    </p>
  );
}

function SeenBy({ scope, id }: ShownItem): JSX.Element {
  return (
    <Loading of={useData("seenBy", { scope, id }, () => null)}>
      {({ runs, total }) => (
        <>
          {total === 0 && <p class="muted">No stored run was shown it.</p>}
          {runs.map((run) => (
            <p key={run.runId}>
              <Badge status={stateOf(run)}>{run.review && `${run.review}ed`}</Badge>{" "}
              <a href={linkTo("run", { id: run.runId })}>{run.title}</a>
            </p>
          ))}
          {total > runs.length && (
            <p class="muted">
              The latest {runs.length} of {total}.
            </p>
          )}
        </>
      )}
    </Loading>
  );
}

function Origin({ source, runId, createdAt, file }: ShownItem): JSX.Element {
  if (file) return <p class="muted">From {file}</p>;
  return (
    <p class="muted">
      {source === "human" ? "Given by a person" : "Learned by itself"}
      {runId && (
        <>
          , in <a href={linkTo("run", { id: runId })}>run {runId}</a>
        </>
      )}{" "}
      · {formatDate(createdAt)}
    </p>
  );
}

function Card({ kind, item }: { kind: ItemName["kind"]; item: ShownItem }): JSX.Element {
  const { id, scope, program, uses, passes, effect, pinned, file } = item;
  const [outcome, setOutcome] = useState<{ isRetired: boolean; problem?: string }>();
  const status = outcome?.isRetired ? "retired" : item.status;
  const retire = async (): Promise<void> => {
    const { isAnswered, refused } = await post("retire", { kind, scope, id });
    setOutcome({ isRetired: isAnswered && !refused, problem: isAnswered ? refused : UNREACHED });
  };
  return (
    <article class="card lesson">
      <header>
        <Badge status={status} />
        {pinned && <Badge status="pinned" />}
        <span class="muted">{[id, program ?? [], `scope ${scope}`].flat().join(" · ")}</span>
        <span class="muted end">{!file && `${plural(uses, "use")}, ${passes} passed`}</span>
        {status !== "retired" && (
          <button type="button" onClick={retire}>
            Retire
          </button>
        )}
      </header>
      {outcome?.problem && (
        <p class="notice" role="alert">
          {outcome.problem}
        </p>
      )}
      {"text" in item ? (
        <>
          <p class="lead">{item.text}</p>
          {item.pattern && <p class="muted">Answers: {item.pattern}</p>}
        </>
      ) : (
        <>
          <Text text={item.task} prose />
          <Text text={item.output} />
          {item.steps && <Fold summary="Its steps">{() => <Text text={item.steps ?? ""} />}</Fold>}
          {item.mistake && <p class="muted">In place of: {item.mistake.slice(0, 300)}</p>}
        </>
      )}
      <MeasuredEffect {...effect} />
      <Origin {...item} />
      <Fold summary="Runs that saw it">{() => <SeenBy {...item} />}</Fold>
    </article>
  );
}

export function MemoryPage({
  kind,
  query,
}: {
  kind: keyof typeof KINDS;
  query: URLSearchParams;
}): JSX.Element {
  const { title, noun, command, origin } = KINDS[kind];
  useTitle(title);
  const [shown, setShown] = useKept("shown", {
    search: query.get("search") ?? "",
    status: "",
    sort: "newest",
    page: 0,
  });
  const { search, status, sort, page } = shown;
  const narrow = (change: Partial<typeof shown>): void =>
    setShown({ ...shown, page: 0, ...change });
  const loaded = useData("memory", { kind, ...shown, page: `${page}` }, (data) =>
    (data?.total ?? 0) < 2000 ? 1000 : SLOW_POLL_MS,
  );
  return (
    <>
      <h1>{title}</h1>
      <div class="toolbar">
        <Search
          label={`Search ${kind}`}
          value={search}
          onSearch={(text) => narrow({ search: text })}
        />
        <Choice
          label="Status"
          options={FILTERS}
          value={status}
          onChoose={(name) => narrow({ status: name })}
        />
        <Choice
          label="Order"
          options={ORDERS}
          value={sort}
          onChoose={(name) => narrow({ sort: name })}
        />
      </div>
      <Loading of={loaded}>
        {({ items, found, total }) => {
          if (total === 0)
            return (
              <Empty title={`No ${kind} yet`} command={command}>
                {origin}
              </Empty>
            );
          if (found === 0)
            return <Empty title={`No ${noun} matches`}>Try fewer words, or another status.</Empty>;
          const first = page * PAGE_SIZE;
          return (
            <>
              <p class="muted">
                {first + 1} to {first + items.length} of {plural(found, noun)}
              </p>
              {items.map((item) => (
                <Card key={`${item.scope} ${item.id}`} kind={kind} item={item} />
              ))}
              <Pager
                page={page}
                hasMore={first + PAGE_SIZE < found}
                onTurn={(to) => narrow({ page: to })}
              />
            </>
          );
        }}
      </Loading>
    </>
  );
}
