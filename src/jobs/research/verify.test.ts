import fc from "fast-check";
import { expect, test } from "vitest";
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
