// The one reader of rows.
import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isRecord, parseJson } from "../core/codec.js";
import { hasCode, usageError } from "../core/errors.js";
import { validatorFor } from "../critics/schema.js";
import { NODE_HOST } from "../host.js";
import { documentsOf } from "../run/brief.js";
import { namesIn } from "../run/inputs.js";
import { nameOf } from "../system/files.js";
import { isUnder } from "../system/paths.js";
import type { BadRow, Cells } from "../system/row.js";
import { streamRows, toCells, withNames } from "../system/rows.js";
import type { BatchOptions, BatchSource, RowOptions } from "./options.js";
import { readDocument } from "./read-document.js";
import { type Columns, columnOf, type Row, toRow } from "./row.js";

export type ReadOptions = RowOptions &
  Pick<BatchOptions<unknown>, "template" | "inputSchema" | "schema" | "criticFor">;

/** A row that cannot be run, with its place among the others. */
export type Unreadable = BadRow & { id: string | number };

const MAX_BYTES = 256 * 1024 * 1024;
const FILE_NAME = /^[^\n:]{1,300}\.(pdf|png|jpe?g|gif|webp|txt|md|html?|json|csv|eml|xml)$/i;

async function* cellsIn(
  source: BatchSource,
  encoding?: string,
  maxBytes?: number,
): AsyncGenerator<Cells | BadRow> {
  if (typeof source === "string") return yield* streamRows(source, { encoding, maxBytes });
  let number = 0;
  for await (const fields of source) {
    const where = `Task ${++number}`;
    yield isRecord(fields)
      ? toCells(fields, where)
      : { problem: `${where} must be an object, such as { id, task }.` };
  }
}

/** A cell of a file may hold a list as JSON, and may name files. Only those beside it are read, as its rows may be anyone's. */
async function documentsIn(
  { documents = [], where }: Row,
  folder: string,
): Promise<Row["documents"]> {
  const given = documents.flatMap((each) => {
    const list = typeof each === "string" && each.startsWith("[") ? parseJson(each) : undefined;
    return Array.isArray(list) ? list : [each];
  });
  const read = given.map((each) => {
    if (typeof each !== "string" || !FILE_NAME.test(each.trim())) return each;
    const path = resolve(folder, each.trim());
    if (existsSync(path) && isUnder(realpathSync(path), realpathSync(folder)))
      return readDocument(path);
    throw usageError(
      `${where} names the document ${each}, which is not within ${folder}. Put it there.`,
    );
  });
  return Promise.all(read);
}

function unusedWords(name: string, columns: readonly string[]): string {
  const isCommand = ["check", "hiddenCheck"].some((each) =>
    columnOf(Object.fromEntries(columns.map((column) => [column, 1])), each),
  );
  return `${name}: no model is shown ${columns.join(", ")}. A check gets the whole row in $REFLEXION_TASK. To use a column, see --template, --task-column and --answer-column${isCommand ? "; to run one as a shell command, --run-checks" : ""}.`;
}

/** Streams rows. In the end it names the columns that had no use, and refuses a name that no row had. */
export async function* rowsIn(
  source: BatchSource,
  options: ReadOptions,
  cells: AsyncIterable<Cells | BadRow> | Iterable<Cells> = cellsIn(source, options.encoding),
  // New work has no answers, although its program names their column.
  needsAnswers: boolean = Object(options).program === undefined,
): AsyncGenerator<Row | Unreadable> {
  const isFile = typeof source === "string";
  const { taskColumn, answerColumn, template, inputSchema, schema } = options;
  const { onNotice = isFile && !options.criticFor ? NODE_HOST.warn : undefined } = options;
  const columns: Columns = {
    ...{ taskColumn, answerColumn, template },
    // The commands in a program's own rows are that program's.
    runChecks: options.runChecks ?? !isFile,
    input: inputSchema && ((await validatorFor(inputSchema)).json ?? {}),
    output: schema && ((await validatorFor(schema)).json ?? {}),
  };
  const [seen, used] = [new Set<string>(), new Set<string>()];
  let place = 0;
  for await (const read of cells) {
    place++;
    if ("problem" in read) {
      yield { id: place, ...read };
      continue;
    }
    const fields = withNames(read.fields, ["id", "task"]);
    for (const column of Object.keys(fields)) seen.add(column);
    let row: Row | Unreadable;
    try {
      row = toRow(fields, read.where, place, columns, used);
      if (row.documents)
        row.documents = documentsOf(
          isFile ? await documentsIn(row, dirname(source)) : row.documents,
        );
    } catch (error) {
      if (!hasCode(error, "usage")) throw error;
      const { id } = fields;
      row = {
        id: typeof id === "string" || typeof id === "number" ? id || place : place,
        problem: error.message,
      };
    }
    yield row;
  }
  const name = isFile ? nameOf(source) : "The tasks";
  const all = Object.fromEntries([...seen].map((column) => [column, true]));
  const named = [
    taskColumn ?? namesIn(template ?? ""),
    (needsAnswers && answerColumn) || [],
  ].flat();
  const unknown = named.find((column) => columnOf(all, column) === undefined);
  if (unknown !== undefined && seen.size > 0)
    throw usageError(
      `${name} has no column "${unknown}". Its columns are: ${[...seen].join(", ")}.`,
    );
  const unused = [...seen].filter((column) => !used.has(column));
  if (used.size > 0 && unused.length > 0) onNotice?.(unusedWords(name, unused));
}

/** Throws at the first row that cannot be read, and if there is none. */
export async function allCells(source: BatchSource, encoding?: string): Promise<Cells[]> {
  const rows: Cells[] = [];
  for await (const cells of cellsIn(source, encoding, MAX_BYTES)) {
    if ("problem" in cells) throw usageError(cells.problem);
    rows.push(cells);
  }
  if (rows.length > 0) return rows;
  throw usageError(
    `${typeof source === "string" ? nameOf(source) : "The list of tasks"} is empty: it has no rows.`,
  );
}

/** Every row, so that a bad one is named before anything is spent. `cells` are the source's, if they have been read. */
export async function allRows(
  source: BatchSource,
  options: ReadOptions,
  cells?: Cells[],
): Promise<Row[]> {
  const rows = new Map<string, Row>();
  for await (const row of rowsIn(
    source,
    options,
    cells ?? (await allCells(source, options.encoding)),
    true,
  )) {
    if ("problem" in row) throw usageError(row.problem);
    if (rows.has(`${row.id}`))
      throw usageError(`${row.where} has the id ${row.id} of an earlier task. Give each its own.`);
    rows.set(`${row.id}`, row);
  }
  return [...rows.values()];
}
