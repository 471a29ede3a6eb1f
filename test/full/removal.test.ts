// `review`, `runs remove` and `forget`, as the command gives them.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { dump } from "../support/scope-suite.js";
import { chatServer } from "../support/server.js";

async function setUp(files, actor = ["ok"]) {
  const server = await chatServer({ actor });
  const made = project(files);
  const run = (id, task, ...flags) =>
    made.reflexion(["run", task, "--run-id", id, "--check", "true", server.flags, flags]);
  return { ...made, server, run, stored: () => dump(made.path(".reflexion/store.db")) };
}

test("the printed command answers only its own draft, and the review shows in the run", async () => {
  const { run, reflexion, path } = await setUp({}, (_, n) => `Draft ${n + 1}`);
  const { stderr } = await run(
    "n",
    "Write",
    "--approval",
    "--scope",
    "acme",
    "--out",
    "o.txt",
    "--strategy",
    "retry",
  );
  const printed = /reflexion (review .*) --accept/.exec(stderr)[1].split(" ");
  expect(printed).toEqual(["review", "n", "--trial", "1", "--scope", "acme"]);
  expect((await reflexion([printed, "--reject", "Say when"])).code).toBe(4);
  expect((await reflexion([printed, "--accept"])).code).toBe(2);
  expect((await reflexion(["review", "n", "--scope", "birch", "--accept"])).code).toBe(2);
  expect(readdirSync(path("."))).not.toContain("o.txt");
  expect((await reflexion(["runs", "show", "n"])).stdout).toMatch(
    /Review\n +A person rejected it.*\n +Say when/,
  );
});

test("a run that was rejected after its end writes nothing when it is given again", async () => {
  const { run, reflexion, path } = await setUp();
  await run("n", "Write");
  await reflexion(["review", "n", "--reject", "Too short"]);
  expect((await reflexion(["resume", "n", "--out", "o.txt"])).code).toBe(1);
  expect(readdirSync(path("."))).not.toContain("o.txt");
  expect((await reflexion(["runs", "list"])).stdout).toMatch(/^n .* rejected /m);
});

test("a removal is finished later, and names the runs that quote what it removed", async () => {
  const { run, reflexion, stored } = await setUp();
  await run("a", "Write to Zebediah about the card", "--examples", "2");
  await run("b", "Write to Ann about the card", "--examples", "2");
  expect((await reflexion(["runs", "remove", "a"])).stdout).toContain("--with-lessons");
  const finished = await reflexion(["runs", "remove", "a", "--with-lessons", "--json"]);
  expect(finished.json().quotedBy).toEqual(["b"]);
  await reflexion(["runs", "remove", "b"]);
  expect(await stored()).not.toMatch(/zebediah/i);
});

test("documents are searched only in their scope, and forget takes them and names the memory file", async () => {
  const { reflexion, stored, path } = await setUp({
    "theirs/deal.md": "The discount of Zyxcorp is large.",
    "ours/rules.md": "A discount needs a signature.",
    "reflexion.memory.jsonl": '{"kind":"lesson","scope":"acme","text":"Zyxcorp pays late."}\n',
    "reflexion.config.json": '{"embedder": "none"}',
  });
  await reflexion(["index", "ours"]);
  await reflexion(["index", "theirs", "--scope", "acme"]);
  const found = async (scope) =>
    (await reflexion(["search", "discount", "--scope", scope, "--json"]))
      .json()
      .map(({ file }) => file)
      .sort();
  expect([await found("acme"), await found("birch")]).toEqual([
    ["ours/rules.md", "theirs/deal.md"],
    ["ours/rules.md"],
  ]);
  expect((await reflexion(["forget"], { env: { REFLEXION_SCOPE: "acme" } })).code).toBe(2);
  expect((await reflexion(["forget", "--scope", "acme", "--json"])).json()).toMatchObject({
    documents: 1,
    files: [path("reflexion.memory.jsonl")],
  });
  expect([await found("acme"), /zyxcorp/i.test(await stored())]).toEqual([
    ["ours/rules.md"],
    false,
  ]);
  expect((await reflexion(["search", "discount", "--filter", "compnay=acme"])).stderr).toMatch(
    /"compnay"/,
  );
});
