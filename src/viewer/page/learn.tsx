import type { JSX } from "preact";
import { points } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import type { LearnReport } from "../../learn/report.js";
import { formatUsage } from "../../present/words.js";
import { useTitle } from "./history.js";
import { Badge, Grid, Labelled } from "./parts.js";

/** What `learn` tried, and what it chose. */
export function Learned({ report }: { report: LearnReport }): JSX.Element {
  const { learnId, adopted, chosen, baseline, candidates, heldOut, learned } = report;
  useTitle(learnId);
  const passes = (count: number): string => `${count} of ${heldOut}`;
  const rows = [
    ...(baseline
      ? [["no memory", passes(baseline.passes), "", "", "", Math.round(baseline.tokens)]]
      : []),
    ...candidates.map(({ name, wins, losses, gain, p, tokens, ...score }) => [
      <>
        {name} {name === chosen && <Badge status="best">chosen</Badge>}
      </>,
      passes(score.passes),
      `${wins} and ${losses}`,
      points(gain),
      p < 0.001 ? "< 0.001" : p.toFixed(3),
      Math.round(tokens),
    ]),
  ];
  return (
    <>
      <p class="muted">
        {learnId} · {plural(report.training, "training task")} · {formatUsage(report.usage)}
      </p>
      <h1>
        {report.stopReason
          ? "Learning was stopped"
          : adopted
            ? "A memory was adopted"
            : "Nothing was adopted"}
      </h1>
      <p class="lead">{report.message}</p>
      <section class="card">
        <h2>First trials on held-out tasks</h2>
        <Grid
          heading={[
            "Memory",
            "Passed",
            "Won and lost",
            "Gain in points (95%)",
            "p",
            "Tokens a task",
          ]}
          rows={rows}
        />
      </section>
      <section class="card">
        <h2>What was tried</h2>
        <p>{plural(learned.examples, "example")}</p>
        {learned.lessons.map((text) => (
          <Labelled key={text} label="Lesson" tone="lesson">
            <p>{text}</p>
          </Labelled>
        ))}
        {learned.instruction && (
          <Labelled label="Instruction" tone="lesson">
            <p>{learned.instruction}</p>
          </Labelled>
        )}
      </section>
    </>
  );
}
