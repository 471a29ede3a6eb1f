import { describe, expect, onTestFinished, test } from "vitest";
import { react } from "../../agents/index.js";
import {
  alwaysFail,
  alwaysPass,
  equals,
  exampleBook,
  lessonBook,
  openStore,
  review,
  solve,
} from "../../index.js";
import { scriptedActor, scriptedCritic, scriptedModel } from "../../testing/index.js";

const TEXAS = "What is the capital of texas?";
const OHIO = "What is the capital of ohio?";

async function setUp() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const run = (task, output, { lessons, ...options } = {}) =>
    solve(task, {
      store,
      actor: () => output,
      critic: equals(output),
      strategy: "single",
      lessons: { examples: 3, ...lessons },
      ...options,
    });
  const shown = async (task, options) =>
    ((await run(task, "x", { critic: alwaysFail(), ...options })).examples ?? []).map(
      ({ output }) => output,
    );
  return { store, run, shown, book: exampleBook(store) };
}

describe("examples", () => {
  test("a pass by a check is shown to like tasks of its scope, and costs no call", async () => {
    const { run, shown } = await setUp();
    expect((await run(TEXAS, "austin")).usage.calls).toBe(0);
    expect(await shown(OHIO)).toEqual(["austin"]);
    expect(await shown("Write a poem about rain")).toEqual([]);
    expect(await shown(OHIO, { lessons: { scope: "other" } })).toEqual([]);
  });

  test("the nearest is found among many, past those that are retired or on another topic", async () => {
    const { book, shown } = await setUp();
    const lines = Array.from({ length: 300 }, (_, at) => [
      { task: `What is the capital of ohio? ${at}`, output: "no", status: "retired" },
      { task: `What is the ${at} of the hat that is on it?`, output: "no" },
    ]).flat();
    await book.add(TEXAS, "austin");
    await book.import(lines.map((line) => JSON.stringify(line)).join("\n"));
    expect(await shown(OHIO)).toEqual(["austin"]);
  });

  test("none is kept or shown unless asked for", async () => {
    const { run, shown, book } = await setUp();
    const off = { lessons: { examples: undefined } };
    await run(TEXAS, "austin", off);
    expect(await book.list()).toEqual([]);
    await book.add(TEXAS, "austin");
    expect(await shown(OHIO, off)).toEqual([]);
  });

  test("a failure, or a pass on a model's word, leaves none", async () => {
    const { run, book } = await setUp();
    await run(TEXAS, "dallas", { critic: alwaysFail() });
    const criticModel = scriptedModel(['{"score":10,"feedback":"","issues":[]}']);
    expect(await run(TEXAS, "dallas", { critic: undefined, criticModel })).toMatchObject({
      basis: "model",
    });
    expect(await book.list()).toEqual([]);
  });

  test("a task has one, a scope keeps to its cap, and a trial to its tokens", async () => {
    const { run, shown, book } = await setUp();
    await run(TEXAS, "austin");
    await run(` ${TEXAS}`, "Austin");
    expect(await book.list()).toMatchObject([{ output: "austin" }]);
    await run("What is the capital of utah?", "salt lake city ".repeat(100));
    expect(await shown(OHIO, { lessons: { exampleTokens: 50 } })).toEqual(["austin"]);
    await run("What is the capital of iowa?", "des moines", { lessons: { cap: 2 } });
    expect(await book.list()).toHaveLength(2);
  });

  test("the model sees the nearest last, before its task; the critic sees none", async () => {
    const { store, book } = await setUp();
    await book.add("What is the capital of new mexico?", "santa fe");
    await book.add("What is the capital of the state of texas?", "austin");
    const model = scriptedModel(["albany"]);
    const critic = scriptedCritic([true]);
    await solve("What is the capital of new york?", {
      store,
      model,
      critic,
      lessons: { examples: 2 },
    });
    expect(model.calls[0].messages[0].content).toMatch(/austin.*santa fe.*new york/s);
    expect(JSON.stringify(critic.calls)).not.toContain("austin");
  });

  test.each([
    ["austin", "Answer: columbus", "columbus"],
    ["austin", "**Answer:**\ncolumbus", "columbus"],
    ["austin", "Answers: many", "Answers: many"],
    ["Answer: austin", "Answer: columbus", "Answer: columbus"],
  ])("after the example %j, the reply %j is read as %j", async (example, reply, output) => {
    const { store, book } = await setUp();
    await book.add(TEXAS, example);
    const options = {
      store,
      model: scriptedModel([reply]),
      critic: alwaysPass(),
      lessons: { examples: 1 },
    };
    expect((await solve(OHIO, options)).output).toBe(output);
  });

  test("the pass of the stronger model teaches the weaker, which then needs it no more", async () => {
    const { store } = await setUp();
    const model = scriptedModel(
      ({ messages }) =>
        /Answer: CODE/.test(messages[0].content) ? "CODE" : `no ${model.calls.length}`,
      { id: "weak" },
    );
    const escalateTo = scriptedModel(() => "CODE", { id: "strong" });
    const critic = ({ output }) => output === "CODE";
    const options = { store, model, escalateTo, critic, lessons: { examples: 2 } };
    expect(await solve(TEXAS, options)).toMatchObject({ status: "passed", bestTrial: 3 });
    const calls = escalateTo.calls.length;
    expect(await solve(OHIO, options)).toMatchObject({ status: "passed", bestTrial: 1 });
    expect(escalateTo.calls).toHaveLength(calls);
  });

  test("an agent's example has its steps", async () => {
    const { store, book } = await setUp();
    const tools = { capital: { description: "Finds a capital", execute: () => "austin" } };
    const call = { toolCalls: [{ id: "1", name: "capital", input: { state: "texas" } }], text: "" };
    const model = scriptedModel([call, "austin", "columbus"], { takesTools: true });
    const options = {
      store,
      model,
      actor: react({ tools }),
      critic: alwaysPass(),
      lessons: { examples: 1 },
    };
    await solve(TEXAS, { ...options, critic: equals("austin") });
    expect((await book.list())[0].steps).toMatch(/capital.*texas/);
    await solve(OHIO, options);
    expect(JSON.stringify(model.calls[2].messages)).toMatch(/Steps:.*capital.*Answer: austin/);
  });

  test("an export is imported whole, and a bad line changes nothing", async () => {
    const [from, to] = [await setUp(), await setUp()];
    await from.run(TEXAS, "austin");
    const text = await from.book.export();
    await expect(to.book.import(`${text}{"task":"No output"}`)).rejects.toThrow(/line 2/);
    expect(await to.book.import(text)).toMatchObject({ added: 1 });
    expect(await to.book.export()).toBe(text);
  });

  test.each(["lesson", "example"])("a %s that is measured to harm retires itself", async (kind) => {
    const { store, run, book } = await setUp();
    const own = kind === "lesson" ? lessonBook(store) : book;
    await (kind === "lesson"
      ? own.add("The capital of a state is its largest city.")
      : own.add(TEXAS, "dallas"));
    const actor = ({ lessons, examples = [] }) =>
      [...lessons, ...examples.filter(({ output }) => output === "dallas")].length
        ? "wrong"
        : "right";
    for (let runs = 0; runs < 200 && (await own.list())[0].status === "active"; runs++)
      await run("What is the capital city of the state ohio?", "right", {
        actor,
        lessons: { examples: 3, withhold: 0.3 },
      });
    expect((await own.list())[0]).toMatchObject({
      status: "retired",
      effect: { finding: "harms" },
    });
  });
});

describe("a review", () => {
  test("that corrects replaces the example, for good", async () => {
    const { store, run, shown } = await setUp();
    const { runId } = await run(TEXAS, "dallas");
    expect(await review(runId, { store, correct: "austin" })).toMatchObject({
      example: { output: "austin", mistake: "dallas", source: "human" },
    });
    await run(TEXAS, "dallas");
    expect(await shown(OHIO)).toEqual(["austin"]);
  });

  test("that rejects takes back what the run taught, and keeps the reason", async () => {
    const { store, run, shown } = await setUp();
    const { runId } = await run(TEXAS, "dallas", {
      actor: scriptedActor(["houston", "dallas"]),
      reflector: () => "A capital is the second largest city of a state.",
      strategy: "reflexion",
    });
    const reject = "A capital is the seat of government, whatever its size.";
    expect(await review(runId, { store, reject })).toMatchObject({
      example: null,
      demoted: { length: 1 },
    });
    await run(TEXAS, "dallas");
    expect(await shown(OHIO)).toEqual([]);
    expect((await run(OHIO, "x")).lessons).toMatchObject([{ text: reject }]);
  });

  test("that accepts overrules the critic, in the run's scope", async () => {
    const { store, run, shown } = await setUp();
    const lessons = { scope: "maps" };
    const { runId } = await run(TEXAS, "austin", { critic: alwaysFail(), lessons });
    await review(runId, { store, accept: true });
    expect([await shown(OHIO, { lessons }), await shown(OHIO)]).toEqual([["austin"], []]);
  });

  test("that cannot be made says why, and changes nothing", async () => {
    const { store, run, book } = await setUp();
    const { runId } = await run(TEXAS, { city: "dallas" });
    await expect(review("nobody", { store, accept: true })).rejects.toThrow(/no run nobody/);
    await expect(review(runId, { store })).rejects.toThrow(/one of accept/);
    await expect(review(runId, { store, accept: true, correct: "{}" })).rejects.toThrow(
      /one of accept/,
    );
    await expect(review(runId, { store, correct: "austin" })).rejects.toThrow(/is JSON/);
    expect(await book.list()).toMatchObject([{ status: "active" }]);
  });
});
