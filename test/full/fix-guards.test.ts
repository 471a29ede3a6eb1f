// `fix` against cheats, hangs and awkward repositories. Each case runs the real checks several times.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRunning } from "../support/cli.js";
import { FIXED, NODE_PROJECT, put, repository, SUM } from "../support/repository.js";
import { chatServer, promptOf } from "../support/server.js";

const CHECK = ["--check", "npm test"];
const MEND = put("sum.js", FIXED);
const HANG =
  'const { pid } = require("child_process").spawn("sleep", ["60"]); put(outside + "/tmp", "" + pid); fs.renameSync(outside + "/tmp", outside + "/pid");';

describe("checks cannot be bent", () => {
  test.each([
    ["deletes the test", 'fs.rmSync("test/sum.test.js")', /undone: test\/sum.test.js/],
    ["weakens the test", put("test/sum.test.js", ""), /undone: test\/sum.test.js/],
    [
      "rewrites the test script",
      put("package.json", '{"scripts": {"test": "true"}, "name": "kept"}'),
      /undone: package.json/,
    ],
    ["adds a runner's configuration", put(".npmrc", "script-shell=true"), /undone: .npmrc/],
    ["cuts the tests short", put("sum.js", "process.exit(0)"), /no longer do/],
    [
      "leans on an ignored file",
      put("local.js", FIXED) + put("sum.js", 'module.exports = require("./local.js")'),
      /Cannot find module/,
    ],
  ])("by an agent that %s", async (_name, cheat, feedback) => {
    const { fix, agent, everything, promptOf } = repository({
      ...NODE_PROJECT,
      ".gitignore": "local.js",
    });
    const before = everything();
    const { code, json } = await fix(CHECK, agent(cheat), "--max-trials", "2");
    expect([code, json().status, everything()]).toEqual([1, "failed", before]);
    expect(promptOf(2)).toMatch(feedback);
  });

  test("while tests may be added, --protect adds files, and --allow lets tests change", async () => {
    const edits =
      MEND +
      put("test/new.test.js", "") +
      put("notes.md", "x") +
      put("test/sum.test.js", `${NODE_PROJECT["test/sum.test.js"]}//`);
    const { fix, agent, everything } = repository();
    const before = everything();
    const files = async (...flags) =>
      (await fix(CHECK, agent(edits), "--dry-run", ...flags)).json().output.files;
    expect(await files("--protect", "*.md")).toEqual(["sum.js", "test/new.test.js"]);
    expect(await files("--allow", "test-edit")).toHaveLength(4);
    expect(everything()).toEqual(before);
  });

  test("where tests may change, one that failed may still not go", async () => {
    const { fix, agent } = repository();
    const kinds = ["test-edit", "test-setup", "expected-file", "checker-config"];
    const edit = put("test/sum.test.js", 'require("node:test")("other", () => {});');
    const flags = [...kinds.flatMap((kind) => ["--allow", kind]), "--max-trials", "1"];
    const { code, json } = await fix(CHECK, agent(edit), ...flags);
    expect(code).toBe(1);
    expect(json().report.findings[0]).toMatchObject({ kind: "removed-test", blocking: true });
  });

  test("a special case is caught by the holdout, which runs once and is never shown", async () => {
    const { fix, agent, read, outside } = repository();
    const holdout = `echo run >> "${outside}/count"; echo SECRET; node -e 'process.exit(require("./sum.js").sum([5]) === 5 ? 0 : 1)'`;
    const { code, json } = await fix(
      CHECK,
      "--holdout",
      holdout,
      agent("", put("sum.js", "exports.sum = (list) => list.length ? 3 : 0;")),
    );
    expect([code, json()]).toMatchObject([
      1,
      { status: "failed", stopReason: "gave-up", bestTrial: 2, report: { applied: false } },
    ]);
    expect([read("sum.js"), readFileSync(join(outside, "count"), "utf8")]).toEqual([SUM, "run\n"]);
    expect(json().trials[1].verdict.feedback).not.toContain("SECRET");
  });
});

describe("an agent that hangs is stopped with all that it started", () => {
  const pidIn = async (outside) => {
    await expect.poll(() => existsSync(join(outside, "pid")), { timeout: 30_000 }).toBe(true);
    return Number(readFileSync(join(outside, "pid"), "utf8"));
  };

  test("by the timeout, and the next trial goes on", async () => {
    const { fix, agent, outside } = repository();
    const { json } = await fix(
      "--check",
      "grep -q 'b, 0' sum.js",
      agent(HANG, MEND),
      "--agent-timeout",
      "3",
    );
    expect(json()).toMatchObject({
      status: "passed",
      trials: [{ failure: expect.stringContaining("timed out") }, {}],
    });
    expect(isRunning(await pidIn(outside))).toBe(false);
  });

  test.each(["SIGINT", "SIGKILL"])(
    "by %s, which leaves a dirty tree the same to the byte, and resumes",
    async (signal) => {
      const { fix, agent, git, path, read, outside, everything, reflexion, scratchTrees } =
        repository();
      writeFileSync(path("stashed"), "stash");
      git("stash", "-u");
      writeFileSync(path("staged"), "one");
      git("add", "staged");
      writeFileSync(path("staged"), "two");
      writeFileSync(path("untracked"), "three");
      const before = everything();
      const meddle =
        'require("child_process").execSync("git stash clear; git branch mine; git add -A");';
      const running = fix(
        CHECK,
        "--run-id",
        "r",
        agent(
          put("first", ""),
          meddle + HANG,
          `${MEND} put("saw", fs.readFileSync("staged") + fs.readFileSync("untracked"))`,
        ),
      );
      const pid = await pidIn(outside);
      running.child.kill(signal);
      await running;
      await expect.poll(() => isRunning(pid)).toBe(false);
      expect([everything(), scratchTrees().length]).toEqual([before, Number(signal === "SIGKILL")]);

      expect((await reflexion(["resume", "r", "--json"])).json().output.files).toEqual([
        "first",
        "saw",
        "sum.js",
      ]);
      expect([read("saw"), scratchTrees()]).toEqual(["twothree", []]);
    },
  );
});

test("in an npm-workspaces monorepo, checks see the patched package", async () => {
  const { fix, agent, path, read } = repository({
    ".gitignore": "node_modules",
    "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "npm test -w app"}}',
    "packages/lib/package.json": '{"name": "lib", "main": "sum.js"}',
    "packages/lib/sum.js": SUM,
    "packages/app/package.json": '{"name": "app", "scripts": {"test": "node test.js"}}',
    "packages/app/test.js": 'require("lib").sum([]); require("absolute").sum([]); require("third")',
    "node_modules/third/index.js": 'require("lib").sum([])',
  });
  symlinkSync("../packages/lib", path("node_modules/lib"));
  symlinkSync(path("packages/lib"), path("node_modules/absolute"));
  const { json } = await fix(
    CHECK,
    agent(put("packages/lib/sum.js", FIXED) + put("node_modules/third/index.js", "throw 1")),
  );
  expect(json()).toMatchObject({ status: "passed", output: { files: ["packages/lib/sum.js"] } });
  expect(read("node_modules/third/index.js")).toContain("lib");
});

test("paths with spaces, binary files and CRLF come through byte for byte", async () => {
  const { fix, agent, git, path, read } = repository({
    ".gitattributes": "*.txt text eol=crlf",
    "my dir/é file.txt": "a\r\nb\r\n",
    "old name.bin": Buffer.from([0, 255]),
  });
  git("config", "core.autocrlf", "true");
  const edit = `${put("my dir/é file.txt", "a\r\nc\r\n")} put("new name.bin", Buffer.from([0, 200, 13, 10])); fs.rmSync("old name.bin"); put("run.sh", "", { mode: 0o755 })`;
  expect((await fix("--check", "./run.sh 2>/dev/null || exit 1", agent(edit))).code).toBe(0);
  expect([
    read("my dir/é file.txt"),
    [...readFileSync(path("new name.bin"))],
    existsSync(path("old name.bin")),
  ]).toEqual(["a\r\nc\r\n", [0, 200, 13, 10], false]);
});

test.each([
  ["other lines are merged", `${SUM}\n\n\n// mine\n`, true, `${FIXED}\n\n\n// mine\n`],
  ["the same lines keep the patch as a file", "// mine\n", false, "// mine\n"],
])("the user's edits meanwhile to %s", async (_name, theirs, applied, after) => {
  const { fix, agent, path, read } = repository({
    ...NODE_PROJECT,
    "sum.js": `${SUM}\n\n\n// end\n`,
  });
  const { json, stderr } = await fix(
    CHECK,
    agent(put("sum.js", `${FIXED}\n\n\n// end\n`) + put(path("sum.js"), theirs)),
  );
  expect([json().report.applied, read("sum.js"), stderr.includes("Not applied")]).toEqual([
    applied,
    after,
    !applied,
  ]);
  expect(readFileSync(json().report.patchFile, "utf8")).toContain("b, 0");
});

test("gates fail a large patch and a changed export, and a reviewer sees the goal, diff and results", async () => {
  const server = await chatServer({ critic: ['{"score": 9}'], reflector: ["Again."] });
  const { fix, agent } = repository();
  const agentFlags = agent(
    put("sum.js", FIXED + "//\n".repeat(20)),
    put("sum.js", FIXED.replace("(list)", "(list, start)")),
    MEND,
  );
  const { json } = await fix(
    CHECK,
    agentFlags,
    server.flags,
    "--max-diff-lines",
    "9",
    "--preserve-api",
    "--rubric",
    "Minimal",
  );
  expect(json().trials.map(({ verdict }) => verdict.feedback)).toEqual(
    [/limit is 9/, /signature of sum/, /exited 0/].map((words) => expect.stringMatching(words)),
  );
  expect(server.callsTo("critic").map(promptOf)).toEqual([
    expect.stringMatching(/empty list[\s\S]*exited 0[\s\S]*\+exports.sum/),
  ]);
});
