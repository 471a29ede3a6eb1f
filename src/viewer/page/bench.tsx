import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import type { BenchReport, CurvePoint, StrategyReport, TaskOutcome } from "../../bench/report.js";
import { HEADINGS, notesOf, tablesOf, titleOf, trialHeading } from "../../bench/wording.js";
import type { Assumptions } from "../../measure/economics.js";
import type { Curve } from "../../measure/net-value.js";
import { sum } from "../../measure/statistics.js";
import { formatShare, formatUsage } from "../../present/words.js";
import { LineChart, type Series } from "./chart.js";
import { Explorer, USUAL } from "./explorer.js";
import { useKept, useTitle } from "./history.js";
import { Badge, Choice, Grid } from "./parts.js";
import { linkTo } from "./source.js";

/** For a model without a price: 2,700 tokens in at $3 a million and 900 out at $15. */
const USUAL_TOKEN_COST = USUAL.roundCost / 3600;

/** Identifies a table's cell, to list the runs behind it. */
interface Cell {
  strategy: string;
  column: string;
  against?: string;
}

function runsBehind(
  { strategy, column, against }: Cell,
  results: readonly TaskOutcome[],
): TaskOutcome[] {
  const solvedByOther = new Set(
    results.flatMap((each) => (each.strategy === against && each.solved ? each.taskId : [])),
  );
  const trial = Number(/\d+/.exec(column));
  const tests: Record<string, (outcome: TaskOutcome) => unknown> = {
    [HEADINGS.solved]: ({ solved }) => solved,
    [HEADINGS.wrongToRight]: ({ solved, trials }) => solved && !trials[0]?.solved,
    [HEADINGS.rightToWrong]: ({ solved, trials }) => !solved && trials[0]?.solved,
    [HEADINGS.unjudged]: ({ unjudged }) => unjudged,
    [HEADINGS.falsePass]: ({ trials }) =>
      trials.some(({ status, correct }) => status === "passed" && correct === false),
    [HEADINGS.falseFail]: ({ trials }) =>
      trials.some(({ status, correct }) => status === "failed" && correct),
    [HEADINGS.won]: ({ solved, taskId }) => solved && !solvedByOther.has(taskId),
    [HEADINGS.lost]: ({ solved, taskId }) => !solved && solvedByOther.has(taskId),
  };
  const holds =
    column === trialHeading(trial)
      ? ({ trials }: TaskOutcome) => trials.slice(0, trial).at(-1)?.solved
      : (tests[column] ?? (() => true));
  return results.filter((each) => each.strategy === strategy && holds(each));
}

/** The sliders' settings for a strategy, and its rounds as they were measured and are in its table. */
function presetOf(
  { curve, closes, usage, total, economics }: StrategyReport,
  value = USUAL.value,
): { preset: Assumptions; measured: Curve } {
  const measured =
    economics?.rounds ??
    curve.map(({ rate, usd, tokens }) => ({
      quality: rate.value,
      cost: (usage.usd ? (usd ?? 0) : tokens * USUAL_TOKEN_COST) / total,
    }));
  const attempts = curve.map(({ attempted }) => attempted);
  const later = sum(attempts.slice(1));
  const preset = {
    start: curve[0]?.rate.value ?? 0,
    closes: later && sum(closes.map((share, index) => share * (attempts[index + 1] ?? 0))) / later,
    roundCost: ((measured.at(-1)?.cost ?? 0) * total) / sum(attempts) || USUAL.roundCost,
    value,
  };
  return { preset, measured };
}

function Curves({ strategies, total }: BenchReport): JSX.Element {
  const y = {
    min: 0,
    format: formatShare,
    max: Math.max(...strategies.flatMap(({ curve }) => curve.map(({ rate }) => rate.high))),
  };
  const seriesBy = (x: (point: CurvePoint, index: number) => number): Series[] =>
    strategies.map(({ name, curve }, index) => ({
      name,
      points: curve.map((point) => ({ ...point.rate, x: x(point, index), y: point.rate.value })),
    }));
  const mostTrials = Math.max(...strategies.map(({ curve }) => curve.length));
  // Side by side, so that the intervals do not hide one another.
  const offset = (index: number): number => 0.04 * (index - (strategies.length - 1) / 2);
  const inDollars = strategies.every(({ usage }) => usage.usd);
  return (
    <div class="pair">
      <section class="card">
        <h2>Solved by trial</h2>
        <LineChart
          label="Solved by trial, with 95% intervals. The tables below have the figures."
          series={seriesBy(({ trial }, index) => trial + offset(index))}
          x={{ title: "Trial", whole: true, min: 0.7, max: mostTrials + 0.3 }}
          y={y}
        />
      </section>
      <section class="card">
        <h2>Solved against cost</h2>
        <LineChart
          label="Solved against cost, with 95% intervals. The tables below have the figures."
          series={seriesBy(({ usd, tokens }) => (inDollars ? (usd ?? 0) : tokens) / total)}
          x={{
            title: inDollars ? "Dollars a task" : "Tokens a task",
            min: 0,
            format: (amount) => `${Number(amount.toPrecision(3))}`,
          }}
          y={y}
        />
      </section>
    </div>
  );
}

interface TasksProps {
  report: BenchReport;
  cell?: Cell;
  onClear: () => void;
}

function Tasks({ report: { results, strategies }, cell, onClear }: TasksProps): JSX.Element {
  const listed = cell ? runsBehind(cell, results) : results;
  const ids = [...new Set(listed.map(({ taskId }) => taskId))];
  const byTask = new Map(results.map((each) => [`${each.strategy} ${each.taskId}`, each]));
  const link = (outcome?: TaskOutcome): ComponentChildren =>
    outcome && (
      <a href={linkTo("run", { id: outcome.runId })}>
        <Badge status={outcome.solved ? "passed" : outcome.unjudged ? "unjudged" : "failed"}>
          {outcome.solved ? "solved" : outcome.unjudged ? "unjudged" : "not solved"}
        </Badge>
      </a>
    );
  return (
    <>
      <header>
        <h2>
          {cell ? `${cell.strategy}: ${cell.column}` : "Tasks"} ({ids.length})
        </h2>
        {cell && (
          <button type="button" onClick={onClear}>
            Show all
          </button>
        )}
      </header>
      <Grid
        heading={["Task", ...strategies.map(({ name }) => name)]}
        rows={ids.map((id) => [
          id,
          ...strategies.map(({ name }) => link(byTask.get(`${name} ${id}`))),
        ])}
      />
    </>
  );
}

export function Bench({ report }: { report: BenchReport }): JSX.Element {
  useTitle(titleOf(report));
  const { strategies, recommendation, value } = report;
  const [cell, setCell] = useKept<Cell | undefined>("cell", undefined);
  const [explored, setExplored] = useKept("explored", "");
  const chosen =
    strategies.find(({ name }) => name === explored) ??
    strategies.reduce((best, each) => (each.solved >= best.solved ? each : best));
  const { preset, measured } = presetOf(chosen, value);
  const tasks = useRef<HTMLElement>(null);
  const open = (wanted: Cell): void => {
    setCell(wanted);
    tasks.current?.focus();
    tasks.current?.scrollIntoView();
  };
  /** Makes each figure in a strategy's row a button that lists the runs behind it. */
  const withButtons = (cells: string[], heading: string[]): ComponentChildren[] =>
    cells.map((text, index) => {
      if (index === 0 || heading[0] !== "Strategy" || text === "-") return text;
      const wanted = { strategy: cells[0] ?? "", column: heading[index] ?? "", against: cells[1] };
      return (
        <button
          key={index}
          type="button"
          class="cell"
          title="Show its runs"
          onClick={() => open(wanted)}
        >
          {text}
        </button>
      );
    });
  return (
    <>
      <p class="muted">
        Bench {report.benchId} · {report.dataset} · {formatUsage(report.usage)}
      </p>
      <h1>{titleOf(report)}</h1>
      <p class={report.oracle ? "notice" : "muted"}>{notesOf(report).join(" ")}</p>
      <section class="card advice">
        <p class="lead">{recommendation.text}</p>
        <p class="muted">
          In reflexion.config.json: <code>{JSON.stringify(recommendation.config)}</code>
        </p>
      </section>
      {report.total > 0 && <Curves {...report} />}
      <div class="tables">
        {tablesOf(report).map(({ title, note, rows: [heading = [], ...rows] }) => (
          <section key={title} class="card">
            <h2>{title}</h2>
            <Grid heading={heading} rows={rows.map((cells) => withButtons(cells, heading))} />
            {note && <p class="muted">{note}</p>}
          </section>
        ))}
      </div>
      <section class="card">
        <header>
          <h2>When should a run stop?</h2>
          <Choice
            label="Preset from"
            options={strategies.map(({ name }) => [name, name] as const)}
            value={chosen.name}
            onChoose={setExplored}
          />
        </header>
        <Explorer
          key={JSON.stringify([chosen.name, preset])}
          preset={preset}
          measured={measured}
          note={`Preset from ${chosen.name}${chosen.economics || chosen.usage.usd ? "" : ", at an assumed $6 a million tokens"}.`}
        />
      </section>
      <section class="card" ref={tasks} tabIndex={-1} aria-label="Tasks">
        <Tasks report={report} cell={cell} onClear={() => setCell(undefined)} />
      </section>
    </>
  );
}
