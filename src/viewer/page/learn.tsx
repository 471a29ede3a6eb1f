import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { points } from "../../bench/wording.js";
import { plural } from "../../core/text.js";
import type { LearnReport } from "../../learn/report.js";
import { formatUsage } from "../../present/words.js";
import { Changes } from "./changes.js";
import { useKept, useTitle } from "./history.js";
import { Badge, Grid, Labelled } from "./parts.js";
import { linkTo, snapshot } from "./source.js";

/** What `learn` tried, and what it chose. */
export function Learned({ report }: { report: LearnReport }): JSX.Element {
  const { learnId, adopted, chosen, baseline, candidates, heldOut, learned } = report;
  useTitle(learnId);
  const [name, setName] = useKept("candidate", chosen ?? candidates[0]?.name);
  const { changes } = candidates.find((each) => each.name === name) ?? {};
  const section = useRef<HTMLElement>(null);
  const show = (wanted: typeof name): void => {
    setName(wanted);
    section.current?.scrollIntoView();
  };
  const passes = (count: number): string => `${count} of ${heldOut}`;
  const rows = [
    ...(baseline
      ? [["the memory in use", passes(baseline.passes), "", "", "", Math.round(baseline.tokens)]]
      : []),
    ...candidates.map(({ name, wins, losses, gain, p, tokens, ...score }) => [
      <>
        {name} {name === chosen && <Badge status="best">chosen</Badge>}
      </>,
      passes(score.passes),
      <button
        key="changes"
        type="button"
        class="cell"
        title="Show these tasks"
        onClick={() => show(name)}
      >
        {wins} and {losses}
      </button>,
      points(gain),
      p < 0.001 ? "< 0.001" : p.toFixed(3),
      Math.round(tokens),
    ]),
    ...(report.memoryAlone === undefined
      ? []
      : [["examples, no model", passes(report.memoryAlone), "", "", "", 0]]),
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
          kind="figures"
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
      {changes && (
        <section class="card" ref={section}>
          <h2>What {name} won and lost</h2>
          <Changes key={name} changes={changes} names={["Before", "With it"]} />
        </section>
      )}
      <section class="card">
        <h2>What was tried</h2>
        <p>
          {adopted && !snapshot ? (
            <a href={linkTo("examples")}>{plural(learned.examples, "example")}</a>
          ) : (
            plural(learned.examples, "example")
          )}
        </p>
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
