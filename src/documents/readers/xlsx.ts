import { asShown } from "../../system/number-formats.js";
import {
  allIn,
  childrenOf,
  type Element,
  localName,
  OfficeFile,
  pathsOf,
  textIn,
} from "../../system/office.js";
import {
  columnOf,
  isHiddenLine,
  readSheets,
  type Sheet,
  type SheetRow,
} from "../../system/sheets.js";
import { type Block, type Reading, squeezed } from "../blocks.js";
import { captioned, drawnIn, openCanvas } from "./drawing.js";
import { tablesIn } from "./grid.js";
import type { Line } from "./table.js";
import { STRUCK, Unread } from "./unread.js";

type Row = SheetRow & Line;

/** Columns count from 0 and rows from 1, and both ends are included. */
interface Range {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

function rangeOf(reference = ""): Range {
  const [from = "", to = from] = reference.replaceAll("$", "").split(":");
  const rowOf = (address: string): number => Number(address.replace(/^\D+/, ""));
  return { left: columnOf(from), right: columnOf(to), top: rowOf(from), bottom: rowOf(to) };
}

/**
 * Covers only rows and columns with content, as a merge may reach the end of the sheet. Gives the
 * last row that the merged cells of each row reach.
 */
function merge(rows: Row[], ranges: readonly Range[]): Map<number, number> {
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const places = new Map(ranges.length > 0 ? rows.map(({ number }, y) => [number, y]) : []);
  const reaches = new Map<number, number>();
  for (const { left, right, top, bottom } of ranges) {
    const start = places.get(top) ?? rows.length;
    const text = rows[start]?.cells[left];
    if (!text) continue;
    const span = { text: squeezed(text) };
    for (let y = start, row = rows[y]; row && row.number <= bottom; row = rows[++y]) {
      row.spans ??= [];
      for (let x = left; x <= Math.min(right, width); x++) {
        row.spans[x] = span;
        if (row.cells[x] && (y > start || x > left)) row.cells[x] = "";
      }
      reaches.set(row.number, Math.max(bottom, reaches.get(row.number) ?? 0));
    }
  }
  return reaches;
}

/** Without the codes for fonts and places. A section that numbers the pages is dropped. */
const marginText = (element: Element): string =>
  squeezed(
    textIn(element)
      .replaceAll("&&", "\0")
      .split(/&[LCR]/)
      .filter((section) => !section.includes("&P"))
      .join(" ")
      .replace(/&("[^"]*"|K[\da-fA-F+-]{6}|\d+|[A-Z])/g, "")
      .replaceAll("\0", "&"),
  );

async function readSheet(
  file: OfficeFile,
  sheet: Sheet,
  page: number,
  unread: Unread,
): Promise<Block[]> {
  const { name, path } = sheet;
  const leaveOut = (what: string): void => unread.add(what, name);
  const links = await file.links(path);
  const [rows, merges, hidden, margins]: [Row[], Range[], Element[], Block[]] = [[], [], [], []];
  let isFiltered = false;
  for (const table of pathsOf(links, "table"))
    isFiltered ||= allIn(await file.part(table), "filterColumn").length > 0;
  for await (const row of sheet.rows({
    mergeCell: ({ attribs }) => merges.push(rangeOf(attribs.ref)),
    col: (columns) => isHiddenLine(columns) && hidden.push(columns),
    filterColumn: () => {
      isFiltered = true;
    },
    headerFooter: (element) => {
      for (const margin of childrenOf(element)) {
        const label = /Header$/.test(localName(margin)) ? "Page header" : "Page footer";
        const text = marginText(margin);
        if (text) margins.push({ kind: "text", page, text: `${label}: ${text}` });
      }
    },
  })) {
    rows.push(row);
    for (const [left, right] of row.centred ?? [])
      merges.push({ left, right, top: row.number, bottom: row.number });
    if (row.uncomputed)
      unread.add(
        "formulas with no saved result, until the file is saved from a spreadsheet",
        `${name}!${row.uncomputed}`,
      );
  }

  const reaches = merge(rows, merges);
  const grid: Line[] = [];
  let last = 0;
  for (const row of rows) {
    if (row.number > last + 1) grid.push({ cells: [] });
    last = reaches.get(row.number) ?? row.number;
    for (const { attribs } of hidden) {
      const [from, to] = [Number(attribs.min) - 1, Number(attribs.max)];
      if (!row.cells.slice(from, to).some(Boolean)) continue;
      leaveOut("hidden columns");
      row.cells.fill("", from, to);
      // A merged cell still shows in the columns that are not hidden.
      const shown = row.spans?.[to];
      if (shown && shown === row.spans?.[to - 1]) row.cells[to] = shown.text;
    }
    // What a filter hides is only out of view.
    if (row.isHidden && !isFiltered) leaveOut("hidden rows");
    else if (row.cells.length > 0) grid.push(row);
  }

  const drawn: Block[][] = [];
  for (const drawing of pathsOf(links, "drawing")) {
    const canvas = await openCanvas(file, drawing);
    drawn.push(
      drawnIn(canvas.root, { canvas, page, leaveOut }).map((each) => captioned(each, name)),
    );
  }
  unread.addLinked(links.values(), name);
  return [...tablesIn(grid, page, name), ...drawn.flat(), ...margins];
}

/** Each sheet is a page. Cells read as Excel shows them. */
export async function readXlsx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "XLSX");
  const unread = new Unread();
  const pages: Block[][] = [];
  for (const [at, sheet] of (await readSheets(file, asShown, () => unread.add(STRUCK))).entries()) {
    if (sheet.isHidden) unread.add("hidden sheets", sheet.name);
    else pages.push(await readSheet(file, sheet, at + 1, unread));
  }
  return { blocks: pages.flat(), metadata: {}, unreadParts: unread.list() };
}
