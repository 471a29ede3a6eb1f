import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../test/support/cli.js";
import { allOf, alwaysPass, equals, openStore, rubric, solve } from "../index.js";
import { scriptedActor, scriptedCritic, scriptedModel } from "../testing/index.js";
import { Database } from "./database.js";
import { MIGRATIONS } from "./migrations.js";

const newFile = () => join(folderWith(), "store.db");
const stored = () => ({ store: newFile(), runId: "run" });
const down = new Error("Down");

async function open(file) {
  const store = await openStore(file);
  onTestFinished(() => store.close());
  return store;
}

describe("running again under the same id", () => {
  test("gives a finished run's result, with its types, and calls nothing", async () => {
    const output = { at: new Date(5), tags: new Set(["a\0b"]), big: 10n };
    const options = { ...stored(), actor: scriptedActor([output]), critic: scriptedCritic([true]) };
    const first = await solve("task", options);
    expect(await solve("task", options)).toEqual(first);
    expect(first.output).toEqual(output);
  });

  test("goes on after an error, at the stage where it stopped", async () => {
    const critic = allOf(scriptedCritic([true]), scriptedCritic([down, true]));
    const options = { ...stored(), actor: scriptedActor(["a"]), critic };
    expect((await solve("task", options)).status).toBe("unjudged");
    expect((await solve("task", options)).status).toBe("passed");
    const { events } = await (await open(options.store)).runs.get("run");
    expect(events.map(({ type }) => type)).toEqual([
      "run-start",
      "lessons-recalled",
      "trial-start",
      "attempt",
      "effect",
      "effect",
      "verdict",
      "run-end",
    ]);
  });

  test("asks afresh a critic that could not be read", async () => {
    const options = { ...stored(), model: scriptedModel(["a", "?", "?", "?", '{"score": 9}']) };
    expect((await solve("task", options)).stopReason).toBe("error");
    expect(await solve("task", options)).toMatchObject({ status: "passed", usage: { calls: 5 } });
  });

  test("counts what was spent, so only a raised budget goes on", async () => {
    const options = { ...stored(), model: scriptedModel(["a", "hm", "b"]), critic: equals("b") };
    const first = await solve("task", { ...options, budget: { tokens: 30 } });
    expect(await solve("task", { ...options, budget: { tokens: 30 } })).toEqual(first);
    expect(await solve("task", { ...options, budget: { tokens: 99 } })).toMatchObject({
      status: "passed",
      usage: { calls: 3 },
    });
  });

  test("counts the time that was spent", async () => {
    const actor = scriptedActor((_input, index) => (index === 0 ? new Promise(() => {}) : "a"));
    const options = { ...stored(), actor, critic: alwaysPass() };
    await solve("task", { ...options, budget: { seconds: 0.3 } });
    expect((await solve("task", { ...options, budget: { seconds: 0.3 } })).stopReason).toBe(
      "budget",
    );
    expect((await solve("task", { ...options, budget: { seconds: 60 } })).stopReason).toBe(
      "passed",
    );
  });

  test("answers effects by name, in any order, and refuses another input", async () => {
    const draws = [];
    const actorWith =
      (names, input, fail) =>
      async (_input, { effect, random }) => {
        const values = await Promise.all(
          names.map((name) =>
            effect(name, input, () => `${name} from ${fail ? "first" : "later"}`),
          ),
        );
        draws.push(await random("draw"));
        if (fail) throw down;
        return values;
      };
    const options = { ...stored(), critic: alwaysPass() };
    await solve("task", { ...options, actor: actorWith(["a", "b"], 1, true) });
    expect((await solve("task", { ...options, actor: actorWith(["a"], 2) })).errorCode).toBe(
      "journal",
    );
    expect((await solve("task", { ...options, actor: actorWith(["b", "a"], 1) })).output).toEqual([
      "b from first",
      "a from first",
    ]);
    expect(draws[1]).toBe(draws[0]);
  });

  test("resumes inside a nested run", async () => {
    const model = scriptedModel(["a", "b"]);
    const actor = async (_input, parent) =>
      (await solve("part", { parent, critic: equals("b"), strategy: "retry" })).output;
    const options = { ...stored(), model, actor, critic: alwaysPass() };
    expect((await solve("task", { ...options, budget: { tokens: 15 } })).stopReason).toBe("budget");
    expect(await solve("task", options)).toMatchObject({ output: "b", usage: { calls: 2 } });
  });

  test.each([
    ["task", "other task", {}],
    ["critic", "task", { critic: rubric("Other") }],
    ["model", "task", { model: scriptedModel([], { id: "scripted:other" }) }],
  ])("refuses another %s", async (what, task, change) => {
    const options = {
      ...stored(),
      model: scriptedModel(["a", '{"score": 9}']),
      critic: rubric("Good"),
    };
    await solve("task", options);
    await expect(solve(task, { ...options, ...change })).rejects.toThrow(`differs in: ${what}.`);
  });

  test("is refused while the run is under way", async () => {
    const options = { ...stored(), critic: alwaysPass() };
    const actor = () => solve("task", { ...options, actor }).catch(({ message }) => message);
    expect((await solve("task", { ...options, actor })).output).toMatch(/is running in process/);
  });
});

test("a run that was taken over cannot write, and still returns its work", async () => {
  const options = stored();
  const actor = () => {
    const other = new DatabaseSync(options.store);
    other.exec("UPDATE runs SET epoch = epoch + 1");
    other.close();
    return "paid for";
  };
  const result = await solve("task", { ...options, actor, critic: alwaysPass() });
  expect(result).toMatchObject({
    errorCode: "journal",
    output: "paid for",
    message: expect.stringMatching(/taken over/),
  });
});

describe("the format", () => {
  test("is migrated with its data, all or nothing", async () => {
    const options = stored();
    await solve("task", { ...options, actor: () => "a", critic: alwaysPass() });
    const step = "ALTER TABLE runs ADD note TEXT";
    await expect(
      Database.open(options.store, [...MIGRATIONS, `${step}; nonsense`]),
    ).rejects.toThrow(/cannot be opened/);
    const newer = await Database.open(options.store, [...MIGRATIONS, step]);
    expect(newer.all("SELECT id, note FROM runs")).toEqual([{ id: "run", note: null }]);
    newer.close();
    await expect(openStore(options.store)).rejects.toThrow(/Upgrade reflexion-ts/);
  });

  test("of another file is refused, and the file is untouched", async () => {
    const [foreign, text] = [newFile(), newFile()];
    const database = new DatabaseSync(foreign);
    database.exec("CREATE TABLE customers (name)");
    database.close();
    writeFileSync(text, "Some notes of mine, long enough to be no empty database.");
    for (const file of [foreign, text]) {
      const before = readFileSync(file);
      await expect(openStore(file)).rejects.toThrow(/--store/);
      expect(readFileSync(file)).toEqual(before);
    }
  });
});
