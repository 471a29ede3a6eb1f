import { shellWord } from "../core/text.js";
import { type CheckRun, describeCheck } from "../repo/checks.js";
import { listNames } from "../repo/runners/test-names.js";
import { describeFinding } from "./findings.js";
import type { FixReport, FixResult } from "./result.js";

const MAX_LISTED = 20;

export const EVIDENCE_WORDS = {
  names: "tests compared by name",
  counts: "rests on the runner's totals, as it names no tests",
  "exit-status": "rests on the exit status, as it names no tests",
};

/** The flags that would let the blocking findings through. */
export function allowFlags({ findings }: FixReport): string {
  const kinds = new Set(findings.flatMap(({ kind, blocking }) => (blocking ? kind : [])));
  return [...kinds].map((kind) => `--allow ${kind}`).join(" ");
}

/** The checks before and after, the files and the findings, as lines for the terminal. */
export function evidenceLines({ report, output }: FixResult): string[] {
  const { checks = [], holdout, findings = [], stillFailing = [], restored = [] } = report;
  const row = (label: string, text: string): string[] =>
    text ? [`  ${label.padEnd(9)} ${text.replaceAll("\n", "\n".padEnd(13))}`] : [];
  const some = (items: string[]): string[] =>
    items.length > MAX_LISTED
      ? [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`]
      : items;
  const basis = ({ evidence, passed }: CheckRun): string =>
    passed && evidence && evidence !== "names" ? `: ${EVIDENCE_WORDS[evidence]}` : "";
  const flags = allowFlags({ ...report, findings });
  const findingRows = (label: string, isBlocking: boolean): string[] =>
    some(findings.filter(({ blocking }) => blocking === isBlocking).map(describeFinding)).flatMap(
      (text) => row(label, text),
    );
  return [
    ...report.baseline.flatMap((run) => row("Before", describeCheck(run))),
    ...checks.flatMap((run) => row("After", describeCheck(run) + basis(run))),
    ...row("Holdout", holdout ? describeCheck(holdout) : ""),
    ...(holdout?.log ? [holdout.log.replace(/^/gm, "    ")] : []),
    ...row("Still red", listNames(stillFailing)),
    ...row("Files", some(output?.files ?? []).join(", ")),
    ...row("Restored", restored.join(", ")),
    ...findingRows("Refused", true),
    ...findingRows("Note", false),
    ...(flags ? [`If that is what you want, add ${flags}.`] : []),
  ];
}

/** The evidence, and what became of the patch. */
export function report(result: FixResult): string[] {
  const { applied, patchFile, conflicts, merged, setup } = result.report;
  const kept = patchFile
    ? ` The ${result.status === "passed" ? "" : "best "}patch is ${shellWord(patchFile)}`
    : "";
  const outcome = applied
    ? `The patch was applied${merged.length > 0 ? `, and merged with your new edits to ${merged.join(", ")}: run the checks again` : ""}.`
    : conflicts.length > 0
      ? `Not applied: you edited the same lines of ${conflicts.join(", ")} meanwhile.${kept}`
      : `Your files are untouched.${kept}`;
  return [
    ...evidenceLines(result),
    outcome,
    ...(setup ? [`To install what it needs, run: ${setup}`] : []),
  ];
}
