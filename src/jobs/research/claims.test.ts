import fc from "fast-check";
import { expect, test } from "vitest";
import { solve } from "../../index.js";
import { citations, verify, verifyAnswer } from "../../research/index.js";
import { scriptedModel } from "../../testing/index.js";

const TABLE = `Results (in millions)
| | 2024 | 2023 |
| --- | --- | --- |
| Revenue | $800 | $1,000 |
| Inventory | 120 | 140 |`;
const LIABLE = "The Supplier is not liable for indirect loss. The law of Ireland governs.";
const FLAGGED = /contradicted|not-found/;
const sourcesOf = (text) => [{ n: 1, file: "d", page: 1, text }];
const statusOf = (claim, text) => verify(`${claim} [1].`, sourcesOf(text)).claims[0].status;

test.each([
  ["Revenue changed by (800 - 1,000) / 1,000 = -20%", "-20%", "20%"],
  ["Revenue changed by (800 - 1,000) / 1,000 = -20%", "/ 1,000 = -20", "/ 800 = -25"],
  ["Revenue fell by $1,000 million - $800 million = $200 million", "fell", "rose"],
  ["Revenue fell from $1,000 million to $800 million", "fell", "grew"],
  ["Revenue fell 20% to $800 million in 2024", "20%", "25%"],
  ["Inventory turned 6.15 times: 800 / ((120 + 140) / 2)", "6.15", "6.67"],
  ["Inventory was 15% of revenue: 120 / 800 × 100", "15%", "14%"],
  ["In 2024 revenue was $800 million, and in 2023 it was $1,000 million", "In 2024", "In 2023"],
  ["Revenue was $800 million", "$", "€"],
  ["It is due on 3 March 2025", "3 March", "3 May", "Payment is due on March 3, 2025."],
  ["It has 1,000,000 cells", "1,000,000", "10", "It has 10^6 cells."],
  ["The rate is 10^-3", "-3", "3", "The rate is 0.001."],
  ["Give 0.5 g", "0.5 g", "0.5 mg", "Give 500 mg daily."],
  ["The margin rose 0.5 percentage points", "rose", "fell", "The margin rose 50 basis points."],
  ["Sales will be $4-7 million", "million", "billion", "Sales will be $4 million to $7 million."],
  ["Der Umsatz war 1,2 Mrd. €", "Mrd", "Mio", "Der Umsatz lag bei 1.234,5 Mio. €."],
  ["Выручка составила 1 250 млн руб", "млн", "млрд", "Выручка: 1\u202f250,3 млн руб."],
  ["收入为1.2亿元", "1.2", "12", "收入为1亿2000万元。"],
  ['It says "the Supplier is not … loss"', "not …", "…", LIABLE],
])("%s passes, and not with %s changed", (claim, from, to, text = TABLE) => {
  expect(verify(`${claim} [1].`, sourcesOf(text)).unsupported).toEqual([]);
  expect(statusOf(claim.replace(from, to), text)).toMatch(FLAGGED);
});

test.each([
  ["The share is (inventory / revenue) × 100", "100", "140.5"],
  ["To get a percentage, multiply by 100", "100", "$100"],
  ["Inventory was 140 / 1,200 = 11.66%", "11.66", "11.65", "Inventory was 140, and assets 1,200."],
  ["Sales were $143.3 billion", "143.3", "143.2", "Sales were $143,399 million."],
  ["The margin was 4.9%", "4.9", "4", "The margin was 4.96%."],
  ["The ratio is 6.67. Revenue was $800 million, and inventory $120 million", "6.67", "6.76"],
  ["It leaves $680 million. So: 800 - 120 = 680 million", "$680", "$690"],
  ["Share = inventory / revenue\n= 120 / 800\n= 0.15, or 15%", "0.15, or 15", "0.16, or 16"],
  ["Fall = $1,000 million - $800 million\n= $200 million", "$200", "$300"],
  ["The rate is (800 / 1,000) ^ (1 / 2) - 1\nThat gives -10.6%", "10.6", "10.9"],
  ["\\( \\frac{120}{800} \\times 100 = 15\\% \\)", "15", "17"],
  ["The 2-year average is (800 + 1,000) / 2 = 900", "2-year average", "3-year lease"],
  ["The ratio is 800 / 120 = 6.7, which is above 1.5", "above", "below"],
  ["Payables were $302,578 thousand, or $302.6 million", "302.6", "320.6", "Payables 302,578"],
  ["It is due on January 28, 2023", "28", "18", "PAYMENT IS DUE ON JANUARY 28,\n2023"],
  ["It is due on 28 January 2023", "28", "18", "It is due onJanuary28,2023."],
  ["It is due on 2023-01-28", "28", "18", "Due: 28-Jan-2023"],
  ["Chips had a 10% decrease", "decrease", "increase", "Growth was offset as chips fell 10%."],
  ["Sales were offset by a 10% decrease", "10", "12", "Growth was offset by a 10% decrease."],
  ["The first row is `rows[2]`", "`rows[2]`", "rows[2]", "The first row is `rows[2]`."],
])("%j is no fault, and is one with %s changed", (answer, from, to, text = TABLE) => {
  const faultsOf = (each) => verify(`${each} [1].`, sourcesOf(text)).unsupported;
  expect(faultsOf(answer)).toEqual([]);
  expect(faultsOf(answer.replace(from, to))).not.toEqual([]);
});

test("a threshold that the question sets needs no passage, and its other figures do", () => {
  const question = "Was inventory above $135 million, or was it $125 million?";
  const faultsOf = (answer, options) => verify(answer, sourcesOf(TABLE), options).unsupported;
  const below = "Inventory was $120 million, below $135 million [1].";
  expect([faultsOf(below, { question }).length, faultsOf(below).length]).toEqual([0, 1]);
  expect(faultsOf("Inventory was $125 million [1].", { question })).toHaveLength(1);
});

test.each([
  ["Revenue was $800 million in 2024", "confirmed", TABLE],
  ["Revenue was $800 million", "unchecked", TABLE],
  ["Revenue was $800 million in 2023", "contradicted", TABLE],
  ["Revenue was $850 million in 2024", "not-found", TABLE],
  ["Revenue from Texas was $800 million in 2024", "unchecked", TABLE],
  ["Sales were $30 million", "unchecked", "Sales were $41 million and costs were $30 million."],
  ["Sales were $30 million", "unchecked", "Sales were not $30 million."],
  ["Sales were $30 million", "unchecked", "Sales could be $30 million."],
  ["The law of Ireland governs", "confirmed", LIABLE],
  ["The Supplier is liable for indirect loss", "unchecked", LIABLE],
])("code calls %j %s", (claim, status, text) => {
  expect(statusOf(claim, text)).toBe(status);
});

test.each(["【1†source】", "(Source 1)", "[doc 1, p. 4]", "[[1]]", "<sup>1</sup>", "[1](#a)"])(
  "%s is a citation",
  (mark) => {
    expect(verify(`Revenue was $800 million ${mark}.`, sourcesOf(TABLE))).toMatchObject({
      citations: [{ n: 1 }],
      unsupported: [],
    });
  },
);

test("any change is borne out on its own base, and flagged with the other sign", () => {
  const amount = fc.integer({ min: 13, max: 999 });
  const property = fc.property(amount, amount, (old, now) => {
    fc.pre(Math.abs(old - now) > 1 && ![old, now].includes(100));
    const text = `| | 2024 | 2023 |\n| --- | --- | --- |\n| Sales | ${now} | ${old} |`;
    const claim = (share) =>
      `The change is (${now} - ${old}) / ${old} = ${(100 * share).toFixed(1)}%`;
    const isFlagged = (share) => FLAGGED.test(statusOf(claim(share), text));
    expect([(now - old) / old, (old - now) / old].map(isFlagged)).toEqual([false, true]);
  });
  fc.assert(property, { seed: 2 });
});

const opinion = (verdict, quote) => JSON.stringify({ quote, verdict });

test.each([
  [[opinion("supported", "The law of Ireland governs")], "passed", "model", "supported"],
  [[opinion("supported", "Irish law is what applies")], "passed", "partial", "unchecked"],
  [[opinion("contradicted", "The law of Ireland governs.")], "failed", null, "contradicted"],
  [[], "passed", "partial", "unchecked"],
])(
  "a judge's word counts only with evidence that code finds: %j",
  async (replies, status, basis, own) => {
    const retriever = () => sourcesOf(LIABLE);
    const result = await verifyAnswer("Irish law applies [7].", {
      model: scriptedModel(replies),
      retriever,
    });
    const claim = { status: own, text: "Irish law applies." };
    expect(result).toMatchObject({ status, basis, output: { claims: [claim] } });
  },
);

test("citations() holds any output to the run's documents, cited or not", async () => {
  const model = scriptedModel([
    "Revenue was $900 million in 2024.",
    "Revenue was $800 million in 2024.",
  ]);
  const documents = [
    { name: "law", text: LIABLE },
    { name: "results", text: TABLE },
  ];
  const result = await solve("What was revenue?", {
    model,
    documents,
    critic: citations(),
    strategy: "last-attempt",
  });
  expect(result).toMatchObject({ status: "passed", basis: "check", bestTrial: 2 });
});
