import SSF from "ssf";
import type { Block, Reading } from "../blocks.js";
import { tablesIn } from "./grid.js";
import { allIn, childAt, type Element, OfficeFile, textIn } from "./office.js";

const BOOK = "xl/workbook.xml";

/** Without the readings that Japanese text carries beside it. */
const wordsIn = (element: Element | undefined): string =>
  allIn(element, "t")
    .flatMap((text) => ((text.parent as Element).name.endsWith("rPh") ? [] : textIn(text)))
    .join("");

function columnOf(address: string): number {
  const letters = /^[A-Z]{1,3}(?![A-Z])/.exec(address)?.[0];
  if (!letters) throw new Error("it has a cell beyond Excel's last column. Save it again.");
  return [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Each sheet is a page. Cells read as Excel shows them, and a formula as its last saved result. */
export async function readXlsx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "XLSX");
  const [book, links, styles] = await Promise.all([
    file.part(BOOK),
    file.links(BOOK),
    file.part("xl/styles.xml"),
  ]);
  const strings = allIn(await file.part("xl/sharedStrings.xml"), "si").map(wordsIn);
  const codes = new Map(
    allIn(styles, "numFmt").map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
  );
  // Format 14 is the reader's own form of a date.
  codes.set("14", "yyyy-mm-dd");
  const formats = allIn(allIn(styles, "cellXfs")[0], "xf").map(
    ({ attribs: { numFmtId } }) => codes.get(numFmtId) ?? Number(numFmtId ?? 0),
  );
  const date1904 = /1|true/.test(allIn(book, "workbookPr")[0]?.attribs.date1904 ?? "");

  const shown = (cell: Element): string => {
    const { t: type = "n", s: style = 0 } = cell.attribs;
    const value = textIn(childAt(cell, "v"));
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "inlineStr") return wordsIn(cell);
    if (type === "b") return value === "1" ? "TRUE" : "FALSE";
    const format = formats[Number(style)];
    if (type !== "n" || !value) return value;
    try {
      if (format) return SSF.format(format, Number(value), { date1904 });
    } catch {
      // A format that the library does not know leaves the plain number.
    }
    return /^-?\d+$/.test(value) ? value : `${Number(Number(value).toPrecision(15))}`;
  };

  const pages: Block[][] = [];
  for (const { attribs } of allIn(book, "sheet")) {
    const grid: string[][] = [];
    let last = 0;
    for (const row of allIn(await file.part(links.get(attribs["r:id"] ?? "") ?? ""), "row")) {
      const number = Number(row.attribs.r ?? last + 1);
      if (number > last + 1) grid.push([]);
      last = number;
      const cells: string[] = [];
      for (const cell of allIn(row, "c"))
        cells[cell.attribs.r ? columnOf(cell.attribs.r) : cells.length] = shown(cell);
      grid.push(cells);
    }
    pages.push(tablesIn(grid, pages.length + 1, attribs.name));
  }
  return { blocks: pages.flat(), metadata: {} };
}
