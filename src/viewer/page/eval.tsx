import type { JSX } from "preact";
import { asText, clip, plural } from "../../core/text.js";
import type { Count, EvalReport, ScoredRow } from "../../eval/report.js";
import { mcNemar } from "../../measure/statistics.js";
import { formatDate, formatShare, formatUsage } from "../../present/words.js";
import { differs, type Try } from "../../tasks/changes.js";
import { PAGE_SIZE } from "../protocol.js";
import { Changes, cellOf, isRightIn, TryLink } from "./changes.js";
import { useKept, useTitle } from "./history.js";
import { Choice, Grid, Pager } from "./parts.js";
import { useBench, useData } from "./source.js";

const tryOf = ({ runId, right, output, wrongFields }: ScoredRow): Try => ({
  ...{ runId, right, output },
  wrongFields: wrongFields.flatMap(({ name }) => (name === "*" ? [] : name)),
});

const inWords = ({ right, total, share }: Count): string =>
  `${right} of ${total}: ${formatShare(share.value)} (${formatShare(share.low)} to ${formatShare(share.high)})`;

/** Rows are the same if their inputs are. */
function Against({ report, id }: { report: EvalReport; id: string }): JSX.Element | null {
  const other = useBench(id).data;
  if (!other || !("evalId" in other)) return null;
  const earlier = new Map(other.rows.map((row) => [row.key, tryOf(row)]));
  const shared = report.rows.flatMap((row) => {
    const before = earlier.get(row.key);
    return before ? { ...row, before, after: tryOf(row) } : [];
  });
  const [won, lost] = [true, false].map(
    (to) => shared.filter(({ before, after }) => after.right === to && before.right !== to).length,
  ) as [number, number];
  return (
    <>
      <p class="lead" role="status">
        Of {plural(shared.length, "row")} that both have, this one won {won} and lost {lost}.{" "}
        {won + lost > 0 &&
          (mcNemar(won, lost) < 0.05 ? "That is more than chance." : "That could be chance.")}
      </p>
      <Changes
        changes={shared.filter(({ before, after }) => differs(before, after))}
        names={["The other", "This one"]}
      />
    </>
  );
}

function WrongRows({ rows, fields }: EvalReport): JSX.Element {
  const [{ field, page }, setShown] = useKept("wrong", { field: "", page: 0 });
  const wrongIn = (name: string): ScoredRow[] => rows.filter((row) => !isRightIn(tryOf(row), name));
  const wrong = wrongIn(field);
  const options = ["", ...Object.keys(fields)].map(
    (name) => [name, `${name || "Whole"} ${wrongIn(name).length}`] as const,
  );
  return (
    <section class="card">
      <header>
        <h2>Wrong rows ({wrong.length})</h2>
        {options.length > 1 && (
          <Choice
            label="Wrong in"
            options={options}
            value={field}
            onChoose={(name) => setShown({ field: name, page: 0 })}
          />
        )}
      </header>
      {wrong.length > 0 && (
        <Grid
          kind="rows"
          heading={["Task", "Answer", "Output"]}
          rows={wrong
            .slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)
            .map((row) => [
              clip(asText(row.task), 300),
              row.verdict === undefined
                ? cellOf(row.answer, field)
                : `A person ${row.verdict ? "accepted" : "rejected"} it`,
              <TryLink key="output" made={tryOf(row)} field={field} />,
            ])}
        />
      )}
      <Pager
        page={page}
        hasMore={wrong.length > (page + 1) * PAGE_SIZE}
        onTurn={(to) => setShown({ field, page: to })}
      />
    </section>
  );
}

export function Evaluated({ report }: { report: EvalReport }): JSX.Element {
  const { evalId, model, usage, message, fields, memoryAlone, passes, wrongPasses } = report;
  useTitle(evalId);
  const [other, setOther] = useKept("other", "");
  const others = (useData("benches").data ?? []).filter(
    ({ benchId, title }) => title.startsWith("Eval") && benchId !== evalId,
  );
  return (
    <>
      <p class="muted">{[evalId, model ?? [], formatUsage(usage)].flat().join(" · ")}</p>
      <h1>{message}</h1>
      <p class="lead">
        {plural(passes, "output")} passed the critics, of which {wrongPasses}{" "}
        {wrongPasses === 1 ? "is" : "are"} wrong.{" "}
        {memoryAlone && `Memory alone, with no model, gets ${inWords(memoryAlone)}.`}
      </p>
      {Object.keys(fields).length > 0 && (
        <section class="card">
          <h2>Fields, with 95% intervals</h2>
          <Grid
            kind="figures"
            heading={["Field", "All rows", "Where filled"]}
            rows={Object.entries(fields).map(([name, count]) => [
              name,
              inWords(count),
              inWords(count.filled),
            ])}
          />
        </section>
      )}
      {others.length > 0 && (
        <section class="card">
          <label>
            Compare with{" "}
            <select value={other} onChange={(event) => setOther(event.currentTarget.value)}>
              <option value="">no other</option>
              {others.map(({ benchId, title, savedAt, outcome }) => (
                <option key={benchId} value={benchId}>
                  {formatDate(savedAt)} · {outcome} · {title}
                </option>
              ))}
            </select>
          </label>
          {other && <Against key={other} report={report} id={other} />}
        </section>
      )}
      <WrongRows {...report} />
    </>
  );
}
