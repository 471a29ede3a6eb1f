import type { JSX } from "preact";
import { formatDate } from "../../present/words.js";
import type { Answers } from "../protocol.js";
import { Bench } from "./bench.js";
import { useTitle } from "./history.js";
import { Learned } from "./learn.js";
import { Empty, Grid, Loading } from "./parts.js";
import { linkTo, useBench, useData } from "./source.js";

export function BenchPage({ id }: { id: string }): JSX.Element {
  const missing = (
    <Empty title="There is no such bench">
      Its report is kept once it has ended, or been interrupted.
    </Empty>
  );
  return (
    <Loading of={useBench(id)} missing={missing}>
      {(report) => ("learnId" in report ? <Learned report={report} /> : <Bench report={report} />)}
    </Loading>
  );
}

function benchList(benches: Answers["benches"]): JSX.Element {
  if (benches.length === 0) {
    return (
      <Empty
        title="No benches yet"
        command="reflexion bench tasks.jsonl --strategies single,retry,auto"
      >
        A bench tells you whether reflection pays on your tasks.
      </Empty>
    );
  }
  const rows = benches.map(({ benchId, title, savedAt }) => [
    <a key="title" href={linkTo("bench", { id: benchId })}>
      {title}
    </a>,
    benchId,
    formatDate(savedAt),
  ]);
  return (
    <div class="card flush">
      <Grid heading={["Bench", "Id", "Saved"]} rows={rows} />
    </div>
  );
}

export function BenchesPage(): JSX.Element {
  useTitle("Benches");
  return (
    <>
      <h1>Benches</h1>
      <Loading of={useData("benches")}>{benchList}</Loading>
    </>
  );
}
