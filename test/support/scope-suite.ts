// That a scope is a wall, and that a removal leaves nothing, on any kind of store.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { batch } from "../../src/batch/index.js";
import {
  approval,
  exampleBook,
  forget,
  lessonBook,
  lessonMemory,
  openStore,
  review,
  solve,
} from "../../src/index.js";
import { learn } from "../../src/learn/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { folderWith } from "./cli.js";
import { query } from "./postgres.js";

const SCOPES = ["default", "acme", "birch"];
const markOf = (scope) => `zq${scope}qz`;
const marksIn = (text) => [...new Set(text.match(/zq\w+?qz/g))];

/** Every byte of a SQLite store, or every row of a Postgres one. */
export async function dump(location) {
  if (!location.startsWith("postgres"))
    return readdirSync(dirname(location))
      .map((name) => readFileSync(join(dirname(location), name), "latin1"))
      .join();
  const tables = await query(
    location,
    "SELECT table_schema || '.' || table_name AS name FROM information_schema.tables WHERE table_schema LIKE 'reflexion%'",
  );
  const rows = await query(
    location,
    [
      ...tables.map(({ name }) => `SELECT t::text AS row FROM ${name} t`),
      "SELECT encode(data, 'escape') FROM reflexion.blobs",
    ].join(" UNION ALL "),
  );
  return JSON.stringify(rows);
}

async function collect(results) {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
}

/** What users of a scope do. Tasks, ids and file names recur across scopes, so that a gap would show. */
const STEPS = {
  run: ({ options, mark, n }) => solve(`Bill order ${n} of ${mark}`, options),
  sameTask: ({ options, n }) => solve("Bill the order", { ...options, runId: `order-${n}` }),
  noMemory: ({ options, mark }) =>
    solve("Bill the order", { ...options, lessons: false, documents: [`${mark} `.repeat(300)] }),
  waiting: ({ options, mark, n }) =>
    solve(`Bill the order of ${mark}`, { ...options, critic: approval(), runId: `wait-${n}` }),
  batch({ options, folder, mark, n }) {
    const tasks = ["Bill the order", `Bill order ${n} of ${mark}`];
    const file = join(folder, "tasks.jsonl");
    writeFileSync(file, tasks.map((task) => JSON.stringify({ task })).join("\n"));
    return collect(
      batch(file, { ...options, budget: { tokens: 1e6 }, ...(n === 0 && { runId: "nightly" }) }),
    );
  },
  async review({ options: { store, scope }, mark, n }) {
    const runs = await store.runs.list({ limit: 3 });
    const decision = [
      { accept: true },
      { correct: `right ${mark}` },
      { reject: `Bill the order as ${mark} asks.` },
    ];
    return Promise.all(
      runs.map(({ runId }) =>
        review(runId, { store, scope, ...decision[n] }).catch((error) => error.message),
      ),
    );
  },
  lesson: ({ options: { store, scope }, mark }) =>
    lessonBook(store, { scope }).add(`Bill the order at the rate of ${mark}.`),
  learn({ options: { lessons, critic: _, ...options }, mark, n }) {
    const rows = Array.from({ length: 14 }, (_, at) => ({
      task: `Route ticket ${at + 100 * n} of ${mark}`,
      answer: `right ${mark}`,
    }));
    const source = n === 0 ? { journal: options.store } : rows;
    return learn(source, { ...options, file: lessons.file, methods: ["examples"] });
  },
};

export function scopeSuite(newLocation) {
  const setUp = async () => {
    const location = await newLocation();
    const store = await openStore(location);
    onTestFinished(() => store.close());
    const run = (options) =>
      solve("Bill the order", { store, actor: () => "a", critic: () => true, ...options });
    const ids = async (filter) => (await store.runs.list(filter)).map(({ runId }) => runId).sort();
    return { location, store, run, ids };
  };

  test("no text of one scope reaches another, and none outlives forget", async () => {
    const step = fc.record({
      name: fc.constantFrom(...Object.keys(STEPS)),
      scope: fc.constantFrom(...SCOPES),
      n: fc.integer({ min: 0, max: 2 }),
    });
    let [adopted, recalled] = [0, 0];
    const holds = async (steps, gone) => {
      const { location, store } = await setUp();
      const folder = folderWith({ "memory.jsonl": "" });
      const file = join(folder, "memory.jsonl");
      for (const { name, scope, n } of steps) {
        const mark = markOf(scope);
        // It repeats every mark that it is shown, and is right only with help.
        const model = scriptedModel(({ messages }) => {
          const prompt = JSON.stringify(messages);
          recalled += Number(/Similar tasks|Lessons from/.test(prompt));
          const marks = marksIn(prompt).join(" ");
          if (/general lesson|What went wrong|Copy out/i.test(prompt))
            return `Bill the order as ${marks} wants.`;
          return `${/Similar tasks|Feedback/.test(prompt) ? "right" : "wrong"} ${marks}`;
        });
        const critic = ({ output }) =>
          output.startsWith("right") || { passed: false, feedback: "Wrong rate." };
        const options = { store, scope, model, critic, lessons: { examples: 2, file } };
        const result = await STEPS[name]({ options, folder, mark, n }).catch((error) => {
          expect(error.code).toBe("usage");
          return error.message;
        });
        adopted += Number(result.adopted === true);
        expect([mark]).toEqual(
          expect.arrayContaining(marksIn(JSON.stringify([model.calls, result]))),
        );
      }
      const lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
      for (const line of lines)
        expect(marksIn(line)).toEqual(
          expect.toSatisfy((marks) =>
            marks.every((mark) => mark === markOf(JSON.parse(line).scope ?? "default")),
          ),
        );

      const others = () =>
        Promise.all(
          SCOPES.filter((scope) => scope !== gone).map(async (scope) => [
            await store.runs.list({ scope }),
            await lessonBook(store, { scope }).list(),
            await exampleBook(store, { scope }).list(),
          ]),
        );
      const before = await others();
      const { files } = await forget(gone, { store });
      expect(marksIn(await dump(location))).not.toContain(markOf(gone));
      expect(await others()).toEqual(before);
      expect(files).toEqual(
        lines.some((line) => (JSON.parse(line).scope ?? "default") === gone) ? [file] : [],
      );
    };
    await fc.assert(
      fc.asyncProperty(
        fc.array(step, { minLength: 25, maxLength: 35 }),
        fc.constantFrom(...SCOPES),
        holds,
      ),
      { seed: 7, numRuns: 4, endOnFailure: true },
    );
    expect(Math.min(adopted, recalled)).toBeGreaterThan(0);
  });

  test("a run has its scope without a memory, and another scope can neither replay nor review it", async () => {
    const { store, run, ids } = await setUp();
    await run({ runId: "r", scope: "acme", lessons: false });
    expect([await ids({ scope: "acme" }), await ids({ scope: "default" })]).toEqual([["r"], []]);
    await expect(run({ runId: "r", lessons: false })).rejects.toThrow(/in use in another scope/);
    await expect(review("r", { store, scope: "birch", accept: true })).rejects.toThrow(
      /no run r in the scope birch/,
    );
    await expect(run({ scope: "acme", lessons: lessonMemory(store) })).rejects.toThrow(/one scope/);
    const nested = await run({
      scope: "acme",
      actor: (_, parent) =>
        solve("x", { parent, actor: () => "a", critic: () => true, lessons: lessonMemory(store) }),
    });
    expect(nested.message).toMatch(/one scope/);
  });

  test("an unknown filter, or none, removes nothing", async () => {
    const { store, run, ids } = await setUp();
    await run({ runId: "a", scope: "acme" });
    await run({ runId: "b" });
    await expect(store.runs.removeMany({ tenant: "acme" })).rejects.toThrow(/no filter `tenant`/);
    await expect(store.runs.removeMany({ scope: undefined })).rejects.toThrow(/which runs/);
    await expect(store.runs.list({ scopes: ["acme"] })).rejects.toThrow(/no filter `scopes`/);
    expect(() => lessonBook(store, { tenant: "acme" })).toThrow(/no filter `tenant`/);
    expect([await store.runs.removeMany({ scope: "acme" }), await ids()]).toEqual([["a"], ["b"]]);
  });

  test("a clean-up spares the runs that wait for a person, or for their answer to be acted on", async () => {
    const { store, run, ids } = await setUp();
    for (const runId of ["answered", "open"]) await run({ runId, critic: approval() });
    await review("answered", { store, accept: true });
    await run({ runId: "done" });
    expect(await store.runs.removeMany({ startedBefore: Date.now() + 1000 })).toEqual(["done"]);
    expect(await ids()).toEqual(["answered", "open"]);
  });

  test("a run that is under way when its scope is forgotten leaves nothing", async () => {
    const { location, store, run } = await setUp();
    const actor = async () => {
      await forget("acme", { store });
      return markOf("acme");
    };
    expect((await run({ scope: "acme", actor, lessons: { examples: 1 } })).errorCode).toBe(
      "journal",
    );
    expect(marksIn(await dump(location))).toEqual([]);
  });
}
