import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { runChaos } from "../../benchmarks/batch/chaos-run.js";
import { openQueue } from "../../src/batch/queue.js";
import { openStore } from "../../src/index.js";
import { project } from "../support/cli.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { dump } from "../support/scope-suite.js";
import { chatServer } from "../support/server.js";
import { storeSuite } from "../support/store-suite.js";

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describe("Postgres", () => storeSuite(() => postgres.database()));

const tasksOf = (...tasks) => tasks.map((task) => JSON.stringify({ id: task, task })).join("\n");
const resultsOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const until = (holds) => vi.waitFor(holds, { timeout: 30_000, interval: 20 });

async function cluster(tasks, actor) {
  const url = await postgres.database();
  const server = await chatServer({ actor, reflector: ["Try again."] });
  const { reflexion, path } = project({ "tasks.jsonl": tasks });
  const start = (...args) => {
    const started = reflexion([...args, "--store", url, "--no-lessons"]);
    onTestFinished(() => started.child.kill("SIGKILL"));
    return started;
  };
  return {
    ...{ url, server, path },
    worker: (...flags) => start("worker", server.flags, ...flags),
    batch: (...flags) => start("batch", "tasks.jsonl", "--queue", "--lease", "1", ...flags),
  };
}

test("a password is never printed, and a newer format is refused", async () => {
  const url = await postgres.database();
  expect((await project().reflexion(["runs", "show", "none", "--store", url])).stderr).toMatch(
    /no run none in postgres:\/\/test@127/,
  );
  await query(url, "UPDATE reflexion.format SET version = 99");
  await expect(openStore(url)).rejects.toThrow(/test@127.*Upgrade/);
});

test("a paused worker's run is taken over with no call repeated, and it cannot write once it wakes", async () => {
  const gate = {};
  gate.promise = new Promise((resolve) => Object.assign(gate, { resolve }));
  const { url, server, worker, batch } = await cluster(
    tasksOf("a"),
    (_, index) => ["bad", gate.promise, "good"][index],
  );
  const paused = worker("--check", "grep -q good");
  const waiting = batch();
  await until(() => expect(server.callsTo("actor")).toHaveLength(2));
  paused.child.kill("SIGSTOP");
  worker("--check", "grep -q good");
  expect(resultsOf(await waiting)).toMatchObject([
    { id: "a", status: "passed", output: "good", usage: { calls: 3 } },
  ]);

  gate.resolve("good, from the sleeper");
  paused.child.kill("SIGCONT");
  paused.child.kill("SIGTERM");
  expect(await paused).toMatchObject({ code: 0 });
  expect(server.requests).toHaveLength(4);
  expect(JSON.stringify(await query(url, "SELECT event FROM reflexion.events"))).not.toContain(
    "sleeper",
  );
  expect(resultsOf(await batch())).toMatchObject([{ output: "good" }]);
});

test("a queued batch can be cancelled, given a lower budget and removed, and refuses other settings", async () => {
  const { url, server, worker, batch } = await cluster(tasksOf("a", "b", "c"), ["good"]);
  const jobs = (where) => query(url, `SELECT 1 FROM reflexion_queue.job WHERE ${where}`);
  const named = (...flags) => batch("--run-id", "night", ...flags);
  const first = named("--budget-tokens", "9000");
  await until(async () => expect(await jobs("true")).toHaveLength(3));
  expect(resultsOf(await named("--rubric", "Short"))[0].message).toMatch(/differs in: rubric/);
  expect((await named("--cancel")).stdout).toContain("Cancelled 3 tasks");
  expect(resultsOf(await first)[2].stopReason).toBe("aborted");

  named("--budget-tokens", "9000");
  await until(async () => expect(await jobs("state = 'created'")).toHaveLength(3));
  const lowered = named("--budget-tokens", "111");
  await until(async () => expect(await jobs("data::text LIKE '%:111%'")).toHaveLength(3));
  worker("--check", "true", "--concurrency", "1");
  expect(
    resultsOf(await lowered)
      .map(({ stopReason }) => stopReason)
      .sort(),
  ).toEqual(["budget", "budget", "passed"]);
  expect(server.requests).toHaveLength(1);
  await project().reflexion(["runs", "remove", "--batch", "night", "--store", url]);
  expect(await jobs("true")).toEqual([]);
});

test("a database that has gone silent is noticed", async () => {
  const url = new URL(await postgres.database());
  const [{ port }, sockets] = [url, []];
  const relay = createServer((client) => {
    const database = connect(Number(port), "127.0.0.1");
    sockets.push(
      client.on("error", () => {}),
      database.on("error", () => {}),
    );
    client.pipe(database).pipe(client);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = relay.address().port;
  const queue = await openQueue(url.href);
  const lost = queue.whenLost(600).then(() => "lost");
  expect(await Promise.race([lost, sleep(1200, "alive")])).toBe("alive");
  for (const socket of sockets) socket.unpipe().pause();
  relay.close();
  expect(await lost).toBe("lost");
  for (const socket of sockets) socket.destroy();
  void queue.close().catch(() => {});
});

test("SIGTERM drains: a task that outlasts its lease is finished, and no other is taken", async () => {
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 4000, "good"));
  const { url, server, worker, batch } = await cluster(tasksOf("a", "b"), slowly);
  const draining = worker("--check", "true", "--concurrency", "1");
  batch();
  await until(() => expect(server.requests).toHaveLength(1));
  draining.child.kill("SIGTERM");
  expect(await draining).toMatchObject({ code: 0, stderr: expect.stringContaining("passed") });
  expect(
    await query(url, "SELECT state, retry_count FROM reflexion_queue.job ORDER BY state"),
  ).toEqual([
    { state: "created", retry_count: 0 },
    { state: "completed", retry_count: 0 },
  ]);
});

test("a task that kills its workers is set aside, and takes no other with it", async () => {
  const { worker, batch } = await cluster(tasksOf("poison", "a", "b"), (prompt) =>
    prompt.includes("poison")
      ? "poison"
      : new Promise((resolve) => setTimeout(resolve, 500, "good")),
  );
  let result: Awaited<ReturnType<typeof batch>>;
  const waiting = batch().then((ended) => {
    result = ended;
  });
  while (!result)
    await Promise.race([waiting, worker("--check", "if grep -q poison; then kill -9 $PPID; fi")]);
  expect(result.code).toBe(3);
  expect(resultsOf(result)).toMatchObject([
    { status: "unjudged", message: expect.stringContaining("Set aside") },
    { status: "passed" },
    { status: "passed" },
  ]);
});

test("a worker runs no check that it does not name, from the batch or from a row", async () => {
  const { server, worker, batch, path } = await cluster(
    JSON.stringify({ task: "a", check: "touch ran" }),
    ["good"],
  );
  worker("--check", "true");
  expect(resultsOf(await batch("--check", "touch ran"))).toMatchObject([
    { status: "unjudged", message: expect.stringContaining("refused the check") },
  ]);
  expect(server.requests).toEqual([]);
  expect(resultsOf(await batch())).toMatchObject([{ status: "passed" }]);
  expect(existsSync(path("ran"))).toBe(false);
});

test("one budget holds over the workers' tasks, and a raised one goes on", async () => {
  const { server, worker, batch } = await cluster(tasksOf("a", "b", "c", "d"), ["good"]);
  worker("--check", "true", "--concurrency", "1");
  const stops = async (tokens) =>
    resultsOf(await batch("--budget-tokens", tokens))
      .map(({ stopReason }) => stopReason)
      .sort();
  expect(await stops("240")).toEqual(["budget", "budget", "passed", "passed"]);
  expect(await stops("360")).toEqual(["budget", "passed", "passed", "passed"]);
  expect(server.requests).toHaveLength(3);
});

test("chaos: every task has one result, and no journaled call is sent again", async () => {
  const chaos = await runChaos(postgres, 80, 3, 1);
  expect(Object.keys(chaos.inflicted).sort()).toEqual([
    "429",
    "500",
    "Postgres restart",
    "cut",
    "hang",
    "kill -9",
  ]);
  expect(chaos.results.map(({ id, status }) => [id, status])).toEqual(
    Array.from({ length: 80 }, (_, id) => [id, "passed"]),
  );
  expect(chaos).toMatchObject({ passedOnce: 80, journaled: 240, resent: 0 });
});

test("forget takes a scope's tasks out of the queue, done or not, and leaves the others", async () => {
  const { url, server, worker, batch } = await cluster(tasksOf("Zyxcorp"), ["good"]);
  const running = worker("--check", "true");
  const [done] = resultsOf(await batch("--scope", "acme"));
  const { reflexion } = project();
  await reflexion(["review", done.runId, "--correct", "better", "--store", url]);
  expect(resultsOf(await batch("--scope", "acme"))).toMatchObject([{ output: "better" }]);
  running.child.kill("SIGTERM");
  await running;

  const waiting = [batch("--scope", "acme", "--run-id", "later"), batch("--scope", "birch")];
  const jobs = () => query(url, "SELECT data FROM reflexion_queue.job WHERE name = 'tasks'");
  await until(async () => expect(await jobs()).toHaveLength(3));
  for (const each of waiting) each.child.kill("SIGKILL");
  await Promise.all(waiting);
  const forgotten = await reflexion(["forget", "--scope", "acme", "--store", url, "--json"]);
  expect(forgotten.json()).toMatchObject({ runs: 1, queued: 2, examples: 2 });
  expect(JSON.stringify(await jobs())).toContain("birch");
  await reflexion(["forget", "--scope", "birch", "--store", url]);
  expect([await dump(url), server.requests.length]).toEqual([
    expect.not.stringMatching(/zyxcorp/i),
    1,
  ]);
});

test.each([["--max-error", "0.1"], ["--approval"]])(
  "a queued batch waits under %s, and is collected once it is answered",
  async (...flags) => {
    const { url, server, worker, batch, path } = await cluster(tasksOf("a", "b"), ["draft"]);
    const { reflexion } = project();
    worker();
    expect((await batch(...flags)).code).toBe(4);
    const [a, b] = (await reflexion(["review", "--list", "--json", "--store", url]))
      .json()
      .toSorted((x, y) => x.task.localeCompare(y.task));
    writeFileSync(
      path("done.json"),
      JSON.stringify([
        { ...a, accept: true },
        { ...b, answer: "better" },
      ]),
    );
    expect((await reflexion(["review", "--from", path("done.json"), "--store", url])).code).toBe(0);
    const calls = server.requests.length;
    expect(resultsOf(await batch(...flags))).toMatchObject([
      { status: "passed", basis: "human", output: "draft" },
      { status: "passed", basis: "human", output: "better" },
    ]);
    expect(server.requests).toHaveLength(calls);
  },
);
