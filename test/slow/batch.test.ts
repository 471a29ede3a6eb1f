import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { batch } from "../../src/batch/index.js";
import { equals, openStore, solve } from "../../src/index.js";
import { readRows } from "../../src/system/rows.js";
import { scriptedModel } from "../../src/testing/index.js";
import { project } from "../support/cli.js";
import { chatServer, HANG } from "../support/server.js";

const collect = async (results) => {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
};
const resultsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const rowsOf = (count) => Array.from({ length: count }, (_, id) => ({ id, task: `Task ${id}` }));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test("results keep the input's order under bounded concurrency, and bad tasks stop no other", async () => {
  let [running, most] = [0, 0];
  const actor = async ({ task }) => {
    most = Math.max(most, ++running);
    await sleep(task === "Task 0" ? 60 : 5).then(() => running--);
    if (task === "Task 2") throw new Error("No");
    return task;
  };
  const rows = [...rowsOf(8), { id: "empty" }, "text"];
  const results = await collect(
    batch(rows, { actor, criticFor: (row) => equals(row.task), concurrency: 3 }),
  );
  expect(results.map(({ id }) => id)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, "empty", 10]);
  expect(results.flatMap(({ status }, index) => (status === "passed" ? [] : index))).toEqual([
    2, 8, 9,
  ]);
  expect(most).toBe(3);
  await expect(collect(batch(rows, { actor, budgit: {} }))).rejects.toThrow(/budgit/);
});

test("an endless input is read only as far as results may wait, and leaving stops the work", async () => {
  let read = 0;
  const endless = function* () {
    for (;;) yield { task: `Task ${read++}` };
  };
  const actor = ({ task }) =>
    task === "Task 0"
      ? vi.waitFor(() => expect(read).toBeGreaterThan(1000), 20_000).then(() => sleep(100))
      : "x";
  for await (const _ of batch(endless(), { actor, critic: () => true })) break;
  expect(read).toBeLessThan(1020);
});

test("one budget holds over all tasks and over a resume", async () => {
  const model = scriptedModel(() => "x");
  const options = {
    model,
    critic: () => true,
    store: await openStore(":memory:"),
    runId: "b",
    concurrency: 1,
  };
  const passes = async (tokens) =>
    (await collect(batch(rowsOf(6), { ...options, budget: { tokens } }))).filter(
      ({ status }) => status === "passed",
    ).length;
  expect([await passes(30), await passes(30), await passes(60), model.calls.length]).toEqual([
    2, 2, 4, 4,
  ]);
});

test("a lesson from one task reaches the next", async () => {
  const rows = ["north", "south"].map((region) => ({
    task: `Total the invoice amounts for ${region}`,
  }));
  const actor = ({ lessons, trials }) => lessons.length + trials.length > 0;
  const options = {
    actor,
    critic: equals(true),
    reflector: () => "Invoice amounts are in cents.",
    store: ":memory:",
    concurrency: 1,
  };
  expect((await collect(batch(rows, options))).map(({ trials }) => trials.length)).toEqual([2, 1]);
});

test("one 429 holds back every run on that provider", async () => {
  const server = await chatServer({
    actor: [{ status: 429, headers: { "retry-after-ms": "600" } }, "x"],
    critic: ["x"],
  });
  const options = { ...server.options, critic: () => true };
  await new Promise((held) =>
    solve("first", { ...options, onEvent: ({ type }) => type === "notice" && held() }),
  );
  await solve("second", { ...options, model: "compat:critic" });
  expect(server.callsTo("critic")[0].at - server.requests[0].at).toBeGreaterThanOrEqual(590);
});

test("the command: a check gets the whole row; after kill -9 nothing is paid for twice", async () => {
  const { reflexion } = project({
    "tasks.csv": "id;task;want\na;One;yes\nb;Two;no\nc;;yes\nd;Four;yes;stray\n",
  });
  const server = await chatServer({ actor: ["x", HANG, "x"] });
  const args = [
    "batch",
    "tasks.csv",
    server.flags,
    "--check",
    'grep -q yes "$REFLEXION_TASK"',
    "--concurrency",
    "1",
    "--strategy",
    "single",
  ];
  const killed = reflexion(args);
  await vi.waitFor(() => expect(server.requests).toHaveLength(2), 20_000);
  killed.child.kill("SIGKILL");
  await killed;
  const outcome = await reflexion(args);
  expect(resultsOf(outcome)).toMatchObject([
    { id: "a", status: "passed" },
    { id: "b", status: "failed" },
    { id: "c", status: "unjudged", message: expect.stringContaining("line 4 has an empty task") },
    { id: 4, status: "unjudged", message: expect.stringContaining("line 5 has 4 cells") },
  ]);
  expect([outcome.code, server.requests.length]).toEqual([2, 3]);
});

test("tasks may be piped in, and a queue needs Postgres", async () => {
  const { reflexion } = project();
  const server = await chatServer({ actor: ["x"] });
  const input = '{"task":"a"}\n{"id":"twice","task":"b"}\n{"id":"twice","task":"b"}\n';
  const outcome = await reflexion(["batch", "-", server.flags, "--check", "true"], { input });
  expect([outcome.code, resultsOf(outcome).map(({ id }) => id), server.requests.length]).toEqual([
    0,
    [1, "twice", "twice"],
    2,
  ]);
  expect(await reflexion(["worker"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("postgres://"),
  });
});

test("rows read the same however a file was saved, across its chunks", async () => {
  const cell = fc
    .array(fc.constantFrom("a", "é", "😀", ",", ";", '"', "\n", " "), { maxLength: 8 })
    .map((parts) => `x${parts.join("")}`);
  const saved = fc.record({
    csv: fc.constantFrom(undefined, ",", ";", "\t"),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
    encoding: fc.constantFrom("utf8", "utf16le"),
    zipped: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(cell, { minLength: 1 }),
      saved,
      async (cells, { csv, eol, encoding, zipped }) => {
        const rows = Array.from({ length: 4000 }, (_, id) => ({
          id: `${id}`,
          task: cells[id % cells.length],
        }));
        const lines = csv
          ? [
              `id${csv}task`,
              ...rows.map(({ id, task }) => `${id}${csv}"${task.replaceAll('"', '""')}"`),
            ]
          : rows.map((row) => JSON.stringify(row));
        const bytes = Buffer.from(`\ufeff${lines.join("\n").replaceAll("\n", eol)}`, encoding);
        const read = await readRows(
          project({ tasks: zipped ? gzipSync(bytes) : bytes }).path("tasks"),
        );
        expect(JSON.stringify(read.map(({ fields }) => fields))).toBe(JSON.stringify(rows));
      },
    ),
    { seed: 3, numRuns: 25 },
  );
});
