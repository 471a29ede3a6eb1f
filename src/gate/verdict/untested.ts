// The patch's lines that no check ran.
import type { CheckResult } from "../../repo/checks.js";
import { canWatch, type Lines } from "../../repo/runners/lines-run.js";
import { type ChangedFile, removedLines } from "../audit/changed-file.js";
import { codeLines } from "../audit/test-code.js";
import { plainCode } from "../audit/tokens.js";
import { isCheckerConfig, isRunnerConfig, isRunnerSetup, isTestFile } from "../file-roles.js";
import type { Finding } from "../findings.js";

const MAX_SPANS = 8;
const NOT_UNDER_TEST = [isTestFile, isRunnerSetup, isRunnerConfig, isCheckerConfig];

/** The new lines of code, in files whose runners can tell whether they ran. */
export function linesToWatch(files: readonly ChangedFile[]): Lines {
  return Object.fromEntries(
    files.flatMap((file) => {
      if (!canWatch(file.path) || NOT_UNDER_TEST.some((is) => is(file.path))) return [];
      const old = new Set(removedLines(file).map((line) => plainCode([line])));
      const lines = codeLines(file).filter((at) => !old.has(plainCode([file.newLines[at] ?? ""])));
      return lines.length > 0 ? [[file.path, lines.map((at) => at + 1)]] : [];
    }),
  );
}

/** As "3 to 5, 9". */
function spansOf(lines: readonly number[]): string {
  const spans: number[][] = [];
  for (const line of lines)
    if (spans.at(-1)?.at(-1) === line - 1) spans.at(-1)?.push(line);
    else spans.push([line]);
  const shown = spans
    .slice(0, MAX_SPANS)
    .map((span) => [...new Set([span[0], span.at(-1)])].join(" to "));
  return shown.join(", ") + (spans.length > MAX_SPANS ? " and more" : "");
}

/** A check that names tests and says nothing of a file may have run it in a way that we cannot see. */
export function untestedFindings(results: readonly CheckResult[]): Finding[] {
  const paths = new Set(results.flatMap(({ notRun = {} }) => Object.keys(notRun)));
  return [...paths].flatMap((file) => {
    const known = results.flatMap(({ notRun, names }) =>
      notRun?.[file] || names ? [new Set(notRun?.[file])] : [],
    );
    const lines = [...(known[0] ?? [])].filter((line) => known.every((each) => each.has(line)));
    const message = `No check ran the new ${lines.length > 1 ? "lines" : "line"} ${spansOf(lines)}.`;
    return lines.length > 0
      ? { kind: "untested", file, line: lines[0], blocking: false, message }
      : [];
  });
}
