import { messageOf, usageError } from "../core/errors.js";
import { exactly } from "./number-formats.js";
import { OfficeFile } from "./office.js";
import type { BadRow, Cells } from "./row.js";
import { readSheets, type Sheet, type SheetRow } from "./sheets.js";
import { type Line, notify, tableRows, widthOf } from "./table.js";

/** The packed workbook is held in memory, with the texts that its cells share. */
const MAX_BYTES = 64 * 1024 * 1024;
/** A sheet with more rows than this is no cover sheet. */
const COVER_ROWS = 10;

type Glanced = Sheet & { top: SheetRow[] };

async function glanceAt(sheet: Sheet): Promise<Glanced> {
  const top: SheetRow[] = [];
  for await (const row of sheet.rows()) if (top.push(row) > COVER_ROWS) break;
  return { ...sheet, top };
}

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
  const refuse = (error: unknown): never => {
    throw usageError(`${name} cannot be read: ${messageOf(error)}`, error);
  };
  const sheets: Glanced[] = [];
  const file = await OfficeFile.open(Buffer.concat(chunks.splice(0)), "XLSX").catch(refuse);
  for (const each of await readSheets(file, exactly).catch(refuse))
    sheets.push(await glanceAt(each).catch(refuse));
  const visible = sheets.filter(({ isHidden, top }) => !isHidden && top.length > 1);
  // A cover sheet has only phrases, one to a line.
  const isTable = ({ top }: Glanced): boolean =>
    top.length > COVER_ROWS ||
    top.some(({ cells }) => widthOf(cells) > 1 || !/\s/.test(cells.join("")));
  const sheet = visible.find(isTable) ?? visible[0];
  const others = sheets.flatMap((each) =>
    each !== sheet && each.top.length > 0 ? `"${each.name}"` : [],
  );
  if (!sheet) throw usageError(`${name} has no visible sheet with a heading and a row. Add them.`);
  if (others.length > 0)
    notify(
      `${name}: the sheet "${sheet.name}" was read, and not ${others.join(", ")}. To read another, move it to the front.`,
    );
  const lines = async function* (): AsyncGenerator<Line | BadRow> {
    let last = 0;
    try {
      for await (const { number, cells, uncomputed } of sheet.rows()) {
        const where = `${name}, row ${number}`;
        if (number > last + 1) yield { where, cells: [] };
        last = number;
        yield uncomputed
          ? {
              problem: `${where} has a formula with no saved result, in ${uncomputed}. Open the file in a spreadsheet, and save it.`,
            }
          : { where, cells };
      }
    } catch (error) {
      refuse(error);
    }
  };
  yield* tableRows(lines(), "Give each column a name.");
}
