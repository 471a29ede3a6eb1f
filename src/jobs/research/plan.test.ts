import { expect, test } from "vitest";
import { readPlan } from "./plan.js";
import { workedOut } from "./workings.js";

const formulasOf = (reply, question = "How much?") =>
  readPlan(reply, question).sums.map(({ formula }) => formula);

test.each([
  ["no list", "It was 41."],
  ["one question in other words", "- What sum was it?"],
  ["an answer", "- It was 41."],
  ["too many lines", Array.from({ length: 13 }, (_, n) => `- Fact ${n}?`).join("\n")],
  ["an answer in a list", "- Count the rings.\n- Weigh the trunk.\n- Ask a forester."],
])("%s leaves the question whole", (_name, reply) => {
  expect(readPlan(reply, "How much?")).toEqual({
    parts: [{ ask: "How much?", isFigure: false }],
    sums: [],
  });
});

test("a remark among the facts is not sought", () => {
  const { parts } = readPlan("- [x]\n- That is no useful measure.", "Q");
  expect(parts).toEqual([{ ask: "x", isFigure: true }]);
});

test.each([
  [
    "Debt to EBITDA = [debt] / [EBITDA]",
    "[debt] / ([operating income] + [depreciation and amortization])",
  ],
  ["Free cash flow less dividends = [cash made] - [dividends]", "[cash made] - [dividends]"],
])("%s is not replaced by the measure that it mentions", (line, formula) => {
  expect(formulasOf(`- ${line}`)).toEqual([formula]);
});

test("an aside in a definition is no operand", () => {
  const question = "What is the spread? Define it as rents [from the notes] less upkeep.";
  expect(formulasOf("- [spread]", question)).toEqual(["[rents] - [upkeep]"]);
});

test("a figure that two formulas share is sought once", () => {
  const { parts } = readPlan("- A = [x] / [y]\n- B = [z] / [y]\n- Why [then]?", "Q");
  expect(parts.map(({ ask, isFigure }) => `${ask} ${isFigure}`)).toEqual([
    "x true",
    "y true",
    "z true",
    "Why then? false",
  ]);
});

test.each([
  [
    "a textbook measure outranks the model's formula",
    "- [Acme current ratio 2020] = [assets] / [debts] * 100",
    "What is it?",
    "[Acme total current assets 2020] / [Acme total current liabilities 2020]",
  ],
  [
    "the question's definition outranks the textbook",
    "- [Acme FY2020 quick ratio]",
    "What is Acme's FY2020 quick ratio? Define it as cash divided by total current liabilities.",
    "[Acme cash FY2020] / [Acme total current liabilities FY2020]",
  ],
  [
    "an average and a change take two years",
    "- [FY2020 cover]",
    "Cover is defined as: (average stock between FY2018 and FY2020) / (change in long-term debt).",
    "(([stock FY2020] + [stock FY2018]) / 2) / ([long-term debt FY2020] - [long-term debt FY2019])",
  ],
  [
    "a definition of another measure is not taken for this one's",
    "- [Acme net margin 2020]",
    "Give the net margin in %. Free cash flow is defined as: cash less capex.",
    "[Acme net income 2020] / [Acme revenue 2020] * 100",
  ],
  [
    "a change gets its brackets",
    "- Growth = [a] - [b] / [b] * 100",
    "Q",
    "([a] - [b]) / [b] * 100",
  ],
])("%s", (_name, reply, question, formula) => {
  expect(formulasOf(reply, question)).toEqual([formula]);
});

test("a measure that a company adjusts is looked up, and not worked out", () => {
  expect(formulasOf("- [Acme adjusted EBITDA 2020]")).toEqual([]);
});

test.each([
  ["[a] - [b]", "$1,200 million", "$1.5 billion", "Q", "-$300 million"],
  ["([a] + [b]) / 2", "$5 million", "$6 million", "Q", "$5.5 million"],
  ["[a] / [b] * 100", "-$5 million", "$40 million", "Q", "-12.5%"],
  ["[a] / [b]", "$1 million", "$3 million", "Round to three decimal places", "0.333"],
  ["[a] - [b]", "14.5%", "12%", "Q", "2.5%"],
  ["[a] - [capex]", "$9 million", "-$4 million", "Q", "$5 million"],
  ["[a] / [b]", "$1 million", "$0 million", "Q", undefined],
  ["[a] + [a] / [b]", "$8 million", "$2 million", "Q", undefined],
  ["[a] - [b]", "$8,000 million", "$2,000", "Q", undefined],
  ["[a] / [b] * 100", "$31", "$5,000 million", "Q", undefined],
  ["[a] / [b]", "$90 million", "$45", "Q", undefined],
  ["[a] / [b]", "$3 million", "$1.50", "Q", "2,000,000.00"],
  ["[a] - [c]", "$8 million", "$2 million", "Q", undefined],
])("%s of %s and %s", (formula, a, b, question, result) => {
  const amounts = Object.entries({ a, b, capex: b }).map(([ask, text]) => ({ ask, text, n: 1 }));
  expect(workedOut({ name: "It", formula }, amounts, question)?.result).toBe(result);
});
