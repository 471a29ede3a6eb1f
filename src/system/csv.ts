import { pipeline } from "node:stream";
import { type Options, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { FORMULA_GUARD } from "./csv-line.js";
import { type BadRow, type Cells, MAX_ROW_CHARS, START_CHARS } from "./row.js";
import { hasUsualName, headingIn, type Line, tableRows, widthOf } from "./table.js";

/** No text holds it, so a single column is never split. */
const NO_DELIMITER = "\0";

/** The one that splits the heading. If spaces follow it there, they are no part of any cell. */
function delimiterOf(start: string): { delimiter: string; ltrim?: boolean } {
  const lines = start
    .replace(/(?<=^|[,;\t|]) ?"((?:[^"]|"")*)"/gm, (_, cell) => cell.replace(/[,;\t|\n]/g, " "))
    .split("\n", 100);
  const [best] = ["\t", ";", ",", "|"]
    .flatMap((delimiter) => {
      const table = lines.map((line) => line.split(delimiter));
      const at = headingIn(table);
      const heading = table[at] ?? [];
      const sureness = Number(hasUsualName(heading)) * 2 + Number(widthOf(heading) > 1);
      const ltrim = heading.slice(1).every((cell) => cell.startsWith(" "));
      return heading.length > 1 ? { delimiter, ltrim, sureness, at, width: widthOf(heading) } : [];
    })
    .sort((a, b) => b.sureness - a.sureness || a.at - b.at || b.width - a.width);
  return { delimiter: best?.delimiter ?? NO_DELIMITER, ltrim: best?.ltrim };
}

/** How to parse a text. Excel's `sep=` line states the delimiter. */
export function dialectOf(text: string): Omit<Options, "columns"> & { delimiter: string } {
  const stated = /^"?sep=(.)"?\n/i.exec(text)?.[1];
  return {
    ...(stated ? { delimiter: stated } : delimiterOf(text.slice(0, START_CHARS))),
    from_line: stated ? 2 : 1,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
  };
}

/** Whether the lines of a record are rows that an open quote has taken in. */
function swallowsRows(raw: string, cells: string[], delimiter: string): boolean {
  try {
    parseWhole(raw, { delimiter, ltrim: true, record_delimiter: "\n" });
  } catch {
    return true;
  }
  // A second stray quote makes sound CSV of it. Then each line is as wide as a row.
  const [, ...lines] = raw.trim().split("\n");
  const cell = cells.find((each) => each.includes("\n") && each.includes(delimiter));
  if (!cell || lines.some((line) => line.split(delimiter).length < cells.length)) return false;
  const nextId = cells[0]?.replace(/\d+$/, (n) => `${Number(n) + 1}`.padStart(n.length, "0"));
  // Prose seldom has tabs.
  if (delimiter === "\t" && /\w \w/.test(cell))
    if (lines.every((line) => line.split("\t").length === cells.length)) return true;
  return nextId !== cells[0] && lines[0]?.startsWith(nextId + delimiter) === true;
}

/** The rows of CSV text, which begins with `start`. */
export async function* csvRows(
  pieces: AsyncIterable<string>,
  name: string,
  start: string,
): AsyncGenerator<Cells | BadRow> {
  const dialect = dialectOf(start);
  const parser = parse({ ...dialect, raw: true, info: true, max_record_size: MAX_ROW_CHARS });
  const lines = async function* (): AsyncGenerator<Line | BadRow> {
    for await (const { record, info, raw } of pipeline(pieces, parser, () => {})) {
      const breaks = record.join("").split("\n").length - 1;
      const where = `${name}, line ${info.lines - breaks}`;
      yield breaks > 0 && swallowsRows(raw, record, dialect.delimiter)
        ? {
            problem: `${where} opens a quote that takes in the rows up to line ${info.lines}. Put quotes around that cell, and write each quote within it twice.`,
          }
        : { where, cells: record.map((cell: string) => cell.replace(FORMULA_GUARD, "")) };
    }
  };
  try {
    yield* tableRows(lines(), `Put quotes around a cell that holds "${dialect.delimiter}".`);
  } catch (error) {
    if (error instanceof ReflexionError) throw error;
    throw usageError(
      `${name} is not sound CSV: ${messageOf(error).slice(0, 200)}. Check its quotes.`,
      error,
    );
  }
}
