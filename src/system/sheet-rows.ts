import SSF from "ssf";
import { messageOf, usageError } from "../core/errors.js";
import type { BadRow, Cells } from "./row.js";
import { type Formatter, readSheets, type Sheet } from "./sheets.js";
import { type Line, notify, tableRows, widthOf } from "./table.js";

/** A workbook is held in memory whole. */
const MAX_BYTES = 64 * 1024 * 1024;

/** Dates and times as ISO text. Of other formats only zeros in front are kept, as in a postcode. */
const exactly: Formatter = (format, value) => {
  if (!SSF.is_date(format))
    return /^0+$/.test(format) && Number.isInteger(value) ? format : undefined;
  if (/\[[hms]+\]/i.test(format)) return "[hh]:mm:ss";
  if (value < 1) return "hh:mm:ss";
  return Number.isInteger(value) ? "yyyy-mm-dd" : 'yyyy-mm-dd"T"hh:mm:ss';
};

/** The rows of the first visible sheet that has a heading and a row. */
export async function* sheetRows(
  bytes: AsyncIterable<Buffer>,
  name: string,
): AsyncGenerator<Cells | BadRow> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES)
      throw usageError(`${name} is larger than the limit of 64 MB for XLSX. Save it as CSV.`);
  }
  const sheets = await readSheets(Buffer.concat(chunks), exactly).catch((error: unknown) => {
    throw usageError(`${name} cannot be read: ${messageOf(error)}`, error);
  });
  const visible = sheets.filter(({ isHidden, rows }) => !isHidden && rows.length > 1);
  // A cover sheet has only phrases, one to a line.
  const isTable = ({ rows }: Sheet): boolean =>
    rows.length > 10 || rows.some(({ cells }) => widthOf(cells) > 1 || !/\s/.test(cells.join("")));
  const sheet = visible.find(isTable) ?? visible[0];
  const others = sheets.flatMap((each) =>
    each !== sheet && each.rows.length > 0 ? `"${each.name}"` : [],
  );
  if (!sheet) throw usageError(`${name} has no visible sheet with a heading and a row. Add them.`);
  if (others.length > 0)
    notify(
      `${name}: the sheet "${sheet.name}" was read, and not ${others.join(", ")}. To read another, move it to the front.`,
    );
  const lines = async function* (): AsyncGenerator<Line | BadRow> {
    let last = 0;
    for (const { number, cells, uncomputed } of sheet.rows) {
      const where = `${name}, row ${number}`;
      if (number > last + 1) yield { where, cells: [] };
      last = number;
      yield uncomputed
        ? {
            problem: `${where} has a formula with no saved result, in ${uncomputed}. Open the file in a spreadsheet, and save it.`,
          }
        : { where, cells };
    }
  };
  yield* tableRows(lines(), "Give each column a name.");
}
