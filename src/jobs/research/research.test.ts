import { expect, test, vi } from "vitest";
import { replyCases } from "../../../test/support/cases.js";
import { withoutReasoning } from "../../prompts/reasoning.js";
import { research } from "../../research/index.js";
import { scriptedModel } from "../../testing/index.js";
import { readAnswer } from "./reply.js";

const passage = (company, page, text) => ({
  file: `${company}.pdf`,
  page,
  text,
  metadata: { company },
});
const results = (sales, cost) =>
  `Statements of Operations\n(in millions)\n| | 2024 | 2023 |\n| --- | --- | --- |\n| Net sales | $${sales} | $50 |\n| Cost of sales | ${cost} | 40 |`;
/** By the word of a query that finds each. */
const PASSAGES = {
  sales: passage("Acme", 4, "Sales were $41 million."),
  founded: passage("Acme", 6, "The firm was founded by Ida Voss."),
  Voss: passage("Acme", 7, "Ida Voss was born in Oslo."),
  rival: passage("Bigco", 1, "Turnover was $9 million."),
};
const TABLES = [passage("Acme", 2, results(80, 60)), passage("Bigco", 3, results(200, 90))];
const WHOLE = "- The question itself";
const SMALL = { contextWindow: 4096 };
const promptOf = (request) => request.messages.at(-1).content;

/** `judge` is the critic's script, and with none there is no judge. */
async function run(question, replies, { window, judge, ...options } = {}) {
  const model = scriptedModel(replies, window);
  const criticModel = scriptedModel(judge ?? [], { id: "scripted:critic" });
  const retriever = vi.fn((query) =>
    Object.entries(PASSAGES).flatMap(([word, found]) => (query.includes(word) ? found : [])),
  );
  const all = { model, criticModel, retriever, judge: judge ? "model" : "none", ...options };
  const result = await research(question, all);
  const queries = retriever.mock.calls.map(([query]) => query);
  return { model, criticModel, queries, result };
}

test("a simple question passes at its first trial, and no reflector is paid", async () => {
  const { result, queries } = await run("What were the sales?", [
    WHOLE,
    "Sales were $41 million [1].\n\nSources:\n[1] made-up.pdf, page 99",
  ]);
  expect(result).toMatchObject({
    status: "passed",
    basis: "check",
    bestTrial: 1,
    usage: { calls: 2 },
  });
  expect(queries).toEqual(["What were the sales?"]);
  expect(result.output).toEqual({
    answer: "Sales were $41 million [1].",
    citations: [{ n: 1, file: "Acme.pdf", page: 4, quote: "Sales were $41 million." }],
    gaps: [],
    unsupported: [],
    claims: [expect.objectContaining({ text: "Sales were $41 million [1].", status: "confirmed" })],
  });
});

test("a hop is searched for by the answer before it", async () => {
  const { result, queries } = await run("Where was the founder born?", [
    "- Who founded the firm?\n- Where was #1 born?",
    "Ida Voss.",
    "In Oslo.",
    "The firm was founded by Ida Voss. Ida Voss was born in Oslo.",
  ]);
  expect(queries.at(-1)).toBe("Where was (Ida Voss.) born?");
  expect(result).toMatchObject({
    status: "passed",
    output: { answer: "The firm was founded by Ida Voss [1]. Ida Voss was born in Oslo [2]." },
  });
});

test("an open fact is the gap, and the line that came nearest makes the next query", async () => {
  const question = "Where was the one who founded it born?";
  const { result, queries } = await run(question, [
    WHOLE,
    "Not stated",
    "Ida Voss was born in Oslo.",
  ]);
  expect(result.trials[0].output.gaps).toEqual([question]);
  expect(queries).toEqual([question, `${question} The firm was founded by Ida Voss.`]);
  expect(result).toMatchObject({
    status: "passed",
    bestTrial: 2,
    output: { citations: [{ n: 2 }] },
  });
});

test("a fact that was found is not asked for again", async () => {
  const { result, model } = await run(
    "What were the sales, and who is the cook?",
    (request) => {
      const task = promptOf(request);
      if (!task.includes("Passage")) return "- What were the sales?\n- Who is the cook?";
      return task.includes('"""\nWho is the cook?') ? "Not stated" : "Sales were $41 million.";
    },
    { budget: { trials: 9 } },
  );
  expect(result).toMatchObject({
    status: "failed",
    stopReason: "stalled",
    output: { answer: "Sales were $41 million [1].", gaps: ["Who is the cook?"] },
  });
  expect(result.trials.length).toBeGreaterThan(1);
  expect(model.calls.filter((call) => promptOf(call).includes('sales?\n"""'))).toHaveLength(1);
});

test("code finds each company's cells, and writes the formula and the citations", async () => {
  const { result } = await run(
    "Compare Acme's and Bigco's revenue in 2024",
    ["- Difference = [Acme revenue 2024] - [Bigco revenue 2024]", "Bigco's was $7 trillion."],
    { retriever: () => TABLES },
  );
  expect(result).toMatchObject({ status: "passed", basis: "check", usage: { calls: 2 } });
  expect(result.output.answer.split("\n")).toEqual([
    "- Acme, Net sales, 2024: $80 million [1]",
    "- Bigco, Net sales, 2024: $200 million [2]",
    "- Difference = $80 million - $200 million = -$120 million [1, 2]",
  ]);
});

test("a small model gives its facts first, and its verdict with code's comparison before it", async () => {
  const { result, model } = await run(
    "Did Acme's gross margin improve in 2024?",
    ["- [gross margin 2024]\n- [gross margin 2023]", "It went from 20.0% to 25.0%.", "Yes"],
    { retriever: () => TABLES, window: SMALL, judge: [] },
  );
  expect(promptOf(model.calls[2])).toContain("gross margin 2024 is higher than gross margin 2023");
  expect(result.status).toBe("passed");
  expect(result.output.answer).toMatch(/^Yes\. It went from 20.0% to 25.0% \[1\]/);
});

test("figures alone do not answer a question that asks for a verdict", async () => {
  const { result } = await run(
    "Did Acme's revenue pass its aim in 2024?",
    ["- [Acme revenue 2024]", "Not stated"],
    {
      retriever: () => TABLES,
      budget: { trials: 1 },
    },
  );
  expect(result).toMatchObject({
    status: "failed",
    output: { gaps: [expect.stringMatching(/aim/)] },
  });
});

test("a row that is labelled otherwise is the model's to choose", async () => {
  const text = "(in millions)\n| | 2024 |\n| --- | --- |\n| Deferred revenue | $5 |";
  const ask = (choice) =>
    run("What was revenue in 2024?", ["- [revenue 2024]", choice, "Not stated"], {
      retriever: () => [{ file: "a.pdf", page: 1, text }],
      budget: { trials: 1 },
    });
  expect((await ask("None of these")).result.status).toBe("failed");
  expect((await ask("Deferred revenue, 2024")).result.output.answer).toContain("$5 million [1]");
});

test("figures of two companies are not mixed where the question names none", async () => {
  const of = (company, year) =>
    passage(company, 1, `(in millions)\n| | ${year} |\n| --- | --- |\n| Cash | $${year - 2000} |`);
  const ask = async (other) => {
    const { result } = await run(
      "How did cash change from 2023 to 2024?",
      ["- Change = [cash 2024] - [cash 2023]", "Not stated"],
      {
        retriever: () => [of("Acme", 2024), { ...of(other, 2023), page: 2 }],
        budget: { trials: 1 },
      },
    );
    return result.output.gaps;
  };
  expect(await ask("Acme")).toEqual([]);
  expect(await ask("Bigco")).toEqual([expect.stringContaining("Acme and Bigco")]);
});

test("a small model is shown no row for an operand that no row is labelled as", async () => {
  const { result, model } = await run(
    "What share of Acme's sales was its cost of debt in 2024?",
    (request) =>
      promptOf(request).includes("Passage")
        ? "Not stated"
        : "- Share = [Acme cost of debt 2024] / [Acme sales 2024]",
    { retriever: () => TABLES, window: SMALL, budget: { trials: 1 } },
  );
  expect(result.output.gaps).toEqual(["Acme cost of debt 2024"]);
  expect(model.calls.map(promptOf).join()).not.toContain("Cost of sales");
});

test("a small model's endless sentence is no answer, and is not asked for again", async () => {
  const endless = { text: "It was Ida and ".repeat(200), finish: "length" };
  const { result } = await run("Who founded it?", [WHOLE, endless], {
    window: SMALL,
    budget: { trials: 1 },
  });
  expect(result).toMatchObject({ output: { gaps: ["Who founded it?"] }, usage: { calls: 2 } });
});

test("a table that is asked for is copied by code", async () => {
  const { result } = await run(
    "Show Bigco's income statement for 2024",
    ["- [Bigco income statement 2024]"],
    {
      retriever: () => TABLES,
    },
  );
  expect(result).toMatchObject({ status: "passed", basis: "check", usage: { calls: 1 } });
  expect(result.output.answer).toContain(
    "| Net sales | $200 million [2] |\n| Cost of sales | $90 million [2] |",
  );
});

test("an invented figure goes back as feedback, and if it stays the run does not pass", async () => {
  const { result, model } = await run(
    "What were the sales?",
    [WHOLE, "Sales were $45 million [1].", "Sales were $46 million [1]."],
    { budget: { trials: 2 } },
  );
  expect(promptOf(model.calls[2])).toContain("$45 million is not in [1]");
  expect(result).toMatchObject({
    status: "failed",
    output: { gaps: [], unsupported: [expect.stringContaining("$46 million")] },
  });
});

test.each([
  ["no", "failed"],
  [{ text: "yes", probability: 0.7 }, "failed"],
  [{ text: "yes", probability: 0.97 }, "passed"],
  ["yes", "passed"],
])("a true sentence of which the judge says %j has %s", async (opinion, status) => {
  const { result } = await run("Who founded it?", [WHOLE, "Ida Voss set up the firm."], {
    judge: [opinion],
    budget: { trials: 1 },
  });
  expect(result).toMatchObject({ status, basis: status === "passed" ? "model" : null });
});

test.each(["It was founded by Per Lund.", "The firm was founded in 1931."])(
  "a small model's %j fails, whatever its judge would say",
  async (answer) => {
    const { result } = await run("Who founded it, in 1931?", [WHOLE, answer], {
      judge: () => "yes",
      window: SMALL,
      budget: { trials: 1 },
    });
    expect(result).toMatchObject({ status: "failed", output: { unsupported: { length: 1 } } });
  },
);

test("a model with a large window reads all the passages, and each sentence of its answer is judged", async () => {
  const filler = Array.from({ length: 60 }, (_, n) => `Remark ${n} is about the weather.`).join(
    " ",
  );
  const retriever = () => [{ file: "a.md", page: 1, text: `Ida Voss founded it. ${filler}` }];
  const { result, model } = await run(
    "Who founded it?",
    [WHOLE, "Its founder is Ida Voss [1]. She was a cook [1]."],
    {
      retriever,
      judge: [
        "yes",
        '{"verdict":"true","quote":"Ida Voss founded it"}',
        '{"verdict":"false","quote":""}',
      ],
      budget: { trials: 1 },
    },
  );
  expect(promptOf(model.calls[1])).toContain("Remark 59");
  expect(result.output.claims.map(({ status }) => status)).toEqual(["supported", "contradicted"]);

  const small = await run("Who founded it?", [WHOLE, "Ida Voss founded it."], {
    retriever,
    window: SMALL,
  });
  expect(promptOf(small.model.calls[1])).toContain("Ida Voss founded it.");
  expect(promptOf(small.model.calls[1])).not.toContain("Remark 59");
});

test("what the documents do not hold is said, not guessed", async () => {
  const { result } = await run("Who is the cook?", [WHOLE]);
  expect(result).toMatchObject({
    status: "failed",
    stopReason: "stalled",
    output: { answer: expect.stringContaining("do not hold"), gaps: ["Who is the cook?"] },
  });
});

test.each([
  ["rests on no passage", "They were good.", /^Compare/],
  ["leaves out a company", "Acme sold $41 million [1].", /Nothing is cited about bigco/],
])("an answer that %s is incomplete", async (_name, answer, gap) => {
  const { result } = await run("Compare the sales of Acme and its rival Bigco", [WHOLE, answer], {
    budget: { trials: 1 },
  });
  expect(result).toMatchObject({
    status: "failed",
    output: { gaps: [expect.stringMatching(gap)] },
  });
});

test("a rubric's critic sees the cited passages, and the answer is written again with its feedback", async () => {
  const { result, model, criticModel } = await run(
    "What were the sales?",
    [WHOLE, "It was $41 million [1].", "Sales were $41 million [1]."],
    {
      rubric: "Polite",
      judge: (request) => {
        const prompt = promptOf(request);
        if (prompt.includes("yes or no")) return "yes";
        return prompt.includes("It was")
          ? '{"score": 2, "issues": ["Curt"]}'
          : '{"score": 9, "issues": []}';
      },
    },
  );
  expect(result).toMatchObject({ status: "passed", bestTrial: 2 });
  expect(promptOf(criticModel.calls[1])).toContain("Sales were $41 million.");
  expect(promptOf(model.calls[2])).toContain("Curt");
});

test.each(replyCases("research"))(
  "$id: $kind",
  ({ reply: { content, finish_reason }, expect: expected }) => {
    const finish = finish_reason === "content_filter" ? "refusal" : finish_reason;
    const { value } = readAnswer(withoutReasoning({ text: content ?? "", finish }));
    expect(value).toBe(expected.answer);
  },
);
