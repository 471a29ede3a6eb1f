import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readCritique } from "../critics/critique.js";
import { solve } from "../index.js";
import { readAnswer } from "../jobs/research/reply.js";
import { scriptedModel } from "../testing/index.js";
import { withoutFence } from "./fenced-answer.js";
import { findJson } from "./json.js";
import { skipReasoning, withoutReasoning } from "./reasoning.js";

const F = "```";
const SQL = "SELECT a\n  FROM t;";
const BLOCK = `${F}sql\n${SQL}\n${F}`;
const CHATTY = `Here is the query:\n${BLOCK}\nThis query selects a.`;
const QUERY = "Write a query that lists each a.";
const SEEDED = { seed: 1, numRuns: 300 };
const once = { critic: () => true, strategy: "single" };

describe("a fenced block is the answer", () => {
  test.each([
    ["alone", BLOCK],
    ["with a lead-in and a remark", CHATTY],
    ["with a list after it", `${BLOCK}\n\n### Explanation\n\n1. \`a\` is chosen.\n2. From **t**.`],
    ["after some reasoning", `We need one column. It is in t, so no join is needed.\n\n${BLOCK}`],
    ["in another language", `**查询如下：**\n${BLOCK}\n它选出 a。`],
    ["indented", `1. Run:\n   ${BLOCK.replaceAll("\n", "\n   ")}`],
    ["unclosed", `Sure:\n${F}sql\n${SQL}\n`],
    ["opened on the lead-in's line", `Query: ${BLOCK}`],
    ["closed on the last line of code", `${F}sql\n${SQL}${F}\nDone.`],
    ["closed by a longer fence", `${BLOCK}\``],
    ["with code on the fence's line", `${F}sql ${SQL}\n${F}`],
    ["with a title", `${F}sql title="a.sql"\n${SQL}\n${F}`],
    ["in tildes", `~~~sql\n${SQL}\n~~~\nDone.`],
  ])("%s", (_, reply) => expect(withoutFence(reply)).toBe(SQL));

  test.each([`${F}SELECT 1${F}`, `${F}sql SELECT 1${F}`, `The query is: ${F}SELECT 1${F}\nDone.`])(
    "on one line: %j",
    (reply) => expect(withoutFence(reply)).toBe("SELECT 1"),
  );

  test.each(["Compare revenue by region, in SQL", "Donne la requête."])(
    "for the task %j",
    async (task) => {
      expect((await solve(task, { ...once, model: scriptedModel([CHATTY]) })).output).toBe(SQL);
    },
  );

  test.each(["````", F])("when it holds the document that was asked for, in %s", (fence) => {
    const readme = `# Tool\n\nRun this:\n\n${BLOCK}\n\nThat is all.`;
    const reply = `Here it is:\n${fence}markdown\n${readme}\n${fence}`;
    expect(withoutFence(reply)).toBe(readme);
  });

  test("and comes out as it went in", () => {
    const line = fc.constantFrom("a", "  b();", "", "# c", "`d`", "~~~", `    ${F}`, "Here is:");
    const prose = fc.constantFrom("", "Here you go:", "It uses `a`.", "Notes:\n- one\n- two");
    const newline = fc.constantFrom("\n", "\r\n");
    const property = fc.property(
      fc.constantFrom("", "Here you go:"),
      fc.array(line),
      prose,
      newline,
      (lead, lines, remark, end) => {
        const code = ["first", ...lines, "last"].join(end);
        const reply = [lead, `${F}js`, code, F, remark].join(end);
        expect(withoutFence(reply)).toBe(code);
      },
    );
    fc.assert(property, SEEDED);
  });

  test("and the journal keeps the prose", async () => {
    const replies = [];
    const onEvent = (event) => event.type === "model-call" && replies.push(event.reply.text);
    const { output } = await solve(QUERY, { ...once, model: scriptedModel([CHATTY]), onEvent });
    expect([output, replies]).toEqual([SQL, [CHATTY]]);
  });

  test.each([
    [{ type: "integer" }, `It is:\n${F}json\n42\n${F}`, 42],
    [{ type: "string" }, CHATTY, SQL],
  ])("under the schema %j", async (schema, reply, output) => {
    const model = scriptedModel([reply]);
    expect(await solve(QUERY, { ...once, model, schema })).toMatchObject({ output });
  });
});

describe("a reply stays whole", () => {
  test("if only a model or a person reads it", async () => {
    const options = {
      model: scriptedModel([CHATTY]),
      criticModel: scriptedModel(['{"score": 9, "issues": []}']),
    };
    expect((await solve("Explain a query", options)).output).toBe(CHATTY);
  });

  test("if the block stands within an explanation", () => {
    const reply = `A join combines the rows of two tables. For example:\n${BLOCK}\nIt keeps those that match.`;
    expect(withoutFence(reply)).toBe(reply);
  });

  test("on request", async () => {
    const options = { ...once, model: scriptedModel([CHATTY]), wholeReply: true };
    expect((await solve(QUERY, options)).output).toBe(CHATTY);
  });

  test.each([
    ["with a title", `# Tool\n\n${CHATTY}`],
    ["with a greeting", `Hi Sam,\n\n${CHATTY}`],
    ["with two blocks", `${CHATTY}\n${BLOCK}`],
    ["with much prose", `${CHATTY}${" It is long.".repeat(120)}`],
    ["with paragraphs before its block", `The planner picks an index.\n\nFor example:\n${BLOCK}`],
    ["whose prose stands by itself", `The outage began at noon.\n${BLOCK}\nIt ended at one.`],
    [
      "that speaks of code far from its block",
      `It failed.\n${BLOCK}\nWe saw it.\nThe script is new.`,
    ],
    ["with a fence in a sentence", `Type ${F}sql${F} to start.`],
    ["with a stray fence", `${SQL}\n${F}`],
    ["whose block's end is in doubt", `${BLOCK} and so on`],
  ])("%s", (_, reply) => expect(withoutFence(reply)).toBe(reply));
});

test.each([`${F}sql\n${F}`, `${F}\r\n \r\n${F}`, F, `Here is the query:\n${F}sql\n\n${F}\nDone.`])(
  "an empty block is asked for again: %j",
  async (empty) => {
    for (const task of [QUERY, "Answer in a code block."]) {
      const model = scriptedModel([empty, "SELECT 1"]);
      expect((await solve(task, { ...once, model })).output).toBe("SELECT 1");
      expect(model.calls[1].messages.at(-1).content).toContain("code block was empty");
    }
  },
);

describe("reasoning", () => {
  const split = (text) => withoutReasoning({ text, finish: "stop" });
  const MARKED = [
    "<think>hm</think>",
    "<Thinking>hm</Thinking>",
    "[THINK]hm[/THINK]",
    "<seed:think>hm</seed:think>",
    "◁think▷hm◁/think▷",
    "<|START_THINKING|>hm<|END_THINKING|>",
    "<|channel>thought\nhm<channel|>",
  ];
  const PLAIN = ["[1, 2]", "[Think] first", "<b>x</b>", "It ends in `[/THINK]`.", "  a"];

  test.each([...MARKED, "hm[/THINK]"])("is taken out of %j", (marked) =>
    expect(split(`${marked}\nLisbon`)).toMatchObject({ text: "Lisbon", reasoning: "hm" }),
  );
  test.each(PLAIN)("is not found in %j", (text) => expect(split(text).text).toBe(text));
  test("that never ends leaves no answer", () => expect(split("[THINK]Lisbon").text).toBe(""));

  test("is held back from a stream, however that is cut", () => {
    const text = fc.constantFrom(...MARKED.map((marked) => `\n${marked}Lisbon`), ...PLAIN);
    const property = fc.property(text, fc.integer({ min: 1, max: 20 }), (whole, size) => {
      let shown = "";
      const pass = skipReasoning((piece) => {
        shown += piece;
      });
      for (let index = 0; index < whole.length; index += size)
        pass(whole.slice(index, index + size));
      expect(shown).toBe(PLAIN.includes(whole) ? whole : "Lisbon");
    });
    fc.assert(property, SEEDED);
  });

  test("with no answer is named in the error", async () => {
    const model = scriptedModel(() => ({ text: "", reasoning: "Lisbon" }));
    const { status, message } = await solve("Name the capital.", { ...once, model });
    expect([status, message]).toEqual([
      "unjudged",
      expect.stringMatching(/only reasoning.*parser/),
    ]);
  });
});

test("long JSON is read through trailing commas and raw line breaks", () => {
  const text = 'a, ] "b"\n'.repeat(20_000);
  expect(findJson(`{"text": "${text.replaceAll('"', '\\"')}", "n": [1,],}`)).toEqual([
    { text, n: [1] },
  ]);
});

test.each([
  `${'{"function":'.repeat(50_000)}1${"}".repeat(50_000)}`,
  `{"score": 1, "issues": [${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}]}`,
  '{"answer": "a", "is_complete": {"toString": 1}}',
  '{"score": 1, "issues": [{"problem": "a", "severity": {"toString": 1}}]}',
])("odd JSON %# throws in no reader", (text) => {
  for (const read of [readCritique, readAnswer])
    expect(() => read({ text, finish: "stop" })).not.toThrow();
});
