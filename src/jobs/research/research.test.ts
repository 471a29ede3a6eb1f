import { expect, test, vi } from "vitest";
import { replyCases } from "../../../test/support/cases.js";
import { withoutReasoning } from "../../prompts/reasoning.js";
import { research } from "../../research/index.js";
import { scriptedModel } from "../../testing/index.js";
import { readResearchReply } from "./reply.js";

const PASSAGES = {
  sales: {
    file: "acme.pdf",
    page: 4,
    text: "Sales were $41 million.",
    metadata: { company: "Acme" },
  },
  costs: {
    file: "acme.pdf",
    page: 5,
    text: "Costs were $30 million.",
    metadata: { company: "Acme" },
  },
  rival: {
    file: "bigco.pdf",
    page: 1,
    text: "Turnover was $9 million.",
    metadata: { company: "Bigco" },
  },
};
const reply = (answer, is_complete, search_queries = [], missing = "") =>
  JSON.stringify({ answer, reflection: { missing, superfluous: "" }, search_queries, is_complete });
const DRAFT = reply("Sales were $99 million.", true);
const promptOf = (request) => request.messages.at(-1).content;

async function run(replies, options = {}, question = "What were the sales?") {
  const model = scriptedModel(replies, options.window);
  const retriever = vi.fn((query) =>
    Object.entries(PASSAGES).flatMap(([word, passage]) => (query.includes(word) ? passage : [])),
  );
  const { window: _, ...rest } = options;
  return { model, retriever, result: await research(question, { model, retriever, ...rest }) };
}

test("a draft is never accepted, however sure of itself, and no reflector or critic is paid", async () => {
  const { result } = await run([
    DRAFT,
    reply("Sales were $41 million [1].\n\nSources:\n[1] made-up.pdf, page 99", true),
  ]);
  expect(result).toMatchObject({
    status: "passed",
    basis: "check",
    bestTrial: 2,
    usage: { calls: 2 },
  });
  expect(result.output).toEqual({
    answer: "Sales were $41 million [1].",
    citations: [{ n: 1, file: "acme.pdf", page: 4, quote: "Sales were $41 million." }],
    gaps: [],
    unsupported: [],
    claims: [expect.objectContaining({ text: "Sales were $41 million [1].", status: "confirmed" })],
  });
  expect((await run([DRAFT], { strategy: "single" })).result.status).toBe("failed");
});

test("evidence accumulates under stable numbers, and no query is run twice", async () => {
  const { result, model, retriever } = await run([
    reply("Unknown.", false, ["the sales", "sales"]),
    reply("Sales were $41 million [1].", false, ["costs and sales", "Sales"], "Costs"),
    reply("Sales of $41 million [1] less costs of $30 million [2] leave $11 million.", true),
  ]);
  expect(result.status).toBe("passed");
  expect(retriever.mock.calls.map(([query]) => query)).toEqual([
    "What were the sales?",
    "the sales",
    "sales",
    "costs and sales",
  ]);
  expect(promptOf(model.calls[2]).match(/Passage \[\d\]/g)).toEqual(["Passage [1]", "Passage [2]"]);
});

test("an invented figure goes back as feedback, and if it stays the run does not pass", async () => {
  const { result, model } = await run([
    DRAFT,
    reply("Sales were $45 million [1].", true),
    reply("Sales were $46 million [1].", true),
  ]);
  expect(promptOf(model.calls[2])).toContain("$45 million is not in [1]");
  expect(result).toMatchObject({
    status: "failed",
    output: { unsupported: [expect.stringContaining("$46 million")] },
  });
});

test("incomplete with no new query stops, with its gaps", async () => {
  const { result } = await run(
    [DRAFT, reply("Sales were $41 million [1].", false, ["what were the SALES"], "The prior year")],
    { budget: { trials: 9 } },
  );
  expect(result).toMatchObject({
    status: "failed",
    stopReason: "stalled",
    trials: { length: 2 },
    output: { gaps: ["The prior year"] },
  });
});

test("what the documents do not hold is said, not guessed", async () => {
  const { result } = await run([DRAFT], {}, "Who is the cook?");
  expect(result).toMatchObject({
    status: "failed",
    output: { answer: expect.stringContaining("do not hold"), gaps: ["Who is the cook?"] },
  });
});

test.each([
  ["cites nothing", "They were good.", /cites no passage/],
  ["leaves out a company", "Acme sold $41 million [1].", /Nothing is cited about bigco/],
])("an answer that %s is incomplete, whatever the model says", async (_name, answer, gap) => {
  const { result } = await run(
    [DRAFT, reply(answer, true)],
    { budget: { trials: 2 } },
    "Compare the sales of Acme and its rival Bigco",
  );
  expect(result).toMatchObject({
    status: "failed",
    output: { gaps: [expect.stringMatching(gap)] },
  });
});

test("passages are kept within the window, whole", async () => {
  const passages = Array.from({ length: 30 }, (_, page) => ({
    file: "f",
    page,
    text: `${"word ".repeat(200)}end`,
  }));
  const { model } = await run([DRAFT, reply("Words [1].", true)], {
    retriever: () => passages,
    window: { contextWindow: 3000 },
  });
  expect(promptOf(model.calls[1]).match(/Passage \[/g).length).toBeLessThan(7);
  expect(promptOf(model.calls[1])).not.toContain("[…]");
});

test("a rubric's critic sees the cited passages", async () => {
  const criticModel = scriptedModel(['{"score": 2, "issues": ["Curt"]}'], {
    id: "scripted:critic",
  });
  const { result } = await run([DRAFT, reply("It was $41 million [1].", true)], {
    rubric: "Polite",
    criticModel,
    budget: { trials: 2 },
  });
  expect(result).toMatchObject({ status: "failed", score: 2 });
  expect(promptOf(criticModel.calls[0])).toContain("Sales were $41 million.");
});

test.each(replyCases("research"))(
  "$id: $kind",
  ({ reply: { content, finish_reason }, expect: expected }) => {
    const finish = finish_reason === "content_filter" ? "refusal" : finish_reason;
    const { value } = readResearchReply(withoutReasoning({ text: content ?? "", finish }));
    const read = value && {
      answer: value.answer,
      search_queries: value.searchQueries,
      is_complete: value.isComplete,
    };
    expect(read).toEqual(expected.unreadable ? undefined : expected);
  },
);
