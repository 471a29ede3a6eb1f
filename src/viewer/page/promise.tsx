// One program under `maxError`, over time.
import type { JSX } from "preact";
import { dollars } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import { formatShare } from "../../present/words.js";
import type { Period, ReviewReport } from "../../review/report.js";
import { LineChart } from "./chart.js";
import { Facts } from "./parts.js";
import { linkTo } from "./source.js";

export function ProgramReport({
  scope,
  program,
  message,
  waiting,
  total,
  periods,
  maxError,
}: ReviewReport): JSX.Element {
  const inDollars = Boolean(total.usd);
  const costOf = ({ usd, tokens, tasks }: Period): number =>
    (inDollars ? (usd ?? 0) : tokens) / tasks;
  const cost = (amount: number): string =>
    inDollars ? dollars(amount) : plural(Math.round(amount), "token");
  const size = periods[0]?.tasks ?? 0;
  const placed = periods.map((period, at) => ({ ...period, x: at * size + period.tasks }));
  const series = (
    name: string,
    y: (period: Period) => number,
  ): { name: string; points: { x: number; y: number }[] } => ({
    name,
    points: placed.map((period) => ({ x: period.x, y: y(period) })),
  });
  const errors = placed.flatMap(({ x, auditedError }) =>
    auditedError ? { ...auditedError, x, y: auditedError.value } : [],
  );
  // A last period that has hardly begun says little.
  const latest = placed.findLast(({ tasks }) => 2 * tasks >= size) ?? total;
  const error = total.auditedError;
  const x = { title: "Tasks so far", min: 0, whole: true };
  return (
    <section class="card">
      <header>
        <h2>{program ? `${program} · ${scope}` : scope}</h2>
        <span class="muted end">
          {plural(total.tasks, "task")}{" "}
          {waiting > 0 && (
            <a href={linkTo("review", { scope, program })}>
              · {waiting.toLocaleString("en-US")} waiting
            </a>
          )}
        </span>
      </header>
      <p class="lead">{message}</p>
      <Facts
        facts={{
          "No person, of late": formatShare(latest.noPerson),
          "No call, of late": formatShare(latest.noCall),
          [`Error in ${plural(total.audits, "audit")}`]: error
            ? `${formatShare(error.value)} (${formatShare(error.low)} to ${formatShare(error.high)})`
            : "not known yet",
          "Cost of a task, of late": cost(costOf(latest)),
        }}
      />
      <div class="pair charts">
        <div>
          <h3>Tasks that needed</h3>
          <LineChart
            label={`No person: ${periods.map(({ noPerson }) => formatShare(noPerson)).join(", ")}. No call: ${periods.map(({ noCall }) => formatShare(noCall)).join(", ")}`}
            series={[
              series("no person", ({ noPerson }) => noPerson),
              series("no call", ({ noCall }) => noCall),
            ]}
            x={x}
            y={{ min: 0, max: 1, format: formatShare }}
          />
        </div>
        <div>
          <h3>Audited error, with 95% intervals</h3>
          <LineChart
            label={`Audited error: ${errors.map(({ y }) => formatShare(y)).join(", ")}`}
            series={[{ name: "audited", points: errors }, series("allowed", () => maxError ?? 0)]}
            x={x}
            y={{
              min: 0,
              max: Math.max(0.1, ...errors.map(({ high }) => high)),
              format: formatShare,
            }}
          />
        </div>
        <div>
          <h3>{inDollars ? "Dollars" : "Tokens"} a task</h3>
          <LineChart
            label={`Cost of a task: ${periods.map((period) => cost(costOf(period))).join(", ")}`}
            series={[series("Cost", costOf)]}
            x={x}
            y={{
              min: 0,
              format: (amount) => (inDollars ? dollars(amount) : `${Math.round(amount)}`),
            }}
          />
        </div>
      </div>
    </section>
  );
}
