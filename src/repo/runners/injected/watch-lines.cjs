// Every Node process of a check that watches lines loads this, those that tests start too. At its
// exit it writes which of the lines ran, by V8's own record. See `lines-run.ts` for the files.
const { readFileSync, writeFileSync } = require("node:fs");
const { basename, join } = require("node:path");
const { fileURLToPath } = require("node:url");
const { threadId } = require("node:worker_threads");

/** @typedef {{ startOffset: number, endOffset: number, count: number }} Range */

/** @type {(path: string, lines: number[], ranges: Range[]) => number[]} */
function linesRun(path, lines, ranges) {
  const text = readFileSync(path, "utf8");
  // The offsets of a file that was transformed say nothing of its lines.
  if (!ranges.some((range) => range.startOffset === 0 && range.endOffset === text.length))
    return lines;
  const starts = Array.from(text.matchAll(/(?<=^|\n)[ \t]*/g), (at) => at.index + at[0].length);
  const innermostFirst = ranges.toSorted(
    (a, b) => a.endOffset - a.startOffset - (b.endOffset - b.startOffset),
  );
  return lines.filter((line) => {
    const at = starts[line - 1] ?? 0;
    return innermostFirst.find((range) => range.startOffset <= at && at < range.endOffset)?.count;
  });
}

/** @type {(folder: string) => void} */
function watch(folder) {
  const file = join(folder, `${process.pid}-${threadId}.node`);
  // It stays empty, which means that nothing is known, if the process does not end by itself.
  writeFileSync(file, "");
  // These two transform every file. V8 has one record, and a second reader would empty it.
  if (/^(vitest|jest)\b/.test(basename(process.argv[1] ?? "")) || process.env.NODE_V8_COVERAGE)
    return;
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  process.on("exit", () =>
    session.post("Profiler.takePreciseCoverage", (_error, taken) => {
      try {
        /** @type {Record<string, number[]>} */
        const watched = JSON.parse(readFileSync(join(folder, "watched"), "utf8"));
        const ran = taken.result.flatMap(({ url, functions }) => {
          if (!url.startsWith("file:") || url.includes("/node_modules/")) return [];
          const path = fileURLToPath(url);
          const ranges = functions.flatMap((each) => each.ranges);
          return [[path, watched[path] ? linesRun(path, watched[path], ranges) : []]];
        });
        writeFileSync(file, JSON.stringify(ran));
      } catch {
        // The check's own outcome comes first.
      }
    }),
  );
}

try {
  const folder = process.env.REFLEXION_LINES;
  // A package manager runs none of the project's code, and neither does the parent of node:test.
  const isIdle =
    /^(np[mx]|pnpm|yarn)\b/.test(basename(process.argv[1] ?? "")) ||
    process.execArgv.includes("--test");
  if (folder && !isIdle) watch(folder);
} catch {
  // The check has ended, or this process may not write.
}
