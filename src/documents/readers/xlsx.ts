import { readSheets } from "../../system/sheets.js";
import type { Reading } from "../blocks.js";
import { tablesIn } from "./grid.js";

/** Each sheet is a page. Cells read as Excel shows them. */
export async function readXlsx(bytes: Buffer): Promise<Reading> {
  const sheets = await readSheets(bytes, (format) => format);
  const blocks = sheets.flatMap(({ name, rows }, index) => {
    const grid = rows.flatMap(({ number, cells }, y) =>
      number > (rows[y - 1]?.number ?? 0) + 1 ? [[], cells] : [cells],
    );
    return tablesIn(grid, index + 1, name);
  });
  return { blocks, metadata: {} };
}
