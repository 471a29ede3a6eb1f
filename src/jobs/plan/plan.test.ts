import { expect, test } from "vitest";
import { plan, tool } from "../../agents/index.js";
import { openStore } from "../../index.js";
import { scriptedModel } from "../../testing/index.js";

const steps = (...tasks) =>
  JSON.stringify({ steps: tasks.map((task) => ({ task, criterion: `${task} is done` })) });
const verdict = (score) => JSON.stringify({ score, issues: score < 8 ? ["It is bad"] : [] });
const promptOf = ({ messages }) => messages.at(-1).content;
/** Fails the outputs that start with "bad". */
const judge = () => scriptedModel((request) => verdict(/"""\nbad/.test(promptOf(request)) ? 2 : 9));
const helpers = () => ({
  criticModel: judge(),
  reflectorModel: scriptedModel(() => "Try harder."),
  lessons: false,
});

test("an invalid plan is asked for again; each step goes through the loop, with earlier results in view", async () => {
  const model = scriptedModel([
    '{"steps": [{"task": "Name it"}]}',
    steps("Name it", "Write it"),
    "bad",
    "Crumb",
    "Eat at Crumb",
  ]);
  const result = await plan("A slogan", {
    model,
    ...helpers(),
    critic: ({ output }) => output.includes("Crumb"),
  });
  expect(result).toMatchObject({
    status: "passed",
    basis: "check",
    output: "Eat at Crumb",
    usage: { calls: 9 },
  });
  expect(promptOf(model.calls[1])).toContain('lacks its "task" or its "criterion"');
  expect(promptOf(model.calls[3])).toContain("Try harder.");
  expect(promptOf(model.calls[4])).toMatch(/Name it\s+Crumb/);
});

test("a failed step is planned around, keeping what passed; then it stops honestly", async () => {
  const script = [steps("A", "B"), "done A", "bad B", steps("C")];
  const run = (last) =>
    plan("Goal", {
      model: scriptedModel([...script, last]),
      ...helpers(),
      stepTrials: 1,
      critic: () => true,
    });
  const replanned = await run("done C");
  expect(replanned.output).toBe("done C");
  expect(replanned.trials[0].trace.map(({ task, passed }) => [task, passed])).toEqual([
    ["A", true],
    ["B", false],
    ["C", true],
  ]);
  expect(await run("bad C")).toMatchObject({
    status: "failed",
    stopReason: "gave-up",
    message: expect.stringMatching(/"C" did not pass.*It is bad/s),
  });
});

test("steps that all pass do not pass the run: the user's critic does", async () => {
  const planner = ({ trials }) => [{ task: `Try ${trials.length + 1}`, criterion: "any" }];
  const executor = ({ step }) => ({ passed: true, output: step.task });
  const result = await plan("Goal", {
    planner,
    executor,
    critic: ({ output }) => output === "Try 2",
  });
  expect(result.trials.map((trial) => trial.verdict.status)).toEqual(["failed", "passed"]);
  expect(await plan("Goal", { planner: () => [], executor, critic: () => true })).toMatchObject({
    stopReason: "error",
  });
});

test("one budget and one journal: a raised budget goes on, paying for nothing twice", async () => {
  const model = scriptedModel([steps("A", "B"), "done A", "done B"]);
  const options = {
    model,
    ...helpers(),
    store: await openStore(":memory:"),
    runId: "p",
    critic: () => true,
  };
  expect(await plan("Goal", { ...options, budget: { tokens: 60 } })).toMatchObject({
    stopReason: "budget",
    usage: { calls: 4 },
  });
  expect(await plan("Goal", options)).toMatchObject({ status: "passed", usage: { calls: 5 } });
  model.assertDone();
});

test("an outage in a step is an error, and no reason to plan again", async () => {
  const model = scriptedModel([steps("A"), new Error("down")]);
  expect(await plan("Goal", { model, ...helpers() })).toMatchObject({
    status: "unjudged",
    stopReason: "error",
  });
  model.assertDone();
});

const takes = (field) => ({
  type: "object",
  properties: { [field]: { type: "string" } },
  required: [field],
});
const callsOf = (...pairs) =>
  JSON.stringify({ steps: pairs.map(([task, tool]) => ({ task, tool })) });
function shop() {
  const sent = [];
  const tools = {
    order: tool({
      description: "An order.",
      inputSchema: takes("id"),
      readOnly: true,
      execute: () => ({ buyer: "C-2" }),
    }),
    buyer: tool({
      description: "A buyer.",
      inputSchema: takes("id"),
      readOnly: true,
      execute: ({ id }) => (id === "C-2" ? "Mina" : Promise.reject(new Error("unknown"))),
    }),
    send: tool({
      description: "Sends.",
      inputSchema: takes("to"),
      execute: ({ to }) => sent.push(to),
    }),
  };
  return { tools, sent };
}

test("a step with a tool costs one call for its input, a repeated step is dropped, and one step answers", async () => {
  const model = scriptedModel([
    callsOf(["Get it", "order"], ["Get it", "order"]),
    '{"calls":[{"id":"A-1"},{"id":"A-1"}]}',
    "C-2",
  ]);
  const result = await plan("Who bought A-1?", { model, tools: shop().tools, critic: () => true });
  expect(result).toMatchObject({ status: "passed", output: "C-2", usage: { calls: 3 } });
  expect(result.trials[0].trace.map(({ calls }) => calls.length)).toEqual([1, 0]);
  expect(promptOf(model.calls[2])).toContain('order {"id":"A-1"} gave: {"buyer":"C-2"}');
});

test("after a failed call, another value is chosen from the results", async () => {
  const model = scriptedModel([
    callsOf(["Get it", "order"], ["Get its buyer", "buyer"]),
    '{"calls":[{"id":"A-1"}]}',
    '{"calls":[{"id":"A-1"}]}',
    "C-2",
    "Mina",
  ]);
  const result = await plan("Who bought A-1?", { model, tools: shop().tools, critic: () => true });
  expect(model.calls[3].schema.enum).toEqual(["C-2", "none of these"]);
  expect(result.trials[0].trace[1].output).toBe('buyer {"id":"C-2"} gave: Mina');
});

test("a write that proves needless is not made, and one that was made is not made by the next trial", async () => {
  const { tools, sent } = shop();
  const trial = (calls, answer) => [
    callsOf(["Get it", "order"], ["Tell", "send"]),
    '{"calls":[{"id":"A-1"}]}',
    calls,
    answer,
  ];
  const write = '{"calls":[{"to":"Mina"}]}';
  const model = scriptedModel([
    ...trial('{"calls":[]}', "a"),
    ...trial(write, "b"),
    ...trial(write, "c"),
  ]);
  const { trials } = await plan("Tell them", {
    model,
    tools,
    strategy: "retry",
    critic: ({ output }) => output === "c",
  });
  expect(trials[0].trace[1].output).toBe("send was not called.");
  expect([trials.length, sent]).toEqual([3, ["Mina"]]);
});

test("a step whose calls cannot be foreseen is done by an agent, and judged", async () => {
  const model = scriptedModel([
    callsOf(["Find the buyer", "several tools"]),
    'Action: order {"id":"A-1"}',
    "Answer: C-2",
  ]);
  const result = await plan("Who bought A-1?", {
    model,
    ...helpers(),
    tools: shop().tools,
    protocol: "text",
    critic: () => true,
  });
  expect(result).toMatchObject({ status: "passed", output: "C-2", usage: { calls: 4 } });
});
