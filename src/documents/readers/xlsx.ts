import { readSheets } from "../../system/sheets.js";
import type { Block, Reading } from "../blocks.js";
import { tablesIn } from "./grid.js";

/** Each sheet is a page. Cells read as Excel shows them. */
export async function readXlsx(bytes: Buffer): Promise<Reading> {
  const pages: Block[][] = [];
  for (const { name, rows } of await readSheets(bytes, (format) => format)) {
    const grid: string[][] = [];
    let last = 0;
    for await (const { number, cells } of rows()) {
      if (number > last + 1) grid.push([]);
      grid.push(cells);
      last = number;
    }
    pages.push(tablesIn(grid, pages.length + 1, name));
  }
  return { blocks: pages.flat(), metadata: {} };
}
