import { expect, test } from "vitest";
import { agreement, allOf, approval, attempt, review, rubric, solve } from "../src/index.js";
import { scriptedModel } from "../src/testing/index.js";
import { project } from "./support/cli.js";
import { chatServer, promptOf, score } from "./support/server.js";

const polite = ({ output }) =>
  !output.includes("rude") || { passed: false, feedback: "Be polite." };
const optionsWith = (drafts, more = {}) => ({
  store: project().path("store.db"),
  model: scriptedModel(drafts),
  critic: allOf(approval(), polite),
  strategy: "last-attempt",
  lessons: false,
  ...more,
});

test("the command waits with the draft, and goes on at each review from another process", async () => {
  const server = await chatServer({ actor: ["rude", "first", "second"] });
  const { reflexion, read } = project();
  const flags = [
    "--check",
    "! grep -q rude",
    "--strategy",
    "last-attempt",
    "--no-lessons",
    "--out",
    "out.txt",
  ];
  const waiting = await reflexion([
    "run",
    "Reply",
    "--approval",
    "--run-id",
    "r",
    flags,
    server.flags,
  ]);
  expect(waiting).toMatchObject({
    code: 4,
    stdout: "first\n",
    stderr: expect.stringContaining("reflexion review r --trial 2 --accept"),
  });
  expect(() => read("out.txt")).toThrow();
  expect((await reflexion(["resume", "r"])).code).toBe(4);

  const again = await reflexion(["review", "r", "--reject", "Too curt", "--json"]);
  expect([again.code, again.json()]).toMatchObject([
    4,
    { status: "unjudged", stopReason: "waiting", output: "second", bestTrial: 3 },
  ]);
  expect(promptOf(server.requests.at(-1))).toContain("Too curt");
  expect(await reflexion(["review", "r", "--accept"])).toMatchObject({
    code: 0,
    stdout: "second\n",
  });
  expect([read("out.txt").trim(), server.requests.length]).toEqual(["second", 3]);
});

test.for(["mine", "rude draft", "draft"])(
  "a correction is held to the checks, even at the cap: %s",
  async (correct) => {
    const options = optionsWith(["draft"], { budget: { trials: 1 } });
    const { runId } = await solve("Reply", options);
    const { result } = await review(runId, { ...options, correct });
    expect(result).toMatchObject(
      correct.includes("rude")
        ? { status: "failed", stopReason: "max-trials" }
        : { status: "passed", output: correct, bestTrial: 2 },
    );
    expect(result.usage.calls).toBe(1);
  },
);

test("a correction is read by the schema, and is not put to a model or a vote", async () => {
  const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const critic = allOf(rubric("Good"), agreement({ lead: 2 }), approval());
  const criticModel = scriptedModel(({ messages }) =>
    score(/"n": ?1/.test(messages.at(-1).content) ? 9 : 0),
  );
  const options = optionsWith(() => '{"n": 1}', { schema, critic, criticModel });
  const { runId, stopReason } = await solve("Count", options);
  expect(stopReason).toBe("waiting");
  await expect(review(runId, { ...options, correct: "two" })).rejects.toThrow(/schema/);
  const { result } = await review(runId, { ...options, correct: '{"n": 2}' });
  expect(result).toMatchObject({ status: "passed", output: { n: 2 }, basis: "human" });
});

test("a decision alone is kept for the program's next run, and one on an old draft is refused", async () => {
  const { reflexion, path } = project();
  const options = optionsWith(["one", "two"], { runId: "r", store: path(".reflexion") });
  await solve("Reply", options);
  expect(await reflexion(["review", "r", "--reject", "No"])).toMatchObject({
    code: 4,
    stdout: expect.stringContaining("is kept"),
  });
  expect(await solve("Reply", options)).toMatchObject({ stopReason: "waiting", output: "two" });
  await expect(review("r", { store: options.store, accept: true, trial: 1 })).rejects.toThrow(
    /not at that draft/,
  );
  expect(await review("r", { store: options.store, accept: true, trial: 2 })).toMatchObject({
    wasWaiting: true,
  });
  expect(await solve("Reply", options)).toMatchObject({ status: "passed", output: "two" });
});

test("a nested run makes its parent wait, and the wait is no part of the budget", async () => {
  const actor = async (_, parent) =>
    (await solve("Inner", { parent, actor: () => "inner", critic: approval() })).output;
  const options = {
    store: project().path("store.db"),
    actor,
    critic: () => true,
    budget: { seconds: 1 },
  };
  const { runId, stopReason } = await solve("Outer", options);
  expect(stopReason).toBe("waiting");
  await new Promise((resolve) => setTimeout(resolve, 1100));
  expect((await review(runId, { ...options, accept: true })).result).toMatchObject({
    status: "passed",
    output: "inner",
  });
});

test("it needs a store, and no text replaces an attempt that has state", async () => {
  await expect(solve("Reply", optionsWith(["a"], { store: undefined }))).rejects.toThrow(
    /Pass a `store`/,
  );
  const options = optionsWith([], { actor: () => attempt("a", { state: { tree: 1 } }) });
  const { runId } = await solve("Reply", options);
  await expect(review(runId, { ...options, correct: "b" })).rejects.toThrow(/Reject it/);
});
