import { stringify } from "csv-stringify/sync";

/** The byte-order mark, without which Excel does not take a CSV file for UTF-8. */
export const CSV_START = "\ufeff";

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
      // Some spreadsheets trim a cell first. A negative number is no formula.
      string: (value) => ({
        value: value.replace(/^(?= \s*[=+\-@]|\n\s*[=+\-@])/, "'"),
        escape_formulas: !/^-\d+(\.\d+)?$/.test(value),
      }),
    },
  });
}
