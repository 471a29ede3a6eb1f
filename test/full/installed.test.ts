// The package as users get it: outside the checkout, without its development dependencies.
import { cpSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith, ROOT, start } from "../support/cli.js";
import { filing } from "../support/documents.js";
import { required } from "../support/real-models.js";
import { FIXED, repository } from "../support/repository.js";
import { chatServer } from "../support/server.js";

const PROGRAM = `
import { equals, solve } from "reflexion-ts";
import "reflexion-ts/agents";
import "reflexion-ts/ai-sdk";
import "reflexion-ts/batch";
import "reflexion-ts/bench";
import { code } from "reflexion-ts/code";
import "reflexion-ts/edge";
import "reflexion-ts/learn";
import "reflexion-ts/patch";
import "reflexion-ts/research";
import { scriptedActor } from "reflexion-ts/testing";
const result = await solve("6 × 7", { actor: scriptedActor(["41", "42"]), critic: equals("42"), store: "store.db" });
for (const [lang, draft] of [["python", "f = lambda: 1"], ["typescript", "const f = (): number => 1"]]) {
  for (const sandbox of ["restricted", "bubblewrap"]) {
    const { status, message } = await code("Write f", { lang, draft, sandbox, tests: "assert(f() == 1)", strategy: "single" });
    if (status !== "passed") throw new Error(message);
  }
}
console.log(process.versions.node.split(".")[0], result.status);
`;

/** A program with no embedder installed, whose model knows only one team. */
const FLOW = `
import { program, waiting } from "reflexion-ts";
import { reviewRows } from "reflexion-ts/batch";
import { scriptedModel } from "reflexion-ts/testing";
const store = ".reflexion";
const model = scriptedModel(({ messages }) => /Answer: (.*)\\n"""/.exec(messages.at(-1).content)?.[1] ?? "workshop");
const output = { enum: ["accounts", "dispatch", "front-desk", "workshop"] };
const triage = program({ name: "triage", output, model, store, taskColumn: "message", answerColumn: "team" });
const { right, total } = await triage.evaluate("test.csv");
const { adopted } = await triage.learn("labelled.csv", { methods: ["examples"], maxError: 0.1 });
const statuses = async () => {
  const all = new Set();
  for await (const { status } of triage.batch("inbox.csv", { maxError: 0.1 })) all.add(status);
  return [...all];
};
await statuses();
const done = await reviewRows((await waiting({ store })).map(({ runId }) => ({ runId, accept: true })), { store });
console.log(right + " of " + total + ";", adopted ? "adopted;" : "not adopted;", done.accepted > 0 ? "answered;" : "none;", "all", ...(await statuses()));
`;

async function packed() {
  const folder = folderWith();
  const { stdout } = await start(
    "npm",
    ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder],
    { cwd: ROOT },
  );
  return join(folder, stdout.trim().split("\n").at(-1));
}

test.each([
  ["npm pack", packed],
  ["a git URL", () => `git+${pathToFileURL(ROOT)}`],
])("installed from %s, the command and the library work", async (_name, source) => {
  const cwd = folderWith({
    "package.json": "{}",
    "program.mjs": PROGRAM,
    "acme.pdf": filing("Acme", "1"),
    "schema.json": '{"type": "object"}',
    "tasks.csv": `task,answer\n${Array.from({ length: 12 }, (_, n) => `Name item ${n},ok`).join("\n")}`,
  });
  const install = await start("npm", ["install", "--prefer-offline", await source()], { cwd });
  expect(install.code, install.stderr).toBe(0);
  const server = await chatServer({ actor: ['{"a": 1}'] });

  const nodes = [[process.versions.node.split(".")[0], dirname(process.execPath)]];
  // Both ways install the same files, so one of them is enough for Node 24.
  if (source === packed) nodes.push(["24", required("NODE_24_BIN")]);
  for (const [major, bin] of nodes) {
    const options = { cwd, env: { PATH: bin + delimiter + process.env.PATH } };
    const reflexion = (...args) => start(join(cwd, "node_modules/.bin/reflexion"), args, options);
    expect(await start("node", ["program.mjs"], options)).toMatchObject({
      stdout: `${major} passed\n`,
      stderr: "",
    });
    expect(
      await reflexion(
        "run",
        "task",
        "--schema",
        "schema.json",
        "--check",
        "grep -q a",
        "--quiet",
        ...server.flags,
      ),
    ).toMatchObject({ code: 0, stderr: "" });
    expect(
      await reflexion("search", "sales", "--docs", "acme.pdf", "--store", `${major}.db`),
    ).toMatchObject({ stdout: expect.stringContaining("127,358"), stderr: "" });
    const [{ runId }] = (await reflexion("runs", "list", "--json")).json();
    expect((await reflexion("report", runId)).stdout).toContain("<!doctype html>");
    expect(await reflexion("run", "task", "--model", "local:default")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("npm install node-llama-cpp"),
    });
    const learned = await reflexion(
      "learn",
      "tasks.csv",
      "--methods",
      "examples",
      "--json",
      ...server.flags,
    );
    expect(learned.json(), learned.stderr).toMatchObject({ adopted: false, heldOut: 10 });

    const triage = { ...options, cwd: join(cwd, `triage-${major}`) };
    cpSync(join(ROOT, "examples/triage"), triage.cwd, { recursive: true });
    writeFileSync(join(triage.cwd, "flow.mjs"), FLOW);
    expect(await start("node", ["flow.mjs"], triage)).toMatchObject({
      stdout: "5 of 20; adopted; answered; all passed\n",
      stderr: "",
    });
    expect(
      (await start(join(cwd, "node_modules/.bin/reflexion"), ["review"], triage)).stdout,
    ).toMatch(/NO PERSON[\s\S]*Nothing waits/);

    const repo = repository();
    const inRepo = (...args) =>
      start(join(cwd, "node_modules/.bin/reflexion"), args, { ...options, cwd: repo.cwd });
    expect((await inRepo("gate", "--check", "node --test")).code).toBe(1);
    writeFileSync(repo.path("sum.js"), FIXED);
    expect((await inRepo("gate", "--check", "node --test")).code).toBe(0);
    expect((await inRepo("init", "claude", "--check", "node --test")).code).toBe(0);
    expect(repo.read(".claude/settings.json")).toContain("hook claude");
  }
});
