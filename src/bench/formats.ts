import { tokensOf } from "../core/budget.js";
import { CSV_START, csvLine } from "../system/csv-line.js";
import type { BenchReport, TaskOutcome } from "./report.js";
import { notesOf, tablesOf, titleOf } from "./wording.js";

const plain = (text: string): string =>
  text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&]/g, "\\$&");

export function toMarkdown(report: BenchReport): string {
  const line = (cells: string[]): string => `| ${cells.map(plain).join(" | ")} |`;
  const tables = tablesOf(report).flatMap(({ title, rows: [heading = [], ...rows], note }) => [
    `## ${title}`,
    [line(heading), line(heading.map(() => "---")), ...rows.map(line)].join("\n"),
    note ?? [],
  ]);
  const { text, config } = report.recommendation;
  const blocks = [
    `# ${plain(titleOf(report))}`,
    ...notesOf(report).map(plain),
    ...tables.flat(),
    "## Recommendation",
    plain(text),
    `\`\`\`json\n${JSON.stringify(config)}\n\`\`\``,
  ];
  return `${blocks.join("\n\n")}\n`;
}

/** A row for each strategy on each task. */
export function toCsv({ results, oracle }: BenchReport): string {
  const columns: Record<string, (outcome: TaskOutcome) => unknown> = {
    taskId: ({ taskId }) => taskId,
    strategy: ({ strategy }) => strategy,
    solved: ({ solved }) => solved,
    status: ({ status }) => status,
    stopReason: ({ stopReason }) => stopReason,
    trials: ({ trials }) => trials.length,
    tokens: ({ usage }) => tokensOf(usage),
    usd: ({ usage }) => usage.usd,
    seconds: ({ seconds }) => Number(seconds.toFixed(3)),
    f1: ({ f1 }) => f1,
    oracle: () => oracle,
    unjudged: ({ unjudged }) => unjudged,
    runId: ({ runId }) => runId,
  };
  const rows = results.map((outcome) => Object.values(columns).map((read) => read(outcome)));
  return CSV_START + [Object.keys(columns), ...rows].map(csvLine).join("");
}
