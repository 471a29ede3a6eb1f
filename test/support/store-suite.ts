import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  allOf,
  alwaysPass,
  equals,
  exampleBook,
  lessonBook,
  openStore,
  review,
  rubric,
  solve,
} from "../../src/index.js";
import { TRACKED_RUNS } from "../../src/strategies/track-record.js";
import { scriptedActor, scriptedCritic, scriptedModel } from "../../src/testing/index.js";
import { confidenceSuite } from "./confidence-suite.js";
import { picture } from "./pictures.js";
import { query } from "./postgres.js";
import { scopeSuite } from "./scope-suite.js";

const down = new Error("Down");

async function open(location) {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return store;
}

/** Reads a store's own tables, whose names start with % here. */
async function select(location, sql) {
  if (location.startsWith("postgres")) return query(location, sql.replace("%", "reflexion."));
  const database = new DatabaseSync(location);
  onTestFinished(() => database.close());
  return database.prepare(sql.replace("%", "")).all();
}

/** What every kind of store must do. `newLocation` gives an empty one. */
export function storeSuite(newLocation) {
  const stored = async () => ({ store: await newLocation(), runId: "run" });

  test("a file and a long document are kept once, until the last run that has them is removed", async () => {
    const location = await newLocation();
    const store = await open(location);
    const sizeOf = async (table, column) =>
      Number(
        (
          await select(
            location,
            `SELECT coalesce(sum(length(${column})), 0) AS size FROM %${table}`,
          )
        )[0].size,
      );
    const [data, text] = [picture(100_000), "A long report. ".repeat(10_000)];
    const documents = [{ name: "a.png", data }, text];
    const model = scriptedModel(() => "answer", { takesAttachments: true });
    const options = {
      store,
      model,
      documents,
      metadata: { documents },
      critic: () => false,
      lessons: false,
    };
    await Promise.all(["a", "b"].map((runId) => solve("task", { ...options, runId })));
    expect(model.calls.length).toBeGreaterThan(4);
    expect(await sizeOf("blobs", "data")).toBe(data.length + JSON.stringify(text).length);
    expect((await sizeOf("events", "event")) + (await sizeOf("runs", "metadata"))).toBeLessThan(
      30_000,
    );

    await store.runs.remove("a");
    const { events, metadata } = await store.runs.get("b");
    const [{ content, attachments }] = events.find(({ type }) => type === "model-call").request
      .messages;
    expect(content).toBe(model.calls[0].messages[0].content);
    expect(
      [attachments[0].data, metadata.documents[0].data].every((bytes) => data.equals(bytes)),
    ).toBe(true);
    await store.runs.remove("b");
    expect(await sizeOf("blobs", "data")).toBe(0);
  });

  describe("running again under the same id", () => {
    test("gives a finished run's result, with its types, and calls nothing", async () => {
      const output = { at: new Date(5), tags: new Set(["a\0b"]), big: 10n };
      const options = {
        ...(await stored()),
        actor: scriptedActor([output]),
        critic: scriptedCritic([true]),
      };
      const first = await solve("task", options);
      expect(await solve("task", options)).toEqual(first);
      expect(first.output).toEqual(output);
    });

    test("goes on after an error, at the stage where it stopped", async () => {
      const critic = allOf(scriptedCritic([true]), scriptedCritic([down, true]));
      const options = { ...(await stored()), actor: scriptedActor(["a"]), critic };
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
      const options = {
        ...(await stored()),
        model: scriptedModel(["a", "?", "?", "?", '{"score": 9}']),
      };
      expect((await solve("task", options)).stopReason).toBe("error");
      expect(await solve("task", options)).toMatchObject({ status: "passed", usage: { calls: 5 } });
    });

    test("counts what was spent, so only a raised budget goes on", async () => {
      const options = {
        ...(await stored()),
        model: scriptedModel(["a", "hm", "b"]),
        critic: equals("b"),
      };
      const first = await solve("task", { ...options, budget: { tokens: 30 } });
      expect(await solve("task", { ...options, budget: { tokens: 30 } })).toEqual(first);
      expect(await solve("task", { ...options, budget: { tokens: 99 } })).toMatchObject({
        status: "passed",
        usage: { calls: 3 },
      });
    });

    test("counts the time that was spent", async () => {
      const actor = scriptedActor((_input, index) => (index === 0 ? new Promise(() => {}) : "a"));
      const options = { ...(await stored()), actor, critic: alwaysPass() };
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
      const options = { ...(await stored()), critic: alwaysPass() };
      await solve("task", { ...options, actor: actorWith(["a", "b"], 1, true) });
      expect((await solve("task", { ...options, actor: actorWith(["a"], 2) })).errorCode).toBe(
        "journal",
      );
      expect((await solve("task", { ...options, actor: actorWith(["b", "a"], 1) })).output).toEqual(
        ["b from first", "a from first"],
      );
      expect(draws[1]).toBe(draws[0]);
    });

    test("resumes inside a nested run", async () => {
      const model = scriptedModel(["a", "b"]);
      const actor = async (_input, parent) =>
        (await solve("part", { parent, critic: equals("b"), strategy: "retry" })).output;
      const options = { ...(await stored()), model, actor, critic: alwaysPass() };
      expect((await solve("task", { ...options, budget: { tokens: 15 } })).stopReason).toBe(
        "budget",
      );
      expect(await solve("task", options)).toMatchObject({ output: "b", usage: { calls: 2 } });
    });

    test.each([
      ["task", "other task", {}],
      ["critic", "task", { critic: rubric("Other") }],
      ["model", "task", { model: scriptedModel([], { id: "scripted:other" }) }],
    ])("refuses another %s", async (what, task, change) => {
      const options = {
        ...(await stored()),
        model: scriptedModel(["a", '{"score": 9}']),
        critic: rubric("Good"),
      };
      await solve("task", options);
      await expect(solve(task, { ...options, ...change })).rejects.toThrow(`differs in: ${what}.`);
    });

    test("is refused while the run is under way", async () => {
      const options = { ...(await stored()), critic: alwaysPass() };
      const actor = () => solve("task", { ...options, actor }).catch(({ message }) => message);
      expect((await solve("task", { ...options, actor })).output).toMatch(/is running in process/);
    });
  });

  test("a later lease takes a run over; its old owner cannot write, and an older lease cannot claim", async () => {
    const { runs } = await open(await newLocation());
    const claim = (lease) =>
      runs.claim({ runId: "r", scope: "default", title: "t", identity: {}, metadata: null, lease });
    const notice = (message) => ({ type: "notice", key: message, message });
    const first = await claim(10);
    await first.append(notice("kept"));
    const second = await claim(20);
    await expect(first.append(notice("late"))).rejects.toThrow(/taken over/);
    await expect(claim(15)).rejects.toThrow(/taken over/);
    await second.append(notice("next"));
    expect((await runs.get("r")).events.map(({ message }) => message)).toEqual(["kept", "next"]);
  });

  test("runs are searched, filtered, paged and removed", async () => {
    const store = await open(await newLocation());
    const tasks = { a: 'Say "100%"\0', b: "Say 1000", c: "Sing" };
    for (const [runId, task] of Object.entries(tasks))
      await solve(task, { store, runId, actor: () => "x", critic: () => runId !== "b" });
    const ids = async (query) => (await store.runs.list(query)).map(({ runId }) => runId).join("");
    const queries = [
      {},
      { search: "say" },
      { search: '"100%' },
      { status: "failed" },
      { status: "running" },
      { before: "c", limit: 1 },
    ];
    expect(await Promise.all(queries.map(ids))).toEqual(["cba", "ba", "a", "b", "", "b"]);
    expect([await store.runs.remove("b"), await store.runs.remove("b"), await ids()]).toEqual([
      true,
      false,
      "ca",
    ]);
  });

  test("lessons are learned, recalled by meaning, counted and removed, across connections", async () => {
    const location = await newLocation();
    const embedder = {
      id: "test",
      embed: async (texts) =>
        texts.map((text) => (/cents|revenue|money/i.test(text) ? [1, 0] : [0, 1])),
    };
    const lessons = { embedder, withhold: 1e-9 };
    const actor = ({ lessons, trials }) => (lessons.length + trials.length > 0 ? "good" : "bad");
    const options = {
      store: location,
      lessons,
      actor,
      critic: equals("good"),
      reflector: () => "Amounts are stored in cents, so divide them.",
    };
    await solve("Total the revenue", options);
    expect((await solve("Count our money", options)).trials).toHaveLength(1);
    const book = lessonBook(await open(location));
    const [lesson] = await book.list();
    expect(lesson).toMatchObject({
      status: "active",
      uses: 1,
      passes: 1,
      pinned: false,
      effect: { shown: { runs: 1, passes: 1 } },
    });
    await lessonBook(await open(location)).remove(lesson.id);
    expect(await book.list()).toEqual([]);
  });

  test("examples are kept, shown, counted and corrected, across connections", async () => {
    const location = await newLocation();
    const run = async (state) =>
      solve(`What is the capital of ${state}?`, {
        store: await open(location),
        actor: () => state,
        critic: equals(state),
        lessons: { examples: 2 },
      });
    const { runId } = await run("texas");
    await review(runId, { store: await open(location), correct: "austin" });
    expect((await run("ohio")).examples).toMatchObject([{ output: "austin" }]);
    expect(await exampleBook(await open(location)).list()).toMatchObject([
      { output: "texas", status: "retired" },
      { output: "austin", mistake: "texas", uses: 1, passes: 1 },
      { output: "ohio", source: "run" },
    ]);
  });

  test("writers side by side neither lose nor duplicate a lesson", async () => {
    const location = await newLocation();
    const books = await Promise.all([1, 2, 3].map(async () => lessonBook(await open(location))));
    const texts = Array.from({ length: 8 }, (_, n) => `Wait ${n} seconds before a retry.`);
    await Promise.all(books.flatMap((book) => texts.map((text) => book.add(text))));
    expect((await books[0].list()).map(({ text }) => text).sort()).toEqual(texts);
  });

  test("a track record counts its own latest runs, each once, and forgets a removed one", async () => {
    const store = await open(await newLocation());
    const movesOf = (cost) => [{ move: "revise", outcome: "other", cost }];
    const track = async (name, runId, cost) => {
      await solve("task", { store, runId, lessons: false, actor: () => "a", critic: alwaysPass() });
      await store.tracker(name, runId).add(movesOf(cost));
    };
    for (let run = 0; run <= TRACKED_RUNS; run++) await track("mine", `${run}`, run);
    await track("mine", "1", -1);
    await track("another", "theirs", -2);
    const { read } = store.tracker("mine", "reader");
    expect([(await read()).length, (await read()).at(-1)]).toEqual([TRACKED_RUNS, movesOf(1)]);
    await store.runs.remove("1");
    expect((await read()).at(-1)).toEqual(movesOf(0));
  });

  test("a report is replaced only by one of the same work", async () => {
    const { benches } = await open(await newLocation());
    const save = (content, total) =>
      benches.save({ id: "b", scope: "default", content, title: "t" }, (id) => ({ id, total }));
    await save("aaaaaa", 1);
    expect([await save("aaaaaa", 2), await save("bbbbbb", 3), await save("bbbbbb", 4)]).toEqual([
      { id: "b", total: 2 },
      { id: "b~bbbbbb", total: 3 },
      { id: "b~bbbbbb", total: 4 },
    ]);
    expect([await benches.get("b"), (await benches.list()).length]).toEqual([
      { id: "b", total: 2 },
      2,
    ]);
  });

  scopeSuite(newLocation);
  confidenceSuite(newLocation);
}
