import type { JSX } from "preact";
import { percent, points } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import { type Effect, MIN_RUNS } from "../../memory/effect.js";
import type { ExampleReport } from "../../memory/examples/book.js";
import type { LessonReport } from "../../memory/lessons/book.js";
import { formatDate } from "../../present/words.js";
import { useKept, useTitle } from "./history.js";
import { Badge, Choice, Empty, Loading, Search, Text } from "./parts.js";
import { linkTo, SLOW_POLL_MS, useData } from "./source.js";

const SHOWN = 100;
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

type Item = LessonReport | ExampleReport;

const wordsOf = (item: Item): string[] =>
  "text" in item ? [item.text, item.pattern] : [item.task, item.output];

function MeasuredEffect({ finding, shown, withheld, difference }: Effect): JSX.Element {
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

function Card({ item }: { item: Item }): JSX.Element {
  const { id, status, scope, runId, createdAt, uses, passes, effect, pinned } = item;
  return (
    <article class="card lesson">
      <header>
        <Badge status={status} />
        {pinned && <Badge status="pinned" />}
        <span class="muted">
          {id} · scope {scope}
        </span>
        <span class="muted end">
          {plural(uses, "use")}, {passes} passed
        </span>
      </header>
      {"text" in item ? (
        <>
          <p class="lead">{item.text}</p>
          {item.pattern && <p class="muted">Answers: {item.pattern}</p>}
        </>
      ) : (
        <>
          <Text text={item.task} prose />
          <Text text={item.output} />
        </>
      )}
      <MeasuredEffect {...effect} />
      <p class="muted">
        {runId ? (
          <>
            Learned in <a href={linkTo("run", { id: runId })}>run {runId}</a>
          </>
        ) : (
          "Added directly"
        )}{" "}
        · {formatDate(createdAt)}
      </p>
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
  const [search, setSearch] = useKept("search", query.get("search") ?? "");
  const [status, setStatus] = useKept("status", "");
  const loaded = useData(kind, {}, (items) => ((items?.length ?? 0) < 2000 ? 1000 : SLOW_POLL_MS));
  const words = search.toLowerCase().split(/\s+/);
  const matches = (item: Item): boolean => {
    const text = [item.id, item.scope, ...wordsOf(item)].join(" ").toLowerCase();
    return (!status || item.status === status) && words.every((word) => text.includes(word));
  };
  return (
    <>
      <h1>{title}</h1>
      <div class="toolbar">
        <Search label={`Search ${kind}`} value={search} onSearch={setSearch} />
        <Choice label="Status" options={FILTERS} value={status} onChoose={setStatus} />
      </div>
      <Loading of={loaded}>
        {(items: readonly Item[]) => {
          if (items.length === 0) {
            return (
              <Empty title={`No ${kind} yet`} command={command}>
                {origin}
              </Empty>
            );
          }
          const found = items.filter(matches).reverse();
          if (found.length === 0)
            return <Empty title={`No ${noun} matches`}>Try fewer words, or another status.</Empty>;
          return (
            <>
              {found.slice(0, SHOWN).map((item) => (
                <Card key={`${item.scope} ${item.id}`} item={item} />
              ))}
              {found.length > SHOWN && (
                <p class="muted">
                  {SHOWN} of {plural(found.length, noun)}. Search to see others.
                </p>
              )}
            </>
          );
        }}
      </Loading>
    </>
  );
}
