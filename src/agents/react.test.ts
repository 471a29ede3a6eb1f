import { tool as aiTool, jsonSchema } from "ai";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { ReflexionError } from "../core/errors.js";
import { openStore, solve } from "../index.js";
import { describeTrace } from "../prompts/trajectory.js";
import { scriptedModel } from "../testing/index.js";
import { react, tool } from "./index.js";
import { readCall, readTurn } from "./text-protocol.js";

const add = tool({
  description: "Adds.",
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  execute: ({ a, b }) => a + b,
});
const calls = (...list) => ({
  toolCalls: list.map(([name, input], index) => ({ id: `c${index}`, name, input })),
});
const native = (script, options) => scriptedModel(script, { takesTools: true, ...options });
const once = { critic: () => true, strategy: "single" };

test("every call gets a result, whatever goes wrong with it", async () => {
  const tools = {
    add,
    boom: tool({ description: "", execute: () => Promise.reject(new Error("no disk")) }),
    slow: tool({ description: "", execute: () => new Promise(() => {}) }),
    flood: tool({ description: "", execute: () => "x".repeat(1e6) }),
  };
  const model = native([
    calls(
      ["add", { a: 1, b: 2 }],
      ["add", { a: "1" }],
      ["add", "{oops"],
      ["constructor", {}],
      ["boom", {}],
      ["slow", {}],
      ["flood", {}],
    ),
    "3",
  ]);
  const result = await solve("1+2?", {
    ...once,
    model,
    actor: react({ tools }),
    timeoutSeconds: 0.05,
  });
  expect(result).toMatchObject({ status: "passed", output: "3" });
  const results = model.calls[1].messages.filter(({ role }) => role === "tool");
  expect(results.map(({ resultOf }) => resultOf.id)).toEqual([
    "c0",
    "c1",
    "c2",
    "c3",
    "c4",
    "c5",
    "c6",
  ]);
  const expected = [
    /^3$/,
    /a: .*number/,
    /one JSON object/,
    /no tool "constructor"/,
    /no disk/,
    /timed out/,
    /Shortened from 1000000/,
  ];
  expect(results.map(({ content }) => content)).toEqual(
    expected.map((each) => expect.stringMatching(each)),
  );
  expect(results[6].content.length).toBeLessThan(8200);
});

test("tools of the AI SDK work as they are", async () => {
  const tools = {
    double: aiTool({
      inputSchema: z.object({ n: z.number() }),
      execute: async ({ n }) => ({ twice: 2 * n }),
    }),
    count: aiTool({
      inputSchema: jsonSchema({
        type: "object",
        properties: { to: { type: "number" } },
        required: ["to"],
      }),
      async *execute({ to }) {
        for (let n = 1; n <= to; n++) yield n;
      },
    }),
  };
  const model = native([calls(["double", { n: 2 }], ["count", { to: 3 }], ["count", {}]), "done"]);
  const { trials } = await solve("go", { ...once, model, actor: react({ tools }) });
  expect(trials[0].trace.map(({ observation }) => observation)).toEqual([
    '{"twice":4}',
    "3",
    expect.stringContaining("wrong"),
  ]);
  expect(() => react({ tools: { a: { description: "" } } })).toThrow(/execute/);
});

test("in text, an invented observation and all that follows it are discarded", async () => {
  const model = scriptedModel([
    'Thought: sum\nAction: add {"a": 1, "b": 2}\nObservation: 99\nAnswer: 99',
    "Observation: 98\nAnswer: 98",
    "Answer: 3",
  ]);
  const result = await solve("1+2?", { ...once, model, actor: react({ tools: { add } }) });
  expect(result.output).toBe("3");
  expect(result.trials[0].trace[0]).toEqual({
    thought: "sum",
    action: "add",
    input: { a: 1, b: 2 },
    observation: "3",
  });
  expect(JSON.stringify(model.calls[2].messages)).not.toMatch(/9[89]/);
  expect(model.calls[0].tools).toBeUndefined();
});

const SEARCH = [
  { name: "search", description: "", inputSchema: { properties: { query: { type: "string" } } } },
];
test.each([
  'Action: search {"query": "Paris"}',
  "**Action 2:** Search[Paris]",
  'Action: search(query="Paris")',
  'Action: search\nAction Input: {"query": "Paris"}',
  "Action: `search`\nAction Input: Paris",
  'Action:\n```json\n{"name": "search", "arguments": {"query": "Paris"}}\n```',
  "Thought: hm\r\nAction: search: Paris\r\nThought: so",
])("reads the call in %j", (text) => {
  expect(readCall(readTurn(text).action, SEARCH)).toEqual({
    name: "search",
    input: { query: "Paris" },
  });
});

test("no text makes the reader throw, or keep an observation in an action", () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom("\nAction: ", "\nObservation: ", "\nAnswer: ", "search", "{", "[", "```"),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const { action = "" } = readTurn(pieces.join(""));
      readCall(action, SEARCH);
      expect(action).not.toContain("\nObservation:");
    }),
    { seed: 7 },
  );
});

test("the step cap is a stated failure, and the reflector sees the trajectory", async () => {
  const reflectorModel = scriptedModel(["Stop adding."]);
  const model = native((_, index) => (index < 3 ? calls(["add", { a: 1, b: 2 }]) : "3"));
  const result = await solve("1+2?", {
    model,
    reflectorModel,
    actor: react({ tools: { add }, maxSteps: 3 }),
    critic: () => true,
  });
  expect(result.trials.map(({ verdict }) => verdict.status)).toEqual(["failed", "passed"]);
  expect(result.trials[0].verdict.feedback).toContain("cap of 3 steps");
  expect(reflectorModel.calls[0].messages[0].content).toContain('1. add {"a":1,"b":2} (3 times)');
  expect(model.calls[3].messages[0].content).toContain("Stop adding.");
});

test("a shortened trajectory keeps every action", () => {
  const steps = Array.from({ length: 20 }, (_, n) => ({
    action: `open-${n}`,
    observation: "y".repeat(5000),
  }));
  const text = describeTrace(steps, 4000);
  expect(text.length).toBeLessThanOrEqual(4000);
  expect(text.match(/open-\d+/g)).toHaveLength(20);
});

test("a long conversation fits the window, with the task, and each call beside its result", async () => {
  const read = tool({ description: "", execute: () => "z".repeat(7000) });
  const model = native((_, index) => (index < 14 ? calls(["read", {}]) : "done"), {
    contextWindow: 1000,
  });
  expect(
    await solve("THE TASK", { ...once, model, actor: react({ tools: { read } }) }),
  ).toMatchObject({ output: "done" });
  for (const { messages } of model.calls) {
    expect(messages[0].content).toContain("THE TASK");
    expect(messages.map(({ role }) => role[0]).join("")).toMatch(/^u(at)*$/);
    expect(messages.map(({ content }) => content).join("").length).toBeLessThan(2500);
  }
});

test("a call that was cut off is not made", async () => {
  let made = 0;
  const wipe = tool({ description: "", execute: () => made++ });
  const model = native([{ ...calls(["wipe", {}]), finish: "length" }, "done"]);
  await solve("go", { ...once, model, actor: react({ tools: { wipe } }) });
  expect([made, model.calls.length]).toEqual([0, 2]);
});

test("a finished call is not repeated on resume, nor by a later trial", async () => {
  let sent = 0;
  const send = tool({ description: "", execute: () => `sent ${++sent}` });
  const store = await openStore(":memory:");
  const run = (script) =>
    solve("go", {
      model: native(script),
      store,
      runId: "r",
      lessons: false,
      strategy: "retry",
      actor: react({ tools: { send } }),
      critic: ({ trials }) => trials.length > 0,
    });
  expect(await run([calls(["send", {}]), new ReflexionError("model", "down")])).toMatchObject({
    stopReason: "error",
  });
  expect(await run(["done", new Error("down")])).toMatchObject({ status: "failed" });
  expect(sent).toBe(1);
  // The same words after other steps are judged again.
  const again = calls(["send", {}], ["send", { to: "Ann" }]);
  expect(await run([again, "done"])).toMatchObject({ status: "passed" });
  expect(sent).toBe(2);
});

test("an agent is told when it repeats a call, and is advised by the calls of a like task", async () => {
  const store = await openStore(":memory:");
  const where = tool({
    description: "Finds an order.",
    inputSchema: { type: "object", properties: { id: { type: "string" } } },
    readOnly: true,
    execute: () => "At sea",
  });
  const run = async (id, times) => {
    const model = scriptedModel([
      ...Array(times).fill(`Action: where {"id":"${id}"}`),
      "Answer: At sea",
    ]);
    const actor = react({ tools: { where }, protocol: "text" });
    await solve(`Where is order ${id}?`, {
      model,
      store,
      actor,
      lessons: { examples: 1 },
      critic: () => true,
    });
    return model.calls.map(({ messages }) => messages.at(-1).content);
  };
  expect((await run("A-17", 2)).map((text) => text.includes("this very call before"))).toEqual([
    false,
    false,
    true,
  ]);
  expect((await run("ZX-9", 1))[0]).toMatch(
    /should do this task[^"]*"""\nwhere \{"id":"ZX-9"\}\n"""/,
  );
});
