import { expect, onTestFinished, test } from "vitest";
import { hash } from "../core/hash.js";
import { equals, openStore, solve } from "../index.js";
import { movesByOutcome } from "../store/upgrade/track-record.js";
import { scriptedModel } from "../testing/index.js";

/** Runs on one store, in which the model answers "wrong", then `second`, then "right". */
async function runsOnOneStore() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const run = async (second, { id = "scripted:small", ...options } = {}) => {
    const model = scriptedModel(["wrong", second, "right"], { id });
    const moves = [];
    const result = await solve("task", {
      ...{ store, model, critic: equals("right"), budget: { trials: 2 } },
      reflector: () => "insight",
      reflectorModel: scriptedModel(() => "Be right."),
      onEvent: (event) => event.type === "trial-start" && moves.push(event.move),
      ...options,
    });
    return { result, moves: moves.slice(1), prompt: model.calls.at(-1)?.messages[0].content };
  };
  const repeat = async (times, ...args) => {
    for (let count = 0; count < times; count++) await run(...args);
  };
  const showsDraft = async (options) =>
    (await run("other", options)).prompt.includes("Failed attempt");
  return { store, run, repeat, showsDraft };
}

test("after three copies, auto shows no draft and pays for no reflection, and says why", async () => {
  const { run, repeat } = await runsOnOneStore();
  await repeat(2, "wrong");
  expect((await run("wrong")).prompt).toMatch(/Failed attempt.*insight/s);
  const { result, moves } = await run("wrong", { budget: { trials: 3 } });
  expect(moves).toMatchObject([
    { show: [], temperature: 0.8, reason: expect.stringContaining("a fresh sample") },
    { show: expect.not.arrayContaining(["last-attempt"]) },
  ]);
  expect(result.status).toBe("passed");
  expect(result.trials.filter(({ reflection }) => reflection)).toEqual([]);
});

test("a model that is known to copy still hands over to a stronger one", async () => {
  const { run, repeat } = await runsOnOneStore();
  await repeat(3, "wrong");
  const escalateTo = scriptedModel(["right"], { id: "scripted:large" });
  const { moves } = await run("wrong", { escalateTo, budget: { trials: 3 } });
  expect(moves.at(-1)).toMatchObject({ model: "scripted:large" });
});

test("a model whose revisions pass keeps seeing its draft", async () => {
  const { repeat, showsDraft } = await runsOnOneStore();
  await repeat(4, "right", { strategy: "last-attempt" });
  expect(await showsDraft({ seed: 1 })).toBe(true);
});

test("outcomes that were stored without their moves still tell auto", async () => {
  const { store, showsDraft } = await runsOnOneStore();
  for (const runId of ["a", "b", "c"]) {
    await solve("task", { store, runId, actor: () => "right", critic: equals("right") });
    await store
      .tracker(hash(["default", "scripted:small", "answers"]), runId)
      .add(movesByOutcome("copy"));
  }
  expect(await showsDraft()).toBe(false);
});

test.each([
  ["another model", { id: "scripted:large" }],
  ["another scope", { lessons: { scope: "billing" } }],
  ["a run without lessons", { lessons: false }],
  ["a run that learns nothing", { lessons: { learn: false } }],
  ["a run that declines it", { trackRecord: false }],
])("%s neither adds to the record nor reads it", async (_, options) => {
  const { repeat, showsDraft } = await runsOnOneStore();
  const fresh = await runsOnOneStore();
  await repeat(3, "wrong");
  await fresh.repeat(3, "wrong", options);
  expect([await showsDraft(options), await fresh.showsDraft()]).toEqual([true, true]);
  expect(await showsDraft()).toBe(false);
});

test("the user's own draft is always revised, never resampled", async () => {
  const { run, repeat } = await runsOnOneStore();
  await repeat(3, "wrong");
  expect((await run("other", { draft: "my essay" })).prompt).toContain("my essay");
});

test("a resumed run keeps its move, although the record has changed", async () => {
  const { run, repeat } = await runsOnOneStore();
  expect((await run(new Error("Down"), { runId: "r" })).result.stopReason).toBe("error");
  await repeat(3, "wrong");
  expect((await run("unused", { runId: "r" })).prompt).toContain("Failed attempt");
});

test("a record that is out of reach costs the run nothing", async () => {
  const { store, run } = await runsOnOneStore();
  const fail = () => Promise.reject(new Error("Down"));
  const { result } = await run("right", {
    store: { ...store, tracker: () => ({ read: fail, add: fail }) },
  });
  expect(result.status).toBe("passed");
  expect(JSON.stringify(await store.runs.get(result.runId))).toContain("out of reach: Down");
});

test("a record without a store is refused", async () => {
  await expect(solve("task", { model: scriptedModel([]), trackRecord: "a" })).rejects.toThrow(
    /Pass a `store`/,
  );
});
