import { toJson } from "../core/text.js";
import type { Verdict } from "../core/verdict.js";
import { isDoubted, isUndecided } from "../core/votes.js";
import { formatScore } from "../present/words.js";
import type { Isolation } from "../sandbox/isolation.js";
import { printable } from "../system/terminal.js";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Palette = Record<keyof typeof CODES, (text: string) => string>;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const coloured = isTerminal(stream) && !process.env.NO_COLOR;
  const entries = Object.entries(CODES).map(([name, code]) => [
    name,
    (text: string) => (coloured && text ? `\x1b[${code}m${text}\x1b[0m` : text),
  ]);
  return Object.fromEntries(entries);
}

/** Piped output is exact; a terminal is spared control characters. */
export function print(text: string): void {
  const shown = process.stdout.isTTY ? printable(text) : text;
  process.stdout.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

/** For lines that we have styled, and whose outside text is already `printable`. */
export function printStyled(lines: readonly string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  print(toJson(value, process.stdout.isTTY ? 2 : undefined));
}

export function printError(message: string): void {
  process.stderr.write(`${paletteFor(process.stderr).red("error:")} ${printable(message)}\n`);
}

/** A notice about a file is one line, shown once however often the file is read. Node prints the rest. */
export function printWarnings(): void {
  const nodeListeners = process.listeners("warning");
  const shown = new Set<string>();
  process.removeAllListeners("warning").on("warning", (warning) => {
    if (!warning.name.startsWith("Reflexion"))
      for (const listener of nodeListeners) listener(warning);
    else if (!shown.has(warning.message)) process.stderr.write(`! ${printable(warning.message)}\n`);
    shown.add(warning.message);
  });
}

export function indent(text: string, prefix: string): string {
  return printable(text).replace(/^/gm, prefix);
}

type CellStyle = (cell: string, row: number, column: number) => string;

/** Aligned columns; `style` colours a cell after it is padded. */
export function table(rows: readonly string[][], style: CellStyle = (cell) => cell): string[] {
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows.map((cells, row) =>
    cells
      .map((cell, column) =>
        style(column === cells.length - 1 ? cell : cell.padEnd(widths?.[column] ?? 0), row, column),
      )
      .join("  "),
  );
}

/** A table for standard output, whose first row is a dimmed heading. */
export function headedTable(
  rows: readonly string[][],
  style: CellStyle = (cell) => cell,
): string[] {
  const { dim } = paletteFor(process.stdout);
  return table(rows, (cell, row, column) => (row === 0 ? dim(cell) : style(cell, row, column)));
}

export function oneLine(text: string, length: number): string {
  const line = printable(text).replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

export const SANDBOX_WORDS: Record<Isolation, string> = {
  bubblewrap: "run in bubblewrap",
  restricted: "run in the restricted sandbox, which guards against accidents only",
  none: "run with no isolation",
};

export function formatVerdict(verdict: Verdict, paint: Palette, repeatOf?: number): string {
  if (verdict.status === "unjudged") return paint.yellow("? unjudged");
  if (isUndecided(verdict)) return paint.dim(isDoubted(verdict) ? "○ doubted" : "○ counted");
  const score = `${formatScore(verdict.score)}/10`;
  const repeat = repeatOf ? paint.dim(` · the same as trial ${repeatOf}`) : "";
  const word = verdict.status === "failed" ? paint.red("✗ failed") : paint.green("✓ passed");
  return `${word} ${score}${verdict.provisional ? ", provisionally" : ""}${repeat}`;
}
