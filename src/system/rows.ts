import { isNestedTooDeep, isRecord, MAX_DEPTH, parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { bytesOf, nameOf, peek, type ReadOptions, textPieces } from "./files.js";
import { type BadRow, type Cells, START_CHARS } from "./row.js";

export type { Cells };

/** The limit for a file that is held in memory whole. */
const MAX_BYTES = 256 * 1024 * 1024;

export function toCells(fields: unknown, where: string): Cells | BadRow {
  if (isNestedTooDeep(fields))
    return {
      problem: `${where} is nested more than ${MAX_DEPTH} levels deep. Flatten or remove it.`,
    };
  return isRecord(fields)
    ? { fields, where }
    : { problem: `${where} is not a JSON object. Correct or remove it.` };
}

/** Gives `Hidden check` or `hidden_check` the name `hiddenCheck`, if that is among `names`. */
export function withNames(fields: Cells["fields"], names: readonly string[]): Cells["fields"] {
  const bare = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      names.find((name) => bare(name) === bare(key) && !(name in fields)) ?? key,
      value,
    ]),
  );
}

async function* documentRows(
  pieces: AsyncIterable<string>,
  name: string,
): AsyncGenerator<Cells | BadRow> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length > MAX_BYTES)
      throw usageError(
        `${name} is larger than the limit of 256 MB for JSON. Give it as JSON Lines.`,
      );
  }
  const whole = parseJson(text);
  if (whole === undefined)
    throw usageError(
      `${name} starts as a JSON ${/^\s*\[/.test(text) ? "array" : "object"}, but is not JSON. Check its commas and its end.`,
    );
  const items = [isRecord(whole) && Array.isArray(whole.tasks) ? whole.tasks : whole].flat();
  for (const [index, item] of items.entries()) yield toCells(item, `${name}, item ${index + 1}`);
}

async function* lineRows(
  pieces: AsyncIterable<string>,
  name: string,
): AsyncGenerator<Cells | BadRow> {
  let number = 0;
  for await (const piece of pieces) {
    for (const line of piece.replace(/\n$/, "").split("\n")) {
      number++;
      if (line.trim() && !/^\s*(#|\/\/)/.test(line))
        yield toCells(parseJson(line.replace(/^\ufeff/, "")), `${name}, line ${number}`);
    }
  }
}

/** With no telling name, CSV is known by a line that has a separator or is a short name. */
function isCsv(path: string, start: string): boolean {
  if (/^\s*[[{]/.test(start) || /\.(jsonl?|ndjson)(\.gz)?$/i.test(path)) return false;
  if (/\.[ct]sv(\.gz)?$/i.test(path)) return true;
  return !/^\{"/m.test(start) && /[,;\t|]|^"?[\p{L}\d_ -]{1,30}"?$/mu.test(start);
}

/**
 * The rows of CSV, XLSX, JSON or JSON Lines, gzipped or not. `-` is standard input. CSV and JSON
 * Lines are streamed.
 */
export async function* streamRows(
  path: string,
  options: ReadOptions = {},
): AsyncGenerator<Cells | BadRow> {
  const name = nameOf(path);
  const file = bytesOf(path, options.maxBytes);
  try {
    const [[first], bytes] = await peek(file);
    // A zip file, or the compound file of old and of locked workbooks.
    if (/^(504b0304|d0cf11e0)/.test(first?.toString("hex", 0, 4) ?? ""))
      return yield* (await import("./sheet-rows.js")).sheetRows(bytes, name);
    const [top, pieces] = await peek(
      textPieces(bytes, name, options),
      (read) => read.reduce((size, { length }) => size + length, 0) > START_CHARS,
    );
    const start = top.join("").slice(0, START_CHARS);
    if (isCsv(path, start)) yield* (await import("./csv.js")).csvRows(pieces, name, start);
    else if (/^\s*(\[|\{\s*(\n|"tasks"\s*:\s*\[))/.test(start)) yield* documentRows(pieces, name);
    else yield* lineRows(pieces, name);
  } finally {
    await file.return(undefined);
  }
}

/** All the rows of a file. Throws at the first that cannot be read. */
export async function readRows(path: string, options: ReadOptions = {}): Promise<Cells[]> {
  const rows: Cells[] = [];
  for await (const row of streamRows(path, { maxBytes: MAX_BYTES, ...options })) {
    if ("problem" in row) throw usageError(row.problem);
    rows.push(row);
  }
  if (rows.length === 0) throw usageError(`${nameOf(path)} is empty: it has no rows.`);
  return rows;
}
