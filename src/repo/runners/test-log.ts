import { clip } from "../../core/text.js";

const MAX_EXCERPT_CHARS = 5000;
const MAX_LINE_CHARS = 400;
const LINES_BEFORE = 2;
const LINES_AFTER = 14;
const TAIL_LINES = 10;

export interface TestCounts {
  passed: number;
  failed: number;
  /**
   * The counts come from a summary that the runner always prints, so a log without one is suspect.
   */
  isSummary: boolean;
}

const sum = (text: string, pattern: RegExp): number =>
  [...text.matchAll(pattern)].reduce((total, [, count]) => total + Number(count), 0);
const tally = (text: string): [number, number] => [
  sum(text, /(\d+) passed/g),
  sum(text, /(\d+) (?:failed|errors?)\b/g),
];
const linesLike = (log: string, pattern: RegExp): string => (log.match(pattern) ?? []).join("\n");

/**
 * Each gives the tests that passed and those that failed. These runners can print totals and no
 * names, as in a container or behind `| tail`. Only the totals then show a run that was cut short.
 */
const SUMMARIES: ((log: string) => [number, number])[] = [
  // node:test, tape
  (log) => [sum(log, /^[#ℹ] pass +(\d+)$/gm), sum(log, /^[#ℹ] (?:fail|cancelled) +(\d+)$/gm)],
  // Jest, Vitest, cargo, pytest
  (log) =>
    tally(
      linesLike(
        log,
        /^ *Tests:? +\d.*|^test result: .*|^=* ?\d+ (failed|passed|error).* in [\d.]+s.*/gm,
      ),
    ),
  // Mocha
  (log) => [sum(log, /^ +(\d+) passing/gm), sum(log, /^ +(\d+) failing/gm)],
  // unittest
  (log) => {
    const verdicts = linesLike(log, /^(FAILED|OK) \(.*/gm);
    const failed = sum(verdicts, /(?:\(|, )(?:failures|errors)=(\d+)/g);
    const skipped = sum(verdicts, /skipped=(\d+)/g);
    return [Math.max(0, sum(log, /^Ran (\d+) tests? in/gm) - failed - skipped), failed];
  },
  // Maven
  (log) => {
    const summary = /Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)/g;
    const counts = [...log.matchAll(summary)].at(-1)?.slice(1) ?? [];
    const [run = 0, failures = 0, errors = 0, skipped = 0] = counts.map(Number);
    return [run - failures - errors - skipped, failures + errors];
  },
];

const LINE_BY_LINE: ((log: string) => [number, number])[] = [
  // TAP without a plan
  (log) => [
    log.match(/^ok \d(?!.*# (SKIP|TODO))/gim)?.length ?? 0,
    log.match(/^not ok\b(?!.*# TODO)/gim)?.length ?? 0,
  ],
  tally,
];

export function countTests(log: string): TestCounts | undefined {
  for (const read of [...SUMMARIES, ...LINE_BY_LINE]) {
    const [passed, failed] = read(log);
    if (passed + failed > 0) return { passed, failed, isSummary: SUMMARIES.includes(read) };
  }
  return undefined;
}

/** The errors that Vitest, Jest and node:test report beside the failed tests that they count. */
export function countOtherErrors(log: string): number {
  const errors =
    /(?:^ *Errors +|Failed Suites )(\d+)|● Test suite failed to run|failureType: 'hookFailed'|generated asynchronous activity/gm;
  return [...log.matchAll(errors)].reduce((total, [, count = 1]) => total + Number(count), 0);
}

const FAULT =
  /^\s*(not ok|✖|✗|×|●|E {3}|--- FAIL|_{3,} .* _{3,})|\b(FAIL(ED)?|ERROR|Traceback|panicked|\w*Error|[Ee]rror(\[\w+\]| TS\d+)?:|Exception)(\b|(?<=:))|<failure/;
/** Frames inside runtimes and packages, and a runner's bookkeeping. */
const NOISE =
  /\(?node:internal|\(node:|node_modules\/|site-packages\/|^\s*(duration_ms|failureType|type|code): |^\s*$|^\s*(=== (RUN|PAUSE|CONT|NAME)|--- PASS)/;

/** The part of a log that says what failed: the first faults with their surroundings, and its end. */
export function excerpt(log: string): string {
  const lines = log
    .split("\n")
    .filter((line) => !NOISE.test(line) || FAULT.test(line))
    .map((line) => clip(line, MAX_LINE_CHARS).replaceAll("\n", ""));
  if (lines.join("\n").length <= MAX_EXCERPT_CHARS) return lines.join("\n");
  const kept = new Set<number>();
  let size = 0;
  const keep = (from: number, to: number): void => {
    const end = Math.min(lines.length, to);
    for (let index = Math.max(0, from); index < end && size < MAX_EXCERPT_CHARS; index++) {
      if (!kept.has(index)) size += (lines[index] as string).length + 1;
      kept.add(index);
    }
  };
  keep(lines.length - TAIL_LINES, lines.length);
  for (const [index, line] of lines.entries()) {
    if (FAULT.test(line) && !/^\s*(ok |✔|✓|# Subtest)/.test(line))
      keep(index - LINES_BEFORE, index + LINES_AFTER + 1);
  }
  return [...kept]
    .sort((a, b) => a - b)
    .map((index) => (index === 0 || kept.has(index - 1) ? lines[index] : `[…]\n${lines[index]}`))
    .join("\n");
}

/**
 * The lines of a log that report a fault, without the numbers that an edit elsewhere would move.
 * Where none is known for one, as in a formatter's list of files, all are.
 */
export function faultLines(log: string): string[] {
  const lines = log.split("\n").filter((line) => line.trim());
  const faults = lines.filter((line) => FAULT.test(line) || /\.\w+[:(]\d+/.test(line));
  return (faults.length > 0 ? faults : lines).map((line) =>
    clip(line.replace(/\d+/g, "0").trim(), MAX_LINE_CHARS),
  );
}
