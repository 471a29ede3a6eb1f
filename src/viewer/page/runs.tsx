import type { JSX } from "preact";
import { dollars } from "../../bench/wording.js";
import { tokensOf } from "../../core/budget.js";
import { formatDate, formatScore } from "../../present/words.js";
import { PAGE_SIZE } from "../protocol.js";
import { useKept, useTitle } from "./history.js";
import { Badge, Choice, Empty, Grid, Loading, Pager, Search, stateOf } from "./parts.js";
import { linkTo, useData } from "./source.js";

const FILTERS = [
  ["", "All"],
  ["passed", "Passed"],
  ["failed", "Failed"],
  ["unjudged", "Unjudged"],
  ["waiting", "Waiting"],
  ["interrupted", "Interrupted"],
  ["running", "Running"],
  ["killed", "Killed"],
] as const;

export function RunsPage({ query }: { query: URLSearchParams }): JSX.Element {
  useTitle("Runs");
  const [filter, setFilter] = useKept("filter", {
    search: query.get("search") ?? "",
    status: query.get("status") ?? "",
  });
  /** The last run of each page before this one. */
  const [pages, setPages] = useKept<string[]>("pages", []);
  const loaded = useData("runs", { ...filter, before: pages.at(-1) });
  const narrow = (change: Partial<typeof filter>): void => {
    setFilter({ ...filter, ...change });
    setPages([]);
    history.replaceState(history.state, "", linkTo("runs", { ...filter, ...change }));
  };
  return (
    <>
      <h1>Runs</h1>
      <div class="toolbar">
        <Search
          label="Search tasks and ids"
          value={filter.search}
          onSearch={(search) => narrow({ search })}
        />
        <Choice
          label="Status"
          options={FILTERS}
          value={filter.status}
          onChoose={(status) => narrow({ status })}
        />
      </div>
      <Loading of={loaded}>
        {(runs) =>
          runs.length > 0 ? (
            <div class="card flush">
              <Grid
                kind="runs"
                heading={["Status", "Task", "Score", "Trials", "Tokens", "Cost", "Started"]}
                rows={runs.slice(0, PAGE_SIZE).map((run) => [
                  <Badge key="status" status={stateOf(run)}>
                    {run.review && `${run.review}ed`}
                  </Badge>,
                  <a key="task" href={linkTo("run", { id: run.runId })}>
                    <span>{run.title}</span>
                    <small>{run.runId}</small>
                  </a>,
                  run.score === null ? "" : formatScore(run.score),
                  run.trials,
                  run.usage && tokensOf(run.usage).toLocaleString("en-US"),
                  typeof run.usage?.usd === "number" ? dollars(run.usage.usd) : "-",
                  formatDate(run.startedAt),
                ])}
              />
              <Pager
                page={pages.length}
                hasMore={runs.length > PAGE_SIZE}
                names={["Newer", "Older"]}
                onTurn={(to) => setPages([...pages, runs[PAGE_SIZE - 1]?.runId ?? ""].slice(0, to))}
              />
            </div>
          ) : filter.search || filter.status ? (
            <Empty title="No run matches">Try fewer words, or another status.</Empty>
          ) : (
            <Empty
              title="No runs yet"
              command={`reflexion run "Write a script that lists large files" --check "bash -n"`}
            >
              Start one, and it appears here as it goes.
            </Empty>
          )
        }
      </Loading>
    </>
  );
}
