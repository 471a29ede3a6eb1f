import type { JSX } from "preact";
import { placeOf } from "../../gate/findings.js";
import type { FixReport } from "../../gate/result.js";
import type { CheckRun } from "../../repo/checks.js";
import { Patch } from "./diff.js";
import { Badge, Fold, Grid, Labelled, Text } from "./parts.js";

/** A run of `fix`, `gate` or a hook. A stored one may have no findings. */
export interface PatchResult {
  output: { diff: string } | null;
  report: Omit<FixReport, "findings"> & Partial<FixReport>;
}

export function isPatchResult<T extends object>(result: T | undefined): result is T & PatchResult {
  return Array.isArray((result as Partial<PatchResult> | undefined)?.report?.baseline);
}

export const isInConflict = (result: object | undefined): boolean =>
  isPatchResult(result) && result.report.conflicts.length > 0;

const JUDGED = [
  "minor",
  "In your files",
  "These changes are in the working tree. This run only judged them.",
];

function outcomeOf({
  applied,
  dryRun,
  conflicts,
  merged,
}: PatchResult["report"]): [string, string, string] {
  if (applied) {
    const how =
      merged.length > 0
        ? ` It was merged with your new edits to ${merged.join(", ")}: run the checks again.`
        : "";
    return ["passed", "Applied", `The patch is in your files.${how}`];
  }
  if (conflicts.length > 0)
    return [
      "failed",
      "In conflict",
      `Nothing was applied: you edited the same lines of ${conflicts.join(", ")} meanwhile.`,
    ];
  return dryRun
    ? ["unjudged", "Dry run", "Nothing was applied."]
    : ["unjudged", "Not applied", "This run changed none of your files."];
}

function Check({ run }: { run?: CheckRun }): JSX.Element {
  if (!run) return <span class="muted">not run</span>;
  const { passed, exitCode, tests, evidence, log } = run;
  return (
    <>
      <Badge status={passed ? "passed" : "failed"}>
        {exitCode === null ? "stopped" : `exit ${exitCode}`}
      </Badge>{" "}
      {tests && `${tests.passed} passed, ${tests.failed} failed`}
      {passed && evidence && evidence !== "names" && <p class="muted">It names no tests.</p>}
      {log && <Fold summary="Log">{() => <Text text={log} />}</Fold>}
    </>
  );
}

/** What became of the patch, and then the evidence for it. */
export function PatchReport({ output, report, job }: PatchResult & { job?: string }): JSX.Element {
  const {
    baseline,
    checks = [],
    holdout,
    findings = [],
    restored = [],
    stillFailing = [],
    patchFile,
    setup,
  } = report;
  const [tone = "", title, words] = job === "gate" || job === "hook" ? JUDGED : outcomeOf(report);
  const rows = [...new Set([...baseline, ...checks].map(({ command }) => command))].map(
    (command) => [
      <code key="command">{command}</code>,
      ...[baseline, checks].map((runs, key) => (
        <Check key={key} run={runs.find((run) => run.command === command)} />
      )),
    ],
  );
  if (holdout)
    rows.push([
      <span key="command">
        Holdout: <code>{holdout.command}</code>
      </span>,
      <Check key="before" />,
      <Check key="after" run={holdout} />,
    ]);
  return (
    <>
      <section class="card">
        <p class="lead" role="status">
          <Badge status={tone}>{title}</Badge> {words}
        </p>
        {patchFile && <p class="muted">The patch is kept in {patchFile}</p>}
        {setup && <p class="muted">To install what it needs, run: {setup}</p>}
        {output?.diff && <Patch diff={output.diff} />}
      </section>
      <section class="card">
        <h2>Checks</h2>
        <Grid kind="checks" heading={["Check", "Before", "After"]} rows={rows} />
        {findings.length > 0 && (
          <Labelled label="Findings">
            {findings.map((finding, key) => (
              <p key={key}>
                <Badge status={finding.blocking ? "critical" : "minor"}>
                  {finding.blocking ? "refused" : "note"}
                </Badge>{" "}
                <code>{placeOf(finding)}</code> {finding.message}{" "}
                <span class="muted">({finding.kind})</span>
              </p>
            ))}
          </Labelled>
        )}
        {stillFailing.length > 0 && (
          <Labelled label="Still failing">{stillFailing.join(", ")}</Labelled>
        )}
        {restored.length > 0 && (
          <Labelled label="Protected files that were restored">{restored.join(", ")}</Labelled>
        )}
      </section>
    </>
  );
}
