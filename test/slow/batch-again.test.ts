// Batches that people run again, and the store that they leave.
import { spawnSync } from "node:child_process";
import { existsSync, openSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRows } from "../../src/system/rows.js";
import { folderWith, project, ROOT } from "../support/cli.js";
import { chatServer, promptOf, score } from "../support/server.js";

const tasks = (count) =>
  Array.from({ length: count }, (_, id) => `{"id":${id},"task":"Private task ${id}"}\n`).join("");

async function setUp(files, scripts = { actor: ["x"] }, env = {}) {
  const server = await chatServer(scripts);
  const made = project(files, env);
  const batch = (...flags) => made.reflexion(["batch", "t.jsonl", server.flags, ...flags]);
  const stored = () =>
    readdirSync(made.path(".reflexion"))
      .map((name) => readFileSync(made.path(`.reflexion/${name}`), "latin1"))
      .join();
  return { ...made, server, batch, stored };
}

test("a changed script judges the stored outputs afresh, with no call, and replays are counted", async () => {
  const scripts = { actor: ["x"], critic: [score(9)] };
  const { batch, server, path } = await setUp(
    { "t.jsonl": tasks(2), "check.sh": "exit 0" },
    scripts,
  );
  const run = () => batch("--check", "sh check.sh", "--rubric", "Good");
  expect((await run()).code).toBe(0);
  expect((await run()).stderr).toMatch(/2 replayed from an earlier run · no model calls/);
  for (const status of [1, 0]) {
    writeFileSync(path("check.sh"), `exit ${status} # changed`);
    expect([(await run()).code, server.requests.length]).toEqual([status, 4]);
  }
});

test("a check that cannot run, or a bad key, stops it early, and nothing is paid for twice", async () => {
  const { batch, server, path } = await setUp({
    "t.jsonl": tasks(20),
    "check.sh": "no-such-program",
  });
  expect([(await batch("--check", "no-such-program")).code, server.requests.length]).toEqual([
    3, 0,
  ]);
  const stopped = await batch("--check", "sh check.sh");
  expect([stopped.code, stopped.stdout.trim().split("\n").length]).toEqual([3, 20]);
  expect(server.requests.length).toBeLessThan(10);
  writeFileSync(path("check.sh"), "true");
  expect([(await batch("--check", "sh check.sh")).code, server.requests.length]).toEqual([0, 20]);

  const refusing = await setUp({ "t.jsonl": tasks(20) }, { actor: [{ status: 401 }] });
  await refusing.batch("--check", "true");
  expect(refusing.server.requests.length).toBeLessThan(10);
});

test("new rows that an earlier run's spending starves are announced", async () => {
  const { batch, path } = await setUp({ "t.jsonl": tasks(1) });
  await batch("--check", "true", "--budget-tokens", "100");
  writeFileSync(path("t.jsonl"), tasks(2));
  expect((await batch("--check", "true", "--budget-tokens", "100")).stderr).toContain(
    "also in earlier runs",
  );
});

test("a closed pipe stops the spending, and a result that cannot be written is an error", async () => {
  const { batch, server, cwd } = await setUp({ "t.jsonl": tasks(200) });
  const started = batch("--check", "true");
  started.child.stdout.destroy();
  expect((await started).code).toBe(3);
  expect(server.requests.length).toBeLessThan(30);
  if (!existsSync("/dev/full")) return;
  const { status, stderr } = spawnSync(
    process.execPath,
    [join(ROOT, "dist/cli/main.js"), "runs", "list"],
    {
      cwd,
      stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
    },
  );
  expect([status, `${stderr}`]).toEqual([3, expect.stringContaining("could not be written")]);
});

test("a removed batch's text is gone from a file that only its owner reads", async () => {
  const { batch, reflexion, stored, path } = await setUp({ "t.jsonl": tasks(30) });
  await batch("--check", "true", "--run-id", "night");
  const { size, mode } = statSync(path(".reflexion/store.db"));
  expect([mode & 0o777, stored()]).toEqual([0o600, expect.stringContaining("Private task")]);
  expect((await reflexion(["runs", "remove", "--older-than", "1"])).stdout).toContain("0 runs");
  expect((await reflexion(["runs", "remove", "--batch", "night"])).stdout).toContain("30 runs");
  expect(stored().includes("Private task")).toBe(false);
  expect(statSync(path(".reflexion/store.db")).size).toBeLessThan(size);
});

test("secrets in a command and in what it prints are neither sent nor kept, and a resume has them", async () => {
  const env = {
    STRIPE_SECRET: "sk_live_12345678",
    DATABASE_URL: "postgres://a:hunter2hunter2@db/x",
  };
  const { reflexion, server, stored } = await setUp(
    {},
    { actor: ["a", "b"], reflector: ["Again."] },
    env,
  );
  const check = `echo $DATABASE_URL $STRIPE_SECRET; grep -q b && test ${env.STRIPE_SECRET} = $STRIPE_SECRET`;
  await reflexion([
    "run",
    "Hi",
    "--check",
    check,
    "--run-id",
    "r",
    "--budget-tokens",
    "100",
    server.flags,
  ]);
  expect((await reflexion(["resume", "r", "--budget-tokens", "9999"])).code).toBe(0);
  expect(stored() + server.requests.map(promptOf)).not.toMatch(/sk_live|hunter2/);
});

test("a schema may refer to files beside it, or be one of an API's", async () => {
  const api = {
    openapi: "3.0.0",
    components: {
      schemas: {
        Pet: { properties: { tag: { $ref: "#/components/schemas/Tag" } } },
        Tag: { $ref: "more/tag.json#/$defs/t" },
      },
    },
  };
  const { reflexion, server } = await setUp(
    {
      "api.json": JSON.stringify(api),
      "more/tag.json": '{ "$defs": { "t": { "$ref": "#/$defs/u" }, "u": { "type": "integer" } } }',
    },
    { actor: ['{"tag": "a"}', '{"tag": 1834567890123456789}'], reflector: ["Again."] },
  );
  const { stdout } = await reflexion([
    "run",
    "Hi",
    "--schema",
    "api.json#/components/schemas/Pet",
    server.flags,
  ]);
  expect(stdout).toContain('"tag": 1834567890123456789');
});

test("a title is passed over, and an open quote swallows no rows", async () => {
  const read = (text) => readRows(join(folderWith({ "t.csv": text }), "t.csv"));
  expect(await read("Tasks, March\n\nid,task\n1,a\n")).toMatchObject([
    { where: expect.stringMatching(/line 4/), fields: { task: "a" } },
  ]);
  expect(await read("text,label\nWhy?,question\nNo,answer\n")).toHaveLength(2);
  expect(await read('id,task\n1,"a, b\nc, ""d"""\n')).toMatchObject([
    { fields: { task: 'a, b\nc, "d"' } },
  ]);
  for (const text of ['id,task\n1,"To be\n2,5"\n', 'task,id\n"To be,a\n"Hi" there,b\n'])
    await expect(read(text)).rejects.toThrow(/line 2 opens a quote/);
});
