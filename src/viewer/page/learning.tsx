import type { JSX } from "preact";
import { dollars } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import { formatDate, formatShare } from "../../present/words.js";
import { type Answers, LEARNING_RUNS, type LearningCurve } from "../protocol.js";
import { LineChart } from "./chart.js";
import { useTitle } from "./history.js";
import { Empty, Loading } from "./parts.js";
import { ProgramReport } from "./promise.js";
import { SLOW_POLL_MS, useData } from "./source.js";

function Scope({ scope, runs, overruled, points }: LearningCurve): JSX.Element {
  const inDollars = points.every(({ usd }) => usd);
  const cost = (amount: number): string =>
    inDollars ? dollars(amount) : Math.round(amount).toLocaleString("en-US");
  const passes = points.map(({ upTo, firstTrialPasses: rate }) => ({
    ...rate,
    x: upTo,
    y: rate.value,
  }));
  const costs = points.map(({ upTo, usd, tokens }) => ({
    x: upTo,
    y: inDollars ? (usd ?? 0) : tokens,
  }));
  const [first, last] = [passes[0], passes.at(-1)].map((point) => formatShare(point?.y ?? 0));
  const spent = (amount = 0): string => `${cost(amount)}${inDollars ? "" : " tokens"}`;
  const x = { title: "Runs so far", min: 0, whole: true };
  const costTitle = inDollars ? "Dollars a run" : "Tokens a run";
  return (
    <section class="card">
      <header>
        <h2>{scope}</h2>
        <span class="muted end">
          {plural(runs, "run")}, up to {formatDate(points.at(-1)?.at ?? 0)}
        </span>
      </header>
      <p class="lead">
        {points.length > 1
          ? `First trials passed in ${first} of the earliest runs, and in ${last} of the latest. A run cost ${spent(costs[0]?.y)} at first, and ${spent(costs.at(-1)?.y)} of late.`
          : `First trials passed in ${last} of runs. There are too few yet to show a change.`}{" "}
        {overruled > 0 &&
          `People corrected or rejected ${plural(overruled, "run")}, which count as failures.`}
      </p>
      <div class="pair charts">
        <div>
          <h3>First trials that passed</h3>
          <LineChart
            label={`First trials that passed: ${passes.map(({ y }) => formatShare(y)).join(", ")}`}
            series={[{ name: "Passed at once", points: passes }]}
            x={x}
            y={{ min: 0, max: 1, format: formatShare }}
          />
        </div>
        <div>
          <h3>{costTitle}</h3>
          <LineChart
            label={`${costTitle}: ${costs.map(({ y }) => cost(y)).join(", ")}`}
            series={[{ name: costTitle, points: costs }]}
            x={x}
            y={{ min: 0, format: cost }}
          />
        </div>
      </div>
    </section>
  );
}

function curveList({ programs, scopes: curves }: Answers["learning"]): JSX.Element {
  if (curves.length + programs.length === 0)
    return (
      <Empty title="No curves yet">
        A scope gets one when a run that uses its memory has ended.
      </Empty>
    );
  return (
    <>
      {programs.map((report) => (
        <ProgramReport key={`${report.scope} ${report.program}`} {...report} />
      ))}
      <p class="muted" hidden={curves.length === 0}>
        From the latest {plural(LEARNING_RUNS, "run")} at most, with 95% intervals. Easier tasks or
        another model also move these curves: a lesson's measured effect, or{" "}
        <code>reflexion learn</code>, shows the cause.
      </p>
      {curves.map((curve) => (
        <Scope key={curve.scope} {...curve} />
      ))}
    </>
  );
}

export function LearningPage(): JSX.Element {
  useTitle("Learning");
  return (
    <>
      <h1>Is it learning?</h1>
      <Loading of={useData("learning", {}, () => SLOW_POLL_MS)}>{curveList}</Loading>
    </>
  );
}
