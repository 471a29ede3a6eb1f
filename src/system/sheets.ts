// The cells of an XLSX workbook, for rows and for documents.
import SSF from "ssf";
import { allIn, childAt, type Element, OfficeFile, textIn } from "./office.js";

const BOOK = "xl/workbook.xml";

export interface SheetRow {
  number: number;
  /** Has holes where cells are empty. */
  cells: string[];
  /** The address of a formula whose result was not saved. */
  uncomputed?: string;
}

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** Those that have content, read afresh at each call. */
  rows(): AsyncGenerator<SheetRow>;
}

/** Gives the format in which to write a number, or nothing for the number in full. */
export type Formatter = (format: string, value: number) => string | undefined;

/** Without the readings that Japanese text carries beside it. */
const wordsIn = (element: Element | undefined): string =>
  allIn(element, "t")
    .flatMap((text) => ((text.parent as Element).name.endsWith("rPh") ? [] : textIn(text)))
    .join("")
    .replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, "\n");

function columnOf(address: string): number {
  const letters = /^[A-Z]{1,3}(?![A-Z])/.exec(address)?.[0];
  if (!letters) throw new Error("it has a cell beyond Excel's last column. Save it again.");
  return [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Formats 14, 27 to 36 and 50 to 58 are the reader's own forms of a date. */
const builtIn = (id: number): string | undefined =>
  id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)
    ? "yyyy-mm-dd"
    : SSF.get_table()[id];

/** Excel keeps 15 digits, and the rest are noise. */
const IN_FULL = new Intl.NumberFormat("en", { useGrouping: false, maximumSignificantDigits: 15 });

/** A formula reads as its last saved result. Throws the reason and the remedy. */
export async function readSheets(bytes: Buffer, formatFor: Formatter): Promise<Sheet[]> {
  const file = await OfficeFile.open(bytes, "XLSX");
  if (!file.zip.file(BOOK))
    throw new Error("it is not an XLSX workbook. Save it as XLSX or as CSV.");
  const [book, links, styles] = await Promise.all([
    file.part(BOOK),
    file.links(BOOK),
    file.part("xl/styles.xml"),
  ]);
  const strings: string[] = [];
  for await (const element of file.elements("xl/sharedStrings.xml", "si"))
    strings.push(wordsIn(element));
  const codes = new Map(
    allIn(styles, "numFmt").map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
  );
  const formats = allIn(allIn(styles, "cellXfs")[0], "xf").map(
    ({ attribs: { numFmtId: id } }) => codes.get(id) ?? (Number(id) ? builtIn(Number(id)) : ""),
  );
  const date1904 = /1|true/.test(allIn(book, "workbookPr")[0]?.attribs.date1904 ?? "");

  const textOf = (cell: Element): string => {
    const { t: type = "n", s: style = 0 } = cell.attribs;
    const value = textIn(childAt(cell, "v"));
    if (type === "inlineStr") return wordsIn(cell);
    if (!value) return "";
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "b") return value === "1" ? "TRUE" : "FALSE";
    if (type !== "n") return value;
    try {
      const format = formatFor(formats[Number(style)] ?? "", Number(value));
      const text = format && SSF.format(format, Number(value), { date1904 });
      if (text) return text;
    } catch {
      // A format that the library does not know leaves the plain number.
    }
    const isInFull = /^-?\d+$|^(?=.{3,16}$)-?\d+\.\d*[1-9]$/.test(value);
    return isInFull ? value : IN_FULL.format(Number(value));
  };

  async function* rowsIn(path: string): AsyncGenerator<SheetRow> {
    let number = 0;
    for await (const element of file.elements(path, "row")) {
      number = Number(element.attribs.r ?? number + 1);
      const row: SheetRow = { number, cells: [] };
      let x = -1;
      for (const cell of allIn(element, "c")) {
        x = cell.attribs.r ? columnOf(cell.attribs.r) : x + 1;
        const text = textOf(cell);
        if (text) row.cells[x] = text;
        else if (childAt(cell, "f") && !(cell.attribs.t === "str" && childAt(cell, "v")))
          row.uncomputed = cell.attribs.r ?? `column ${x + 1}`;
      }
      if (row.cells.length > 0 || row.uncomputed) yield row;
    }
  }
  return allIn(book, "sheet").map(({ attribs }) => ({
    name: attribs.name ?? "",
    isHidden: /hidden/i.test(attribs.state ?? ""),
    rows: () => rowsIn(links.get(attribs["r:id"] ?? "") ?? ""),
  }));
}
