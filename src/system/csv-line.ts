import { stringify } from "csv-stringify/sync";

/** The byte-order mark, without which Excel does not take a CSV file for UTF-8. */
export const CSV_START = "\ufeff";

/** The apostrophe that keeps a cell from being a formula. That of `'+' adds` opens a quotation. */
export const FORMULA_GUARD = /^'(?![^']\w*'(?!\w))(?='*(\s*[=+\-@＝＋－＠]|[\t\r]))/;

/**
 * One row of CSV, with its line ending. Text that a spreadsheet would run as a formula gets an
 * apostrophe before it. An object is written as JSON, and null or undefined as an empty cell.
 */
export function csvLine(cells: readonly unknown[]): string {
  return stringify([cells], {
    escape_formulas: true,
    quoted_match: /[;\t|\r]/,
    cast: {
      boolean: String,
      // The library lets a formula pass after spaces, and takes the text "-5" for one.
      string: (value) =>
        /^-\d+(\.\d+)?$/.test(value)
          ? { value, escape_formulas: false }
          : `${FORMULA_GUARD.test(`'${value}`) ? "'" : ""}${value}`,
    },
  });
}
