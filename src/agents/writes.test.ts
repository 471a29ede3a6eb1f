import { tool as aiTool } from "ai";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { openStore, review, rubric, solve } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { plan, react, tool } from "./index.js";

const inputSchema = z.object({ id: z.number(), amount: z.number().optional() });
/** A tool that counts its calls in its result. */
function desk(settings = {}) {
  const paid = [];
  const keys = [];
  const execute = (input, { idempotencyKey }) => {
    keys.push(idempotencyKey);
    settings.before?.(keys.length);
    return `REF-${paid.push(input)}`;
  };
  return {
    paid,
    keys,
    tools: { pay: tool({ description: "", inputSchema, execute, ...settings }) },
  };
}
const pay = (id, amount) => `Action: pay ${JSON.stringify({ id, amount })}`;
const textOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
const secondPasses = {
  critic: ({ trials }) => trials.length > 0,
  reflector: () => "Again.",
  lessons: false,
};
const run = (tools, script, options) =>
  solve("go", {
    ...secondPasses,
    model: scriptedModel(script),
    actor: react({ tools }),
    ...options,
  });
async function stored() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  return { store, runId: "r" };
}

test.each(["retry", "last-attempt", "reflexion", "auto"])(
  "under %s, a later trial sees a write, and its repeat gets the stored result",
  async (strategy) => {
    const { tools, paid } = desk();
    const reordered = 'Action: pay {"amount": 5, "id": 1}';
    const model = scriptedModel([pay(1, 5), "Answer: a", reordered, reordered, "Answer: b"]);
    const { status, trials } = await run(tools, [], { model, strategy });
    expect([status, paid.length]).toEqual(["passed", 1]);
    expect(textOf(model.calls[2])).toMatch(/already made.*REF-1/s);
    expect(model.calls[3].messages.at(-1).content).toMatch(/REF-1\n.*not run again/);
    expect(trials[1].trace).toEqual([
      { action: "pay", input: { id: 1, amount: 5 }, observation: "REF-1", earlier: true },
    ]);
  },
);

test("repeats within a trial run, each with its key; a trial that hit its cap still counts", async () => {
  const { tools, paid, keys } = desk();
  const toolCalls = [1, 2, 1].map((id, at) => ({ id: `c${at}`, name: "pay", input: { id } }));
  const model = scriptedModel([{ toolCalls }, "", { toolCalls }, "done"], { takesTools: true });
  const { status } = await run(tools, [], { model, actor: react({ tools, maxSteps: 2 }) });
  expect([status, paid.map(({ id }) => id), new Set(keys).size]).toEqual(["passed", [1, 2, 1], 3]);
  expect(textOf({ messages: model.calls[3].messages.slice(-3) })).toMatch(/REF-1.*REF-2.*REF-3/s);
});

test("a read-only tool is called afresh, and its earlier results are not shown", async () => {
  const { tools, paid } = desk({ readOnly: true });
  const model = scriptedModel([pay(1), "Answer: a", pay(1), "Answer: b"]);
  await run(tools, [], { model, allowWrites: false });
  expect(paid).toHaveLength(2);
  expect(textOf(model.calls[2])).not.toContain("REF-1");
});

test("a failed call is tried again with its key, which no other run has", async () => {
  const { tools, paid, keys } = desk({
    before(count) {
      if (count === 1) throw new Error("busy");
    },
  });
  const script = [pay(1), "Answer: a", pay(1), "Answer: b"];
  await run(tools, script, { runId: "same" });
  await run(tools, script, { runId: "same" });
  expect([paid.length, keys[0] === keys[1], keys[1] === keys[2]]).toEqual([2, true, false]);
});

test("a call that was under way at a stop has the same key on resume", async () => {
  const stop = new AbortController();
  const { tools, keys } = desk({ before: () => stop.abort() });
  const options = { ...(await stored()), critic: () => true };
  await run(tools, [pay(1)], { ...options, signal: stop.signal });
  await run(tools, ["Answer: a"], options);
  expect(keys).toEqual([keys[0], keys[0]]);
});

test.each([
  ["timed out", () => new Promise(() => {})],
  [
    "gave what JSON cannot hold",
    () => {
      const circle = {};
      return Object.assign(circle, { circle });
    },
  ],
])("a write that %s is not made again", async (_, work) => {
  const execute = vi.fn(work);
  const script = [pay(1), "Answer: a", pay(1), "Answer: b"];
  await run(desk({ execute }).tools, script, { timeoutSeconds: 0.05 });
  expect(execute).toHaveBeenCalledOnce();
});

test("a resume whose changed prompt gets other calls repeats no write", async () => {
  const { tools, paid } = desk();
  const options = { ...(await stored()), critic: () => true };
  await run(tools, [pay(1), pay(2), new Error("down")], options);
  const reworded = { pay: { ...tools.pay, description: "Pays." } };
  const { status } = await run(reworded, [pay(2), pay(1), "Answer: a"], options);
  expect([status, paid.length]).toEqual(["passed", 2]);
});

test("a nested run in a later trial repeats no write", async () => {
  const { tools, paid } = desk();
  const actor = async (_, parent) =>
    (await solve("inner", { parent, actor: react({ tools }), critic: () => true })).output;
  const { status } = await run(tools, [pay(1), "Answer: a", pay(1), "Answer: b"], { actor });
  expect([status, paid.length]).toEqual(["passed", 1]);
});

test("nested runs in two scopes share no write", async () => {
  const { tools, paid, keys } = desk();
  const model = scriptedModel([pay(1), "Answer: a", pay(1), "Answer: b"]);
  const inner = { actor: react({ tools }), critic: () => true };
  const actor = async (_, parent) => {
    for (const scope of ["t1", "t2"]) await solve("x", { ...inner, parent, scope, runId: scope });
    return "done";
  };
  await run(tools, [], { model, actor, critic: () => true });
  expect([paid.length, new Set(keys).size]).toEqual([2, 2]);
  expect(textOf(model.calls[3])).not.toContain("REF-1");
});

test("where writes are not allowed, the run ends before one", async () => {
  const { tools, paid } = desk();
  expect(await run(tools, [pay(1)], { allowWrites: false })).toMatchObject({
    errorCode: "usage",
    message: expect.stringMatching(/pay.*readOnly.*--allow-writes/),
  });
  expect(paid).toEqual([]);
});

test("a rubric sees earlier trials' writes and no thoughts, or that there was no call", async () => {
  const criticModel = scriptedModel([2, 2, 9].map((score) => `{"score": ${score}}`));
  const script = ["Answer: a", `Thought: trust me\n${pay(1)}`, "Answer: b", "Answer: c"];
  await run(desk().tools, script, { criticModel, critic: rubric("Paid") });
  const [none, own, earlier] = criticModel.calls.map(textOf);
  expect(none).toContain("None.");
  expect(own).not.toContain("trust me");
  expect(earlier).toMatch(/pay \{"id":1\} \(made earlier\).*REF-1/s);
});

const PLAN = JSON.stringify({ steps: [{ task: "Pay", criterion: "Paid" }] });
const planned = (tools, model, options) =>
  plan("go", {
    ...secondPasses,
    criticModel: scriptedModel(() => '{"score": 9}'),
    tools,
    model,
    ...options,
  });

test("a plan repeats no write of a step that gave up, nor of an earlier plan", async () => {
  const { tools, paid } = desk();
  const answers = ["CANNOT BE DONE: no", "a", "b"];
  const model = scriptedModel(answers.flatMap((each) => [PLAN, pay(1), `Answer: ${each}`]));
  const criticModel = scriptedModel([9, 2, 9, 9].map((score) => `{"score": ${score}}`));
  const { status, trials } = await planned(tools, model, { criticModel, critic: rubric("Paid") });
  expect([status, paid.length]).toEqual(["passed", 1]);
  for (const request of [model.calls[3], model.calls[6], ...criticModel.calls])
    expect(textOf(request).match(/REF-1/g)).toHaveLength(1);
  expect(trials[1].trace[0].calls).toMatchObject([{ action: "pay", earlier: true }]);
});

test.each([
  ["an agent", (tools, model, options) => run(tools, [], { model, ...options }), []],
  ["a plan", planned, [PLAN]],
])("%s waits before a call that needs approval, and asks once", async (_, start, first) => {
  const { tools, paid } = desk({ needsApproval: true });
  expect(await start(tools, scriptedModel([]))).toMatchObject({
    errorCode: "usage",
    message: expect.stringMatching(/pay needs approval.*store/),
  });
  const options = await stored();
  const model = scriptedModel([...first, pay(1), "Answer: a", ...first, pay(1), "Answer: b"]);
  expect(await start(tools, model, options)).toMatchObject({
    stopReason: "waiting",
    message: expect.stringContaining('pay {"id":1}'),
  });
  expect(paid).toEqual([]);
  await review("r", { store: options.store, accept: true });
  expect(await start(tools, model, options)).toMatchObject({ status: "passed" });
  expect(paid).toEqual([{ id: 1 }]);
});

test("an AI SDK tool asks by its input, and a refusal stands in later trials", async () => {
  const execute = vi.fn(() => "ok");
  const needsApproval = async ({ amount }) => amount > 50;
  const tools = { pay: aiTool({ inputSchema, needsApproval, execute }) };
  const model = scriptedModel([pay(1, 5), pay(1, 90), "Answer: a", pay(1, 90), "Answer: b"]);
  const options = { ...(await stored()), model };
  await run(tools, [], options);
  await review("r", { store: options.store, reject: "Too much." });
  expect(await run(tools, [], options)).toMatchObject({ status: "passed" });
  expect(execute.mock.calls.map(([{ amount }]) => amount)).toEqual([5]);
  expect(model.calls[4].messages.at(-1).content).toContain("Too much.");
});

test("a corrected call runs once, with an input that fits its schema", async () => {
  const { tools, paid } = desk({ needsApproval: true });
  const model = scriptedModel([pay(1, 90), "Answer: a", pay(1, 90), pay(1, 9), "Answer: b"]);
  const options = { ...(await stored()), model };
  await run(tools, [], options);
  await review("r", { store: options.store, correct: { id: "one" } });
  expect(await run(tools, [], options)).toMatchObject({
    stopReason: "waiting",
    message: expect.stringContaining("cannot be used"),
  });
  await review("r", { store: options.store, correct: { id: 1, amount: 9 } });
  expect(await run(tools, [], options)).toMatchObject({ status: "passed" });
  expect(paid).toEqual([{ id: 1, amount: 9 }]);
});
