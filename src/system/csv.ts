import { Readable } from "node:stream";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { escapeRegExp } from "../core/text.js";
import { type BadRow, MAX_ROW_CHARS, type Row } from "./row.js";

export function looksLikeCsv(path: string, start: string): boolean {
  if (/^\s*[[{]/.test(start) || /\.(jsonl?|ndjson)(\.gz)?$/i.test(path)) return false;
  return /\.[ct]sv(\.gz)?$/i.test(path) || /^\s*["\w][^\n]*[,;\t]/.test(start.slice(0, 1000));
}

/** A heading is known by one of these. */
const USUAL_COLUMN = /(^|[,;\t|])\s*"?(id|task|task_id|question|prompt|answer)"?\s*($|[,;\t|])/i;
const MAX_TITLE_LINES = 10;

/** How many lines stand above the heading. They are narrower than it, or a blank line ends them. */
function titleLines(lines: readonly string[]): number {
  const at = lines.findIndex((line) => USUAL_COLUMN.test(line));
  const cellsIn = (line = ""): number => line.split(/[,;\t|]/).filter((cell) => cell.trim()).length;
  const isTitle =
    cellsIn(lines[at - 1]) === 0 ||
    lines.slice(0, at).every((line) => cellsIn(line) < cellsIn(lines[at]));
  return at > 0 && isTitle ? at : 0;
}

/** Whether the lines of a cell are rows that an open quote has swallowed. */
function swallowsRows(raw: string, record: string[], delimiter: string, columns: number): boolean {
  const [, ...lines] = raw.trim().split("\n");
  if (lines.length === 0) return false;
  const mark = escapeRegExp(delimiter);
  // A cell that holds a line break must be quoted by the rules, from its start to its end.
  const unquoted = raw
    .trim()
    .replace(new RegExp(`(?<=^|${mark})"[^"]*(?:""[^"]*)*"(?=$|${mark})`, "g"), "");
  if (unquoted.includes("\n")) return true;
  const [, prefix, number] = /^(\D{0,20})(\d+)$/.exec(record[0] ?? "") ?? [];
  const next = `${prefix}${`${Number(number) + 1}`.padStart(number?.length ?? 0, "0")}${delimiter}`;
  const cell = record.find((each) => each.includes("\n") && each.includes(delimiter));
  if (!cell || columns < 2 || lines.some((line) => line.split(delimiter).length < columns))
    return false;
  // Either the next line has the next id or, as prose seldom has tabs, each line is a whole row.
  const isProse = /\w \w/.test(cell) && lines.every((line) => line.split("\t").length === columns);
  return lines[0]?.startsWith(next) === true || (delimiter === "\t" && isProse);
}

/** The rows of CSV text, by its heading. The first piece of text must hold that heading. */
export async function* csvRows(
  pieces: AsyncGenerator<string>,
  name: string,
): AsyncGenerator<Row | BadRow> {
  // papaparse only guesses the delimiter: its parser merges the rows after a cell like `"Hi" she said`.
  const [{ parse }, papa] = await Promise.all([import("csv-parse"), import("papaparse")]);
  const { value: start = "" } = await pieces.next();
  const stated = /^"?sep=(.)"?\n/i.exec(start)?.[1];
  // The guess sees only the heading, so that semicolons in the cells of one column do not split it.
  const lines: string[] = start.split("\n");
  const skipped = Math.max(stated ? 1 : 0, titleLines(lines.slice(0, MAX_TITLE_LINES)));
  const body = lines.slice(skipped).join("\n");
  const titles = (/^.*\w.*$/m.exec(body)?.[0] ?? "").replace(/"[^"]*"/g, "");
  const delimitersToGuess = [",", ";", "\t", "|"];
  const delimiter = stated ?? papa.default.parse(titles, { delimitersToGuess }).meta.delimiter;
  const parser = parse({
    delimiter,
    raw: true,
    info: true,
    max_record_size: MAX_ROW_CHARS,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
  });
  parser.write(body);
  const rest = Readable.from(pieces).on("error", (error) => parser.destroy(error));
  rest.pipe(parser);

  let heading: string[] | undefined;
  try {
    for await (const { record, info, raw } of parser as AsyncIterable<{
      record: string[];
      raw: string;
      info: { lines: number };
    }>) {
      const where = `${name}, line ${skipped + info.lines - (record.join("").split("\n").length - 1)}`;
      if (!heading) {
        heading = record.map((cell) => cell.trim());
        const twice = heading.find((title, index) => title && heading?.indexOf(title) !== index);
        if (twice) throw usageError(`${name} has two columns named "${twice}". Rename one.`);
      } else if (swallowsRows(raw, record, delimiter, heading.length)) {
        yield {
          problem: `${where} opens a quote that takes in the rows up to line ${skipped + info.lines}. Put quotes around that cell, and write each quote within it twice.`,
        };
      } else if (record.slice(heading.length).some((cell) => cell.trim())) {
        yield {
          problem: `${where} has ${record.length} cells, and the heading has ${heading.length}. Put quotes around a cell that holds "${delimiter}".`,
        };
      } else {
        yield {
          where,
          fields: Object.fromEntries(
            heading.flatMap((title, index) => (title ? [[title, record[index] ?? ""]] : [])),
          ),
        };
      }
    }
  } catch (error) {
    if (error instanceof ReflexionError) throw error;
    throw usageError(
      `${name} is not sound CSV: ${messageOf(error).slice(0, 200)}. Check its quotes.`,
      error,
    );
  } finally {
    rest.destroy();
  }
}
