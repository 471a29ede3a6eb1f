import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../test/support/cli.js";
import { openStore } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { agreesWith } from "./datasets/finance.js";
import { bench, scoreAnswer, toCsv, toMarkdown } from "./index.js";

const promptOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
const fileOf = (name, content) => join(folderWith({ [name]: content }), name);
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const price = { input: 1000, output: 1000 }; // a call of 15 tokens costs $0.015
const reflector = () => scriptedModel(() => "Think again.", { price });
const ALL = ["single", "retry", "last-attempt", "reflexion", "last-attempt-and-reflexion", "auto"];

/** A task says what the model answers first, and after feedback. The check passes what starts with "ok". */
const rowsOf = (...tasks) =>
  tasks.map((task, id) => ({ id, task, check: "grep -q ^ok", expected: "ok right" }));
const obedient = () =>
  scriptedModel(
    (request) => {
      const [, first, later] = /<(.*)\|(.*)>/.exec(promptOf(request));
      return promptOf(request).includes("Feedback") ? later : first;
    },
    { price },
  );

test("one first attempt is paid for once and counted for each; the checker is held against the truth", async () => {
  const model = obedient();
  const rows = rowsOf(
    "<ok right|>",
    "<ok wrong|>",
    "<no|ok right>",
    "<OK right|ok wrong>",
    "<no|never>",
  );
  const report = await bench(rows, {
    model,
    strategies: ["single", "retry", "last-attempt"],
    value: 1,
  });
  const [single, retry, last] = report.strategies;
  expect(single).toMatchObject({ total: 5, solved: 2, usage: { calls: 5 } });
  expect(retry).toMatchObject({ solved: 2, usage: { calls: 11 } });
  expect(last).toMatchObject({ solved: 2, wrongToRight: 1, rightToWrong: 1, usage: { calls: 9 } });
  expect(last.curve.map(({ tokens, attempted }) => [tokens, attempted])).toEqual([
    [75, 5],
    [120, 3],
    [135, 1],
  ]);
  expect(last.checker).toMatchObject({
    truePass: 2,
    falsePass: 2,
    falseFail: 1,
    trueFail: 3,
    falsePassRate: { value: 0.4 },
  });
  expect(last.economics).toMatchObject({
    peak: 1,
    rounds: [{ net: expect.closeTo(0.4 - 0.015) }, {}, {}],
  });
  expect([report.usage.calls, model.calls.length]).toEqual([15, 15]);
  expect(report.recommendation).toMatchObject({
    finding: "unclear",
    text: expect.stringContaining("Too few tasks to tell"),
  });
});

test("a real gain is recommended, unless it costs more than it is worth", async () => {
  const run = (options) =>
    bench(rowsOf(...Array(10).fill("<no|ok right>")), {
      model: obedient(),
      reflectorModel: reflector(),
      strategies: ["single", "retry", "last-attempt", "last-attempt-and-reflexion"],
      ...options,
    });
  const { recommendation, comparisons } = await run();
  expect(recommendation).toMatchObject({
    finding: "switch",
    config: { strategy: "last-attempt", maxTrials: 2 },
  });
  // With last-attempt's 30 tokens a task, a reflected second trial, of 30 more, is afforded half the time.
  expect(
    comparisons.find(
      ({ strategy, against }) => strategy.endsWith("reflexion") && against === "last-attempt",
    ),
  ).toMatchObject({
    difference: { value: 0 },
    atEqualTokens: { tokens: 300, difference: { value: -0.5 } },
  });
  expect((await run({ value: 0.01 })).recommendation).toMatchObject({
    finding: "stay",
    config: { strategy: "single" },
  });
});

test("the first attempt counts toward each strategy's budget", async () => {
  const { strategies } = await bench(rowsOf("<no|no>"), {
    model: obedient(),
    strategies: ["retry"],
    budget: { tokens: 30, trials: 9 },
  });
  expect(strategies[0].usage.calls).toBe(2);
});

test("unjudged tasks stay in the totals, with the reason", async () => {
  const rows = [
    ...rowsOf("<ok right|>"),
    { task: "<no|no>", check: "no-such-check" },
    { task: "<ok|>", check: "true", hiddenCheck: "no-such-check" },
  ];
  const report = await bench(rows, { model: obedient(), strategies: ["auto"] });
  expect(report.strategies[0]).toMatchObject({ total: 3, solved: 1, unjudged: 2 });
  expect(toMarkdown(report)).toMatch(/## Unjudged.*no-such-check.*hidden check/s);
});

test("lessons are off unless compared, and stay with their strategy", async () => {
  const model = scriptedModel((request) =>
    /Feedback|semicolon/.test(promptOf(request)) ? "ok" : "no",
  );
  const reflectorModel = scriptedModel(() => "End every invoice query with a semicolon.");
  const rows = ["north", "south", "west"].map((region) => ({
    task: `Write the invoice query for ${region}`,
    check: "grep -q ok",
  }));
  const store = await openStore(":memory:");
  const { strategies } = await bench(rows, {
    model,
    reflectorModel,
    store,
    concurrency: 1,
    strategies: ["last-attempt+lessons", "last-attempt"],
  });
  expect(strategies.map(({ curve }) => curve[0].solved)).toEqual([2, 0]);
});

test("each strategy has a track record of its own, which starts empty in each bench", async () => {
  const store = await openStore(":memory:");
  const calls = async (runId) => {
    const { results } = await bench(rowsOf(...Array(5).fill("<no|no>")), {
      ...{ store, runId, model: obedient(), reflectorModel: reflector() },
      ...{ concurrency: 1, budget: { trials: 2 }, strategies: ["last-attempt", "auto"] },
    });
    return results.flatMap(({ strategy, usage }) => (strategy === "auto" ? usage.calls : []));
  };
  expect(await calls("one")).toEqual([3, 3, 3, 2, 2]);
  expect(await calls("two")).toEqual([3, 3, 3, 2, 2]);
});

const MARKER = "MARKER_7f3a";
const PROBLEM = {
  name: "double",
  language: "js",
  prompt: "// Doubles n.\n// >>> double(1)\n// 2\nfunction double(n) {\n",
  tests: `const assert = require("node:assert");\nassert.equal(double(21), 42, "${MARKER}");`,
};
const QUESTION = {
  _id: "q",
  question: "Who built it?",
  answer: MARKER,
  supporting_facts: [["Mill", 0]],
  context: [
    ["Mill", ["Ada built the mill."]],
    ["Pond", ["It is wet."]],
  ],
};

test.each([
  ["code", PROBLEM, {}],
  [
    "your own",
    { task: "Say it", check: "false", expected: MARKER, hiddenCheck: `echo ${MARKER}; false` },
    {},
  ],
  ["your own, with only an answer", { task: "Say it", expected: MARKER }, {}],
  ["HotpotQA", QUESTION, {}],
  ["HotpotQA with tools", QUESTION, { qaMode: "react" }],
])("what is hidden in %s tasks is in no request", async (_, row, options) => {
  const model = scriptedModel(
    (_, index) => `Answer:\n\`\`\`js\nfunction double(n) { return ${index + 5}; }\n\`\`\``,
  );
  const critic = scriptedModel(() => '{"score": 1, "issues": ["Wrong"]}');
  const reflectorModel = reflector();
  const report = await bench(fileOf("d.jsonl", lines([row])), {
    model,
    criticModel: critic,
    reflectorModel,
    strategies: ALL,
    budget: { trials: 2 },
    ...options,
  });
  expect(report.results.map(({ trials }) => trials.length)).toEqual([1, 2, 2, 2, 2, 2]);
  expect(JSON.stringify([model.calls, critic.calls, reflectorModel.calls])).not.toContain(MARKER);
});

test("only in oracle mode, which is labelled, do hidden tests decide", async () => {
  const run = (oracle) =>
    bench(fileOf("d.jsonl", lines([PROBLEM])), {
      model: scriptedModel([
        "function double(n) { return 2; }",
        "function double(n) { return 2 * n; }",
      ]),
      strategies: ["retry"],
      oracle,
    });
  const [blind, told] = [await run(false), await run(true)];
  expect(blind.strategies[0]).toMatchObject({ solved: 0, checker: { falsePass: 1 } });
  expect(told.strategies[0].solved).toBe(1);
  expect(toMarkdown(told)).toContain("ORACLE");
  expect(told.benchId).not.toBe(blind.benchId);
});

test("self-tests are written once for all strategies; with none, the attempt is still graded", async () => {
  const path = fileOf(
    "d.jsonl",
    lines([{ ...PROBLEM, prompt: "// Doubles n.\nfunction double(n) {\n" }]),
  );
  const criticModel = scriptedModel(["assert.equal(double(2), 4);"]);
  const model = scriptedModel(
    (_, index) => `function double(n) { return ${index ? "2 * n" : 0}; }`,
  );
  const tested = await bench(path, { model, criticModel, strategies: ["retry", "last-attempt"] });
  expect(tested.strategies).toMatchObject([
    { solved: 1, usage: { calls: 3 } },
    { solved: 1, usage: { calls: 3 } },
  ]);
  criticModel.assertDone();
  expect(
    (await bench(path, { model, selfTests: 0, strategies: ["retry"] })).strategies,
  ).toMatchObject([{ solved: 1, unjudged: 1 }]);
});

test("HotpotQA with tools searches and looks up the dataset's paragraphs", async () => {
  const model = scriptedModel([
    { text: "", toolCalls: [{ id: "1", name: "search", input: { query: "the mill builder" } }] },
    { text: "", toolCalls: [{ id: "2", name: "lookup", input: { phrase: "built" } }] },
    "Ada L.",
  ]);
  const path = fileOf("d.json", JSON.stringify([{ ...QUESTION, answer: "Ada" }]));
  const { strategies } = await bench(path, {
    model,
    qaMode: "react",
    protocol: "native",
    oracle: true,
    strategies: ["single"],
  });
  expect(promptOf(model.calls[2]).match(/Mill: Ada built the mill/g)).toHaveLength(2);
  expect(strategies[0]).toMatchObject({ solved: 0, f1: expect.closeTo(2 / 3) });
});

test("FinanceBench is researched in its filings, from one shared first trial", async () => {
  const folder = folderWith({
    "data/q.jsonl": lines([
      { financebench_id: "f", question: "What were Acme's sales?", answer: "$11588.00" },
    ]),
    "pdfs/acme.md": "Acme's sales were $11,588 million.",
  });
  const model = scriptedModel([
    "- What were Acme's sales?",
    "Acme's sales were $99 million [1].",
    "Acme's sales were $11.6 billion [1].",
    "yes",
  ]);
  const { strategies } = await bench(join(folder, "data/q.jsonl"), {
    model,
    embedder: "none",
    strategies: ["single", "auto"],
  });
  expect(strategies.map(({ solved }) => solved)).toEqual([0, 1]);
});

test.each([
  ["No, it fell.", "Yes. It rose by 3%.", false],
  ["It was 30.8% in 2019 [2].", "30.8%", true],
  ["It was -30.8%.", "30.8%", false],
  ["Mostly customer deposits.", "Customer deposits", true],
])("%j agrees with %j: %s", (answer, gold, agrees) =>
  expect(agreesWith(answer, gold)).toBe(agrees),
);

test.each([
  ["The Beatles.", "beatles", true, 1],
  ["New York City", "New York", false, 0.8],
  ["yes it is", "yes", false, 0],
  ["Ça", "ç", false, 0],
  ["a b b", "b c", false, 0.5],
])("HotpotQA's score of %j against %j", (answer, gold, exactMatch, f1) =>
  expect(scoreAnswer(answer, gold)).toEqual({ exactMatch, f1 }),
);

test.each([
  ["commas", 'id,task,check,expected\n7,"<ok right|>, please",true,ok right\n'],
  [
    "Excel's own",
    Buffer.from(
      '\ufeffsep=;\r\nID;Task;Hidden check;Check\r\n;;;\r\n7;"<ok right|>\r\nplease";"grep -q ""ok right""";true\r\n',
      "utf16le",
    ),
  ],
  ["tabs", "\nid\ttask\tcheck\n\n7\t<ok right|>\ttrue\t\n"],
])("CSV with %s reads", async (_, content) => {
  const { results } = await bench(fileOf("t.csv", content), {
    model: obedient(),
    strategies: ["single"],
    runChecks: true,
  });
  expect(results).toMatchObject([{ taskId: "7", solved: true }]);
});

test.each([
  ["t.jsonl", '{"task":"a","check":"true"}\n{"task":"b"}', /line 2 has nothing to judge it by/],
  ["t.jsonl", '{"task":"a","check":"true"}\n\n{"tsak":"b"}', /line 3 has no "task"/],
  ["t.jsonl", '{"task":"a","check":5}', /line 1: /],
  [
    "t.json",
    '[{"id":1,"task":"a","check":"true"},{"id":1,"task":"b","check":"true"}]',
    /item 2 has the id 1/,
  ],
  ["t.csv", "task,check\na,true\nb,c,true", /line 3 has 3 cells/],
  ["t.csv", 'task,check\n"a,true', /Check its quotes/],
])("a bad row of %s is named before anything is spent", async (name, content, message) => {
  const model = obedient();
  await expect(bench(fileOf(name, content), { model, runChecks: true })).rejects.toThrow(message);
  expect(model.calls).toEqual([]);
});

test("a task's id stays text in CSV", async () => {
  const report = await bench([{ id: '=HYPERLINK("x"),1', task: "<ok|>", check: "true" }], {
    model: obedient(),
    strategies: ["single"],
  });
  expect(toCsv(report).split("\n")[1]).toMatch(/^"'=HYPERLINK\(""x""\),1",single,true,/);
});

test("with a stronger model, the dollars for each solved task stand beside either model alone", async () => {
  const cheap = scriptedModel(
    (request, index) => (promptOf(request).includes("easy") ? "ok right" : `no ${index}`),
    { price },
  );
  const escalateTo = scriptedModel(() => "ok right", {
    id: "scripted:large",
    price: { input: 20_000, output: 20_000 },
  });
  const options = { model: cheap, reflectorModel: reflector() };
  const report = await bench(rowsOf("easy 1", "easy 2", "easy 3", "hard"), {
    ...options,
    escalateTo,
  });
  const [auto, cheapOnly, strongOnly] = report.strategies.slice(2);
  expect(auto).toMatchObject({
    name: "auto",
    solved: 4,
    perSolved: { usd: expect.closeTo((6 * 0.015 + 0.3) / 4) },
  });
  expect(cheapOnly).toMatchObject({
    name: "auto+cheap-only",
    solved: 3,
    perSolved: { usd: expect.closeTo((8 * 0.015) / 3) },
  });
  expect(strongOnly).toMatchObject({
    name: "auto+strong-only",
    solved: 4,
    perSolved: { usd: expect.closeTo(0.3) },
  });
  await expect(
    bench(rowsOf("a"), { ...options, strategies: ["retry+strong-only"] }),
  ).rejects.toThrow(/--escalate-to/);
});

test("IFEval: the feedback names each broken rule, and a prompt that cannot be judged is said to be left out", async () => {
  const row = (key, instruction_id_list, kwargs) => ({
    key,
    prompt: "Describe rain.",
    instruction_id_list,
    kwargs,
  });
  const words = [
    "length_constraints:number_words",
    { relation: "less than", num_words: 3, keywords: null },
  ];
  const file = fileOf(
    "if.jsonl",
    lines([
      row(1, ["punctuation:no_comma", words[0]], [{}, words[1]]),
      row(2, ["language:response_language"], [{ language: "kn" }]),
    ]),
  );
  const model = scriptedModel(["Wet, cold, grey", "Wet"]);
  const report = await bench(file, { model, strategies: ["last-attempt"] });
  expect(report).toMatchObject({
    format: "IFEval",
    total: 1,
    strategies: [{ solved: 1 }],
    caveat: expect.stringContaining("Left out: 1 prompt"),
  });
  expect(promptOf(model.calls[1])).toMatch(/has a comma.*words is 3, and must be less than 3/s);
  await expect(
    bench(fileOf("if.jsonl", lines([row(1, [words[0]], [{ relation: "at least" }])])), { model }),
  ).rejects.toThrow(/lacks "num_words"/);
});

test("CRUXEval: one call of f is run, and the feedback says what it gave", async () => {
  const file = fileOf(
    "crux.jsonl",
    lines([{ id: "a", code: "def f(n):\n    return n * 2", input: "21", output: "42" }]),
  );
  const model = scriptedModel(["42", "f(1) or 42", "f(5)", "assert f(21) == 42"]);
  const report = await bench(file, { model, strategies: ["last-attempt"], budget: { trials: 4 } });
  expect(report.results[0].trials.map(({ status }) => status)).toEqual([
    "failed",
    "failed",
    "failed",
    "passed",
  ]);
  expect(promptOf(model.calls[2])).toContain("must be one call of f");
  expect(promptOf(model.calls[3])).toMatch(/Feedback.*f\(5\).*10/s);
  expect(promptOf(model.calls[0])).not.toContain("21");
});

test("a bench that left its file's checks unrun is run again once they are allowed", async () => {
  const file = fileOf("t.csv", "task,check,expected\n<ok right|>,false,ok right\n");
  const options = {
    model: obedient(),
    strategies: ["single"],
    store: `${file}.db`,
    onNotice: () => {},
  };
  await bench(file, options);
  const { results } = await bench(file, { ...options, runChecks: true });
  expect(results).toMatchObject([{ trials: [{ status: "failed" }] }]);
});
