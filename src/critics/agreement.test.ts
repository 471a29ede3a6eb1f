import { expect, onTestFinished, test } from "vitest";
import {
  agreement,
  allOf,
  anyOf,
  equals,
  exampleBook,
  lessonBook,
  openStore,
  solve,
} from "../index.js";
import { scriptedModel } from "../testing/index.js";

const tally = ({ votes }) => votes.map(({ output, count }) => [output, count]);
async function vote(replies, options = {}) {
  const model = scriptedModel(replies);
  const result = await solve("task", {
    model,
    critic: agreement(),
    budget: { trials: replies.length },
    ...options,
  });
  return { result, model };
}

test("it samples until one answer leads, and gives the votes", async () => {
  const { result, model } = await vote(["a", "b", "b", "a", "b", "b"], { budget: { trials: 9 } });
  expect(result).toMatchObject({ status: "passed", basis: "agreement", output: "b", bestTrial: 6 });
  expect(tally(result)).toEqual([
    ["b", 4],
    ["a", 2],
  ]);
  model.assertDone();
});

test.each([
  [["a", "b", "b"], "b"],
  [["a", "b", "c"], "a"],
  [["a", "b", "b", "a"], "b"],
])("with no lead in %j, it fails with the leading answer", async (replies, output) => {
  const { result } = await vote(replies);
  expect(result).toMatchObject({ status: "failed", stopReason: "max-trials", basis: null, output });
  expect(result.votes[0].output).toBe(output);
});

test.each([
  ["Paris", " paris. ", true],
  ["New  York", "new york.", true],
  ["1.1", "1.10", false],
  ['{"a": 1, "b": [2]}', '```json\n{"b":[2],"a":1}\n```', true],
  ['{"name": "Al"}', '{"name": "al"}', true],
  ["[1, 2]", "[2, 1]", false],
  ["-5", "5", false],
  ["a - b", "a + b", false],
  ["1.5", "15", false],
  ["12345678901234567890", "12345678901234567891", false],
])("%j and %j agree: %s", async (a, b, agree) => {
  expect((await vote([a, b])).result.status).toBe(agree ? "passed" : "failed");
});

test("stored votes count, whatever form their keys have", async () => {
  const votes = ['{"a": "X"}', '{"a": "x"}', "b"].map((output) => ({
    output,
    key: output,
    count: 1,
  }));
  const trials = [{ verdict: { status: "failed", votes } }];
  const verdict = await agreement()({ output: '{"a":"x"}', trials }, {});
  expect([verdict.passed, verdict.votes.map(({ count }) => count)]).toEqual([true, [3, 1]]);
});

test("a key compares what outputs give, and one without a key has no vote", async () => {
  const key = ({ output }) => ({ "1+1": 2, "4/2": 2 })[output];
  const { result } = await vote(["1+1", "oops", "4/2"], {
    critic: agreement({ key }),
    strategy: "retry",
  });
  expect(result.status).toBe("passed");
  expect(tally(result)).toEqual([["1+1", 2]]);
});

test("outputs that cannot be compared are unjudged, and never agree", async () => {
  const result = await solve("task", { actor: () => () => 1, critic: agreement() });
  expect(result).toMatchObject({ status: "unjudged", message: expect.stringContaining("`key`") });
});

test("only outputs that pass a partial check vote, in whichever order the two are given", async () => {
  const isNumber = ({ output }) => /^\d+$/.test(output);
  const { result } = await vote(["no", "no", "7", "no", "7"], {
    critic: allOf(agreement(), isNumber),
    strategy: "retry",
  });
  expect(result).toMatchObject({ status: "passed", basis: "agreement", output: "7" });
  expect(tally(result)).toEqual([["7", 2]]);
});

test("in anyOf, the votes go on while the other critic fails", async () => {
  const { result } = await vote(["a", "a"], { critic: anyOf(() => 5, agreement()) });
  expect(result).toMatchObject({ status: "passed", basis: "agreement" });
});

test.each(["auto", "retry", "last-attempt", "reflexion", "last-attempt-and-reflexion"])(
  "under %s, no vote sees another, and no two prompts are the same",
  async (strategy) => {
    const { result, model } = await vote(["zebra", "yak", "zebra", "zebra"], { strategy });
    const prompts = model.calls.map(({ messages }) => messages[0].content);
    expect(result.status).toBe("passed");
    expect(prompts.join()).not.toMatch(/zebra|yak|vote|CANNOT/);
    expect(new Set(prompts).size).toBe(4);
    expect(model.calls.slice(1).every(({ temperature }) => temperature > 0)).toBe(true);
  },
);

test("once the answers differ, the stronger model votes", async () => {
  const escalateTo = scriptedModel(["b", "b"], { id: "scripted:large" });
  const { result } = await vote(["a", "b"], { escalateTo, budget: { trials: 5 } });
  expect(tally(result)).toEqual([
    ["b", 3],
    ["a", 1],
  ]);
  escalateTo.assertDone();
});

test("the samples that must be made run side by side, but a budget is not overrun for them", async () => {
  const run = async (budget) => {
    let [running, most] = [0, 0];
    const model = scriptedModel(async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 5));
      running--;
      return "a";
    });
    const { stopReason } = await solve("task", {
      model,
      critic: agreement({ lead: 4 }),
      budget: { trials: 9, ...budget },
    });
    return [stopReason, most, model.calls.length];
  };
  expect(await run()).toEqual(["passed", 4, 4]);
  expect(await run({ tokens: 20 })).toEqual(["budget", 1, 2]);
});

test("a run that broke off among its samples keeps those that were made", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const options = { store, runId: "r", critic: agreement({ lead: 3 }) };
  const broken = await solve("task", {
    ...options,
    model: scriptedModel(["a", "a", new Error("Down")]),
  });
  expect(broken.stopReason).toBe("error");
  const model = scriptedModel(["a"]);
  expect(tally(await solve("task", { ...options, model }))).toEqual([["a", 3]]);
  model.assertDone();
});

test("a vote teaches no lesson, and what is only agreed on is no example", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const { result, model } = await vote(["a", "b", "a", "a"], { store, lessons: { examples: 3 } });
  expect(result.status).toBe("passed");
  model.assertDone();
  expect([await lessonBook(store).list(), await exampleBook(store).list()]).toEqual([[], []]);
});

test("a lead that cannot be reached is refused before any call", async () => {
  await expect(vote(["a", "a", "a"], { critic: agreement({ lead: 4 }) })).rejects.toThrow(
    /Raise --max-trials/,
  );
  await expect(vote(["a", "a"], { strategy: "single" })).rejects.toThrow(/another strategy/);
  expect(() => agreement(3)).toThrow(/lead: 2/);
  expect(() => agreement({ lead: 0 })).toThrow(/lead/);
  expect((await vote(["a"], { critic: equals("a") })).result).not.toHaveProperty("votes");
});
