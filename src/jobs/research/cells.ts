// A table's cells, each with all that says what it is.
import { cellsOf, isTableRule } from "../../documents/readers/markdown.js";

export interface Cell {
  text: string;
  /** Its place in its line. The row's label has 0. */
  position: number;
  /** The label of its row, and of the rows without figures that it stands under. */
  row: string;
  section: string;
  /** The header of its column, and those of all the table's. */
  column: string;
  columns: string[];
}

/** The cells of each line of a passage. A line that is no row of figures has none. */
export function cellsByLine(lines: readonly string[]): Cell[][] {
  let [columns, section]: [string[], string] = [[], ""];
  return lines.map((line, index) => {
    if (!line.startsWith("|") || isTableRule(line)) return [];
    const texts = cellsOf(line);
    const [row = "", ...values] = texts;
    if (isTableRule(lines[index + 1])) {
      [columns, section] = [texts, ""];
      return [];
    }
    const isHeading = values.every((text) => !text);
    if (isHeading) section = row.replace(/:$/, "");
    const own = section;
    // A total ends its section, and says itself what it is of.
    if (/^(total|net cash)\b/i.test(row)) section = "";
    return isHeading
      ? []
      : texts.map((text, position) => {
          const column = columns[position] ?? "";
          return {
            text,
            position,
            row,
            section: /^(total|net cash) .../i.test(row) ? "" : own,
            column,
            columns,
          };
        });
  });
}

/** As "Net sales, Services, Three Months Ended March 30, 2024". */
export const headingOf = ({ section, row, column }: Cell): string =>
  [section, row, column].filter(Boolean).join(", ");
