import { expect, test } from "vitest";
import { candidatesFor, wholeColumn } from "./find-cells.js";

const table = (n, title, header, rows, metadata = {}) => ({
  n,
  file: "acme.pdf",
  page: n,
  text: [
    `${title}\n(in millions, except per share amounts)`,
    ...[["", ...header], ["---", ...header.map(() => "---")], ...rows].map(
      (row) => `| ${row.join(" | ")} |`,
    ),
  ].join("\n"),
  metadata: { company: "Acme", ...metadata },
});
const QUARTER = table(
  1,
  "Statements of Operations",
  ["Six Months Ended March 30, 2024", "Three Months Ended March 30, 2024"],
  [["Net sales", "$210", "$90"]],
  { quarter: "Q1", periodEnd: "2024-03-30" },
);
const SOURCES = [
  QUARTER,
  table(
    2,
    "Guarantor Statements of Operations",
    ["2024", "2023"],
    [["Interest expense", "$1", "$2"]],
  ),
  table(
    3,
    "Statements of Cash Flows",
    ["2024", "2023"],
    [
      ["Changes in assets:", "", ""],
      ["Inventories", "$(70)", "$8"],
      ["Net cash provided by operating activities", "66", "55"],
      ["Purchases of property, plant and equipment", "(21)", "(19)"],
    ],
  ),
  table(
    4,
    "Statements of Operations",
    ["2024", "2023"],
    [
      ["Net sales:", "", ""],
      ["Products", "$300", "$280"],
      ["Total net sales", "400", "370"],
      ["Cost of goods sold", "250", "240"],
      ["Interest income", "9", "7"],
      ["Interest expense", "(4)", "(3)"],
      ["Net earnings (loss)", "30", "(6)"],
      ["Earnings per share:", "", ""],
      ["Diluted", "$1.50", "$(0.30)"],
      ["Shares used in computing earnings per share:", "", ""],
      ["Basic", "19", "19"],
      ["Diluted", "20", "20"],
      ["Deferred cost of sales:", "", ""],
      ["Services", "$5", "$4"],
    ],
  ),
  table(
    5,
    "Balance Sheets",
    ["2024", "2023"],
    [
      ["Inventories", "$33", "$31"],
      ["Other non-current assets", "90", "80"],
      ["Other current assets", "12", "11"],
      ["Receivables:", "", ""],
      ["Trade", "$7", "$6"],
      ["Loans", "2", "1"],
    ],
  ),
  table(6, "Taxes", ["2024 Rate", "2024 Amount"], [["Income tax expense", "21.5%", "$8"]]),
];

test.each([
  ["Acme revenue Q1 2024", "$90 million"],
  ["Acme revenue FY2024", "$400 million"],
  ["Acme product sales 2023", "$280 million"],
  ["Acme COGS FY23", "$240 million"],
  ["Acme interest expense 2024", "-$4 million"],
  ["Acme net income 2023", "-$6 million"],
  ["Acme diluted EPS 2024", "$1.50"],
  ["Acme diluted earnings per share 2023", "-$0.30"],
  ["Acme basic EPS 2024", undefined],
  ["Acme services cost of sales 2024", undefined],
  ["Acme inventory 2024", "$33 million"],
  ["Acme other current assets 2024", "$12 million"],
  ["Acme capex in USD millions 2024", "-$21 million"],
  ["Acme cash from operations 2023", "$55 million"],
  ["Acme trade receivables 2024", "$7 million"],
  ["Acme provision for income taxes 2024", "$8 million"],
  ["Acme revenue 2021", undefined],
  ["Acme COGS Q1 2024", undefined],
  ["Acme net income for the first half of 2023", undefined],
  ["Acme goodwill 2024", undefined],
])("%s is %s", (ask, amount) => {
  const [best] = candidatesFor(ask, SOURCES);
  expect(best?.isExact ? best.line.amount : undefined).toBe(amount);
});

test.each([
  ["Acme goodwill Q3 FY2031", "$7 million"],
  ["Acme goodwill FY2030", "$5 million"],
  ["Acme goodwill Q3 fiscal 2030", "$9 million"],
  ["Acme goodwill Q3 2030", "$7 million"],
  ["Acme goodwill FY2029", undefined],
])("where the fiscal year ends in February, %s is %s", (ask, amount) => {
  const sheet = table(
    1,
    "Balance Sheets",
    ["November 2, 2030", "February 2, 2030", "November 3, 2029"],
    [["Goodwill", "$7", "$5", "$9"]],
    { quarter: "Q3", periodEnd: "2030-11-02", fiscalPeriod: "Q3 2031" },
  );
  expect(candidatesFor(ask, [sheet])[0]?.line.amount).toBe(amount);
});

test("a part is never offered for its whole", () => {
  expect(candidatesFor("Acme receivables 2024", SOURCES)).toEqual([]);
});

test("a change is never offered for its balance", () => {
  const amounts = (ask) => candidatesFor(ask, SOURCES).map(({ line }) => line.amount);
  expect(amounts("Acme inventories 2024")).toEqual(["$33 million"]);
  expect(amounts("Acme change in inventories 2024")).toEqual(["-$70 million"]);
});

test("a table is given whole only if nothing but its title is asked for", () => {
  const amounts = (ask) => wholeColumn(ask, SOURCES).map(({ amount }) => amount);
  expect(amounts("Acme's balance sheet in 2023")).toEqual([
    "$31 million",
    "$80 million",
    "$11 million",
    "$6 million",
    "$1 million",
  ]);
  expect(amounts("Acme income statement Q1 2024")).toEqual(["$90 million"]);
  expect(amounts("Acme's inventories in the balance sheet of 2023")).toEqual([]);
  expect(amounts("Acme's balance sheet in 2019")).toEqual([]);
});
