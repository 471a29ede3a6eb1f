// The cells of an XLSX workbook, for rows and for documents.
import { builtInFormat, type Formatter, numberText } from "./number-formats.js";
import {
  allIn,
  childAt,
  childrenOf,
  type Element,
  isOn,
  isTrue,
  linkId,
  localName,
  type OfficeFile,
  textIn,
  valueAt,
} from "./office.js";
import { textOfRuns } from "./runs.js";

const BOOK = "xl/workbook.xml";

export interface SheetRow {
  number: number;
  /** Has holes where cells are empty. */
  cells: string[];
  /** The address of a formula whose result was not saved. */
  uncomputed?: string;
  /** Hidden, and not just folded into a group. */
  isHidden: boolean;
  /** The first and last column of each text that is centred across empty cells. */
  centred?: Map<number, number>;
}

export interface Sheet {
  name: string;
  path: string;
  isHidden: boolean;
  /** Those that have content, read afresh at each call. `others` gets elements by their names. */
  rows(others?: Record<string, (element: Element) => void>): AsyncGenerator<SheetRow>;
}

/** From 0, for an address such as `B7`. */
export function columnOf(address: string): number {
  const letters = /^[A-Z]{1,3}(?![A-Z])/.exec(address)?.[0];
  if (!letters) throw new Error("it has a cell beyond Excel's last column. Save it again.");
  return [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Of a row or a column. */
export const isHiddenLine = ({ attribs }: Element): boolean =>
  isTrue(attribs.hidden) && !Number(attribs.outlineLevel);

const unescaped = (text: string): string =>
  text
    .replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, "\n");

/** Text whose first part may have the cell's font, and whose other parts have their own. */
type Words = string | { plain: string; rich: string };

/**
 * A formula reads as its last saved result. With `onStruck`, text that is struck out is dropped.
 * Throws the reason and the remedy.
 */
export async function readSheets(
  file: OfficeFile,
  formatFor: Formatter,
  onStruck?: () => void,
): Promise<Sheet[]> {
  if (!file.has(BOOK)) throw new Error("it is not an XLSX workbook. Save it as XLSX or as CSV.");
  const [book, links, styleSheet] = await Promise.all([
    file.part(BOOK),
    file.links(BOOK),
    file.part("xl/styles.xml"),
  ]);
  const lookOf = (font: Element | undefined): { isStruck: boolean; font?: string } => ({
    isStruck: Boolean(onStruck && isOn(childAt(font, "strike"))),
    font: valueAt(font, "rFont") ?? valueAt(font, "name"),
  });
  const shown = (text: string, { isStruck }: { isStruck: boolean }): string => {
    if (isStruck && text.trim()) onStruck?.();
    return isStruck ? "" : text;
  };
  // The readings that Japanese text carries beside it are in neither `t` nor `r`.
  const wordsIn = (element: Element | undefined): Words => {
    const runs = childrenOf(element, "r");
    if (element && childAt(element, "t")) runs.unshift(element);
    const plain = unescaped(textIn(childAt(runs[0], "t")));
    if (runs.length === 1 && runs[0] === element) return plain;
    const hasOwnFont = Boolean(childAt(runs[0], "rPr"));
    const whole = textOfRuns(
      runs.map((run) => {
        const look = lookOf(childAt(run, "rPr"));
        const text = shown(unescaped(textIn(childAt(run, "t"))), look);
        return { text, font: look.font, position: valueAt(run, "rPr", "vertAlign") };
      }),
    );
    return hasOwnFont ? { plain: "", rich: whole } : { plain, rich: whole.slice(plain.length) };
  };
  const strings: Words[] = [];
  for await (const element of file.elements("xl/sharedStrings.xml", ["si"]))
    strings.push(wordsIn(element));
  const codes = new Map(
    allIn(allIn(styleSheet, "numFmts")[0] ?? styleSheet, "numFmt").map(({ attribs }) => [
      attribs.numFmtId,
      attribs.formatCode,
    ]),
  );
  const fonts = childrenOf(allIn(styleSheet, "fonts")[0], "font");
  const styles = allIn(allIn(styleSheet, "cellXfs")[0], "xf").map((style) => {
    const { numFmtId = "0", fontId = "0" } = style.attribs;
    const look = lookOf(fonts[Number(fontId)]);
    return {
      ...look,
      format: codes.get(numFmtId) ?? builtInFormat(Number(numFmtId)),
      isCentredAcross: childAt(style, "alignment")?.attribs.horizontal === "centerContinuous",
    };
  });
  const plainStyle = { ...lookOf(undefined), format: "", isCentredAcross: false };
  const isFrom1904 = isTrue(allIn(book, "workbookPr")[0]?.attribs.date1904);
  // Programs that cannot calculate save 0 as each result, and ask Excel to work them all out.
  const awaitsExcel = isTrue(allIn(book, "calcPr")[0]?.attribs.fullCalcOnLoad);

  const isUncomputed = (cell: Element): boolean => {
    if (!childAt(cell, "f") || cell.attribs.t === "inlineStr") return false;
    const result = childAt(cell, "v");
    const value = textIn(result);
    return value ? awaitsExcel && value === "0" : !(result && cell.attribs.t === "str");
  };

  const contentOf = (cell: Element, format: string): Words => {
    const { t: type = "n" } = cell.attribs;
    if (type === "inlineStr") return wordsIn(childAt(cell, "is"));
    const value = textIn(childAt(cell, "v"));
    if (!value) return "";
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "b") return value === "1" ? "TRUE" : "FALSE";
    return type === "n" ? numberText(value, format, formatFor, isFrom1904) : unescaped(value);
  };

  function rowOf(element: Element, number: number): SheetRow {
    const row: SheetRow = { number, cells: [], isHidden: isHiddenLine(element) };
    let [x, centredFrom] = [-1, -1];
    for (const cell of childrenOf(element, "c")) {
      x = cell.attribs.r ? columnOf(cell.attribs.r) : x + 1;
      if (isUncomputed(cell)) {
        row.uncomputed ??= cell.attribs.r ?? `column ${x + 1}`;
        continue;
      }
      const style = styles[Number(cell.attribs.s ?? 0)] ?? plainStyle;
      const words = contentOf(cell, style.format);
      const { plain, rich } = typeof words === "string" ? { plain: words, rich: "" } : words;
      const text = textOfRuns([{ text: shown(plain, style), font: style.font }]) + rich;
      if (text) row.cells[x] = text;
      if (!style.isCentredAcross) centredFrom = -1;
      else if (text) centredFrom = x;
      else if (centredFrom >= 0) row.centred = (row.centred ?? new Map()).set(centredFrom, x);
    }
    return row;
  }

  return allIn(book, "sheet").map((sheet) => {
    const path = links.get(linkId(sheet))?.path ?? "";
    return {
      name: sheet.attribs.name ?? "",
      path,
      isHidden: /hidden/i.test(sheet.attribs.state ?? ""),
      async *rows(others = {}): AsyncGenerator<SheetRow> {
        let number = 0;
        for await (const element of file.elements(path, ["row", ...Object.keys(others)])) {
          const other = others[localName(element)];
          if (other) other(element);
          else {
            number = Number(element.attribs.r ?? number + 1);
            const row = rowOf(element, number);
            if (row.cells.length > 0 || row.uncomputed) yield row;
          }
        }
      },
    };
  });
}
