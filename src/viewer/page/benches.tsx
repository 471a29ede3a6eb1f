import type { JSX } from "preact";
import { formatDate } from "../../present/words.js";
import type { Answers } from "../protocol.js";
import { Bench } from "./bench.js";
import { Evaluated } from "./eval.js";
import { useTitle } from "./history.js";
import { Learned } from "./learn.js";
import { Empty, Grid, Loading } from "./parts.js";
import { linkTo, useBench, useData } from "./source.js";

export function BenchPage({ id }: { id: string }): JSX.Element {
  const missing = (
    <Empty title="There is no such report">
      Its report is kept once it has ended, or been interrupted.
    </Empty>
  );
  return (
    <Loading of={useBench(id)} missing={missing}>
      {(report) =>
        "learnId" in report ? (
          <Learned report={report} />
        ) : "evalId" in report ? (
          <Evaluated report={report} />
        ) : (
          <Bench report={report} />
        )
      }
    </Loading>
  );
}

function benchList(benches: Answers["benches"]): JSX.Element {
  if (benches.length === 0) {
    return (
      <Empty title="No reports yet" command="reflexion eval test.csv --program NAME">
        Each eval, learn and bench leaves one.
      </Empty>
    );
  }
  const rows = benches.map(({ benchId, title, savedAt, model, outcome }) => [
    <a key="title" href={linkTo("bench", { id: benchId })}>
      {title}
    </a>,
    outcome,
    model,
    benchId,
    formatDate(savedAt),
  ]);
  return (
    <div class="card flush">
      <Grid heading={["Report", "Outcome", "Model", "Id", "Saved"]} rows={rows} />
    </div>
  );
}

export function BenchesPage(): JSX.Element {
  useTitle("Reports");
  return (
    <>
      <h1>Reports</h1>
      <Loading of={useData("benches")}>{benchList}</Loading>
    </>
  );
}
