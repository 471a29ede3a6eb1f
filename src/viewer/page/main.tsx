import { type JSX, render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { BenchesPage, BenchPage } from "./benches.js";
import { EconomicsPage } from "./explorer.js";
import { useKeptScroll } from "./history.js";
import { LearningPage } from "./learning.js";
import { MemoryPage } from "./memory.js";
import { Empty } from "./parts.js";
import { ReviewPage } from "./review.js";
import { RunPage } from "./run.js";
import { RunsPage } from "./runs.js";
import { linkTo, snapshot, useRoute } from "./source.js";
import { followTheme, toggleTheme } from "./theme.js";

const TABS = {
  runs: "Runs",
  review: "Review",
  lessons: "Lessons",
  examples: "Examples",
  learning: "Learning",
  benches: "Reports",
  economics: "Economics",
};

function Page({ page, query }: ReturnType<typeof useRoute>): JSX.Element {
  const [error] = useErrorBoundary();
  const id = query.get("id") ?? "";
  if (error)
    return (
      <Empty title="This page cannot be shown" command="reflexion runs show ID">{`${error}`}</Empty>
    );
  if (page === "run") return <RunPage id={id} />;
  if (page === "bench") return <BenchPage id={id} />;
  if (page === "lessons" || page === "examples") return <MemoryPage kind={page} query={query} />;
  if (page === "review") return <ReviewPage query={query} />;
  if (page === "learning") return <LearningPage />;
  if (page === "benches") return <BenchesPage />;
  return page === "economics" ? <EconomicsPage /> : <RunsPage query={query} />;
}

function App(): JSX.Element {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  useKeptScroll(route.visit);
  useEffect(() => main.current?.focus({ preventScroll: true }), [route.visit]);
  return (
    <>
      <nav>
        <a class="brand" href="#/">
          Reflexion
        </a>
        {!snapshot &&
          Object.entries(TABS).map(([page, name]) => (
            <a
              key={page}
              href={linkTo(page)}
              aria-current={page.startsWith(route.page) ? "page" : undefined}
            >
              {name}
            </a>
          ))}
        <button
          type="button"
          class="theme end"
          aria-label="Switch between light and dark"
          onClick={toggleTheme}
        />
      </nav>
      <main ref={main} tabIndex={-1}>
        <Page key={route.visit} {...route} />
      </main>
    </>
  );
}

addEventListener("keydown", (event) => {
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || !search || (event.target as Element).closest("input, textarea")) return;
  event.preventDefault();
  search.focus();
});
followTheme();
render(<App />, document.getElementById("app") as HTMLElement);
