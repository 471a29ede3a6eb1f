import fc from "fast-check";
import { expect, test } from "vitest";
import { toMarkdown } from "./markdown.js";
import { verify } from "./verify.js";

const sources = [
  {
    n: 1,
    file: "acme.pdf",
    page: 4,
    text: `STATEMENTS OF OPERATIONS (in millions, except per share data)
|  | Three Months Ended March 31, 2023 | Three Months Ended March 31, 2024 |
| --- | --- | --- |
| Total net sales | $127,358 | $143,313 |
| Operating income | 4,774 | 15,307 |
| Other income, net | (443) | (1,234) |
| Net income | 3,172 | 10,431 |
| Diluted earnings per share | $0.31 | $0.98 |`,
  },
  {
    n: 2,
    file: "notes.md",
    page: 1,
    text: "We have three segments. Demand was “unusually strong” in Europe, up 17%, and we spent $2.5 billion.",
  },
];

test.each([
  "Revenue was $143.3 billion in Q1 2024 [1].",
  "Net sales were **$143,313 million** ($143B) for the three months ended March 31, 2024. [1]",
  "Sales were about $140 billion, per the 10-Q, page 4 [1].",
  "Sales were 143,313 [1], or $143,313,000,000.",
  "Net income was $10.4 billion, or $0.98 per share [1].",
  "Other income was -$1,234 million [1].",
  "Other items were a loss of $1.2 billion [1].",
  "Sales rose 12.5%, from $127.4 billion in 2023 to $143.3 billion [1].",
  "Sales were $127,358 million and then $143,313 million [1]. That is $15,955 million more, or 13%.",
  "The margin is 15,307 / 143,313 × 100 = 10.7% [1].",
  "In millions [1]:\n\n| Item | 2024 |\n|---|---|\n| Net sales | 143,313 |\n| Other income | (1,234) |",
  '1. Demand was "unusually strong" in its 3 segments [2].\n2. It grew 17 percent, with $2,500 million spent [1, 2].',
])("bears out: %s", (answer) => {
  expect(verify(answer, sources).unsupported).toEqual([]);
});

test.each([
  ["Revenue was $143.4 billion [1].", /143.4 billion is not in \[1\]/],
  ["Revenue was $143.3 million [1].", /not in \[1\]/],
  ["Revenue was $143,313 billion [1].", /not in \[1\]/],
  ["Revenue was $143.3 billion [2].", /not in \[2\]/],
  ["Revenue was $143.3 billion.", /has no citation/],
  ["It did well [7].", /\[7\] is not a passage/],
  ["Other income was $1,234 million [1].", /other sign/],
  ["Net income was -$10,431 million [1].", /other sign/],
  ["Revenue grew 12.5% [1].", /12.5% is not in/],
  ["Sales rose 15%, from $127.4 billion to $143.3 billion [1].", /15% is not in/],
  ["Net income was $15.3 billion [1].", /for "Operating income", not "Net income"/],
  ["Net sales were $127.4 billion in 2024 [1].", /2023, not 2024/],
  ["Net sales were $143.3 billion in 2021 [1].", /year 2021/],
  ["In thousands [1]:\n\n| Net sales | 143,313 |", /143,313 is not in/],
  ['Demand was "unusually weak" [2].', /quotation "unusually weak"/],
  ["It spent $17 [2].", /\$17 is not in/],
])("flags: %s", (answer, reason) => {
  expect(verify(answer, sources).unsupported).toEqual([expect.stringMatching(reason)]);
});

test("a citation quotes the row that bears it out", () => {
  expect(verify("Profit was $10.4 billion [1].", sources).citations).toEqual([
    { n: 1, file: "acme.pdf", page: 4, quote: "| Net income | 3,172 | 10,431 |" },
  ]);
});

test("any amount is borne out when rightly rounded, and flagged when a shown digit is off", () => {
  const property = fc.property(
    fc.integer({ min: 2100, max: 9_000_000 }),
    fc.nat(3),
    (millions, decimals) => {
      const text = `(in millions)\n| Item | Amount |\n| --- | --- |\n| Sales | ${millions.toLocaleString("en-US")} |`;
      const flags = (billions) =>
        verify(`Sales were $${billions.toFixed(decimals)} billion [1].`, [
          { n: 1, file: "f", page: 1, text },
        ]).unsupported.length;
      expect([flags(millions / 1000), flags(millions / 1000 + 2 * 10 ** -decimals)]).toEqual([
        0, 1,
      ]);
    },
  );
  fc.assert(property, { seed: 8, numRuns: 300 });
});

const QUARTERLY = {
  n: 1,
  file: "acme.pdf",
  page: 4,
  text: `(In millions)
|  | Three Months Ended June 29, 2024 | Six Months Ended June 29, 2024 | March 30, 2024 |
| --- | --- | --- | --- |
| Net sales: |  |  |  |
| Goods | $610 | $1,300 | $690 |
| Services | 230 | 460 | 230 |
| Total net sales | 840 | 1,760 | 920 |
| Cost of sales: |  |  |  |
| Goods | 410 | 870 | 465 |
| Income before provision for taxes | 280 | 570 | 290 |
| Provision for taxes | 44 | 108 | 64 |`,
};

test.each([
  ["Revenue in Q2 was $840 million", "$840", "$1,760", /Six Months.*not 3 months/],
  ["Revenue in the first half was $1,760 million", "$1,760", "$840", /not 6 months/],
  ["Revenue to June 29, 2024 was $840 million", "$840", "$920", /not June 29, 2024/],
  ["Services were $460 million", "$460", "$1,300", /"Goods", not "Services"/],
  ["Income before provision for taxes was $280 million", "$280", "$44", /"Provision for taxes"/],
])("a cell knows its row and period: %s", (claim, from, to, reason) => {
  const faultsOf = (text) => verify(`${text} [1].`, [QUARTERLY]).unsupported;
  expect([faultsOf(claim), faultsOf(claim.replace(from, to))]).toEqual([
    [],
    [expect.stringMatching(reason)],
  ]);
});

test.each([
  "Revenue for the year to date, through Q2, was $1,760 million",
  "With services, the firm took in $840 million",
  "Net sales were $610 million for goods",
  "Taxes were $44 million",
])("a looser wording is no fault: %s", (claim) => {
  expect(verify(`${claim} [1].`, [QUARTERLY]).unsupported).toEqual([]);
});

test("a reference gives the cell with its whole heading, or the very quotation", () => {
  const referencesOf = (answer, given) =>
    toMarkdown({ answer, gaps: [], ...verify(answer, given) });
  expect(referencesOf("Goods cost $410 million in the quarter [1].", [QUARTERLY])).toContain(
    "page 4: Cost of sales, Goods, Three Months Ended June 29, 2024: 410",
  );
  expect(referencesOf('It was "unusually strong" [2].', sources)).toMatch(/1: "unusually strong"$/);
});
