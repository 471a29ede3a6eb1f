import { returnedTrial } from "../core/result.js";
import { clip } from "../core/text.js";
import type { CheckRun } from "../repo/checks.js";
import { listNames } from "../repo/runners/test-names.js";
import { placeOf } from "./findings.js";
import { allowFlags, EVIDENCE_WORDS } from "./report.js";
import type { FixResult } from "./result.js";

const MAX_ROWS = 100;
const MAX_FEEDBACK_CHARS = 20_000;

/** Names of files and tests come from the patch, and must stay text. */
const plain = (text: string): string =>
  text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&~@#!$]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function table(heading: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const shown = rows.slice(0, MAX_ROWS).map((row) => line(row.map(plain)));
  const more = rows.length > MAX_ROWS ? `\n\nAnd ${rows.length - MAX_ROWS} more.` : "";
  return rows.length > 0
    ? [[line(heading), line(heading.map(() => "---")), ...shown].join("\n") + more]
    : [];
}

function outcomeOf({ exitCode, tests }: CheckRun): string {
  const ending = exitCode === null ? "stopped" : `exit ${exitCode}`;
  return tests ? `${ending}, ${tests.passed} passed, ${tests.failed} failed` : ending;
}

/** A gate's verdict for a page of CI or a comment on a pull request. */
export function markdownSummary(result: FixResult): string {
  const { status, message, report } = result;
  const { checks = [], baseline, findings, stillFailing = [] } = report;
  const verdict = returnedTrial(result)?.verdict;
  const why = verdict?.status === "failed" ? verdict.feedback : status === "passed" ? "" : message;
  const headline = { passed: "passed", failed: "did not pass", unjudged: "could not be judged" };
  const checkRows = checks.map((run, index) => [
    run.command,
    outcomeOf(baseline[index] ?? run),
    outcomeOf(run),
    EVIDENCE_WORDS[run.evidence ?? "exit-status"],
  ]);
  const findingRows = findings.map((finding) => [
    finding.blocking ? "yes" : "no",
    finding.kind,
    placeOf(finding),
    finding.message,
  ]);
  const flags = allowFlags(report);
  const parts = [
    `## Reflexion: the changes ${headline[status]}`,
    ...table(["Check", "Before", "After", "Evidence"], checkRows),
    stillFailing.length > 0 && `Failing before, and still: ${plain(listNames(stillFailing))}`,
    ...table(["Blocks", "Finding", "Where", "What"], findingRows),
    flags && `If that is what you want, add \`${flags}\`.`,
    why && `What failed:\n\n${clip(why, MAX_FEEDBACK_CHARS).replace(/^/gm, "    ")}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n\n`;
}
