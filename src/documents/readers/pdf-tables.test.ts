import { expect, test } from "vitest";
import { findTables } from "./pdf-tables.js";

const line = (y, cells) => ({
  y,
  size: 10,
  cells: cells.map(([left, text]) => ({ left, right: left + 30, text, y, size: 10 })),
});

test("figures with a currency sign stay in one column with those that stand to their right", () => {
  const [table] = findTables([
    line(0, [
      [300, "2023"],
      [400, "2022"],
    ]),
    line(12, [
      [50, "Cash"],
      [300, "$1,093"],
      [400, "$840"],
    ]),
    line(24, [
      [50, "Stock"],
      [340, "5,651"],
      [440, "6,043"],
    ]),
  ]);
  expect(table).toMatchObject({
    header: ["", "2023", "2022"],
    rows: [
      ["Cash", "$1,093", "$840"],
      ["Stock", "5,651", "6,043"],
    ],
  });
});

test("a column with no heading is kept where a row has a figure in both", () => {
  const [table] = findTables([
    line(0, [
      [300, "2023"],
      [400, "2022"],
    ]),
    line(12, [
      [50, "Cash"],
      [300, "$1,093"],
      [340, "4%"],
      [400, "$840"],
      [440, "3%"],
    ]),
    line(24, [
      [50, "Stock"],
      [300, "$5,651"],
      [340, "9%"],
      [400, "$6,043"],
      [440, "8%"],
    ]),
  ]);
  expect(table.rows[0]).toEqual(["Cash", "$1,093", "4%", "$840", "3%"]);
});
