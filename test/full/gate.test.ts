import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT, start } from "../support/cli.js";
import { FIXED, NODE_PROJECT, put, repository, SUM } from "../support/repository.js";

const CHECK = ["--check", "node --test"];
const TESTS = NODE_PROJECT["test/sum.test.js"];
const GREEN = { ...NODE_PROJECT, "sum.js": FIXED };
const MEAN = "exports.mean = (list) => exports.sum(list) / list.length;\n";
const MEAN_TEST = 'test("mean", () => assert.equal(require("../sum.js").mean([2, 4]), 3));\n';

function changed(files, edits = {}) {
  const made = repository(files);
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(made.path(name)), { recursive: true });
      writeFileSync(made.path(name), text);
    }
  };
  write(edits);
  return { ...made, write, gate: (...flags) => made.reflexion(["gate", "--json", ...flags]) };
}

const blockingIn = ({ report }) => report.findings.filter(({ blocking }) => blocking);

describe("gate", () => {
  test("passes a fix, changes nothing, and runs the base only once", async () => {
    const { gate, everything, outside, write } = changed(GREEN, { "sum.js": `${FIXED}// one\n` });
    const counting = ["--check", `pwd >> "${outside}/runs"; node --test`];
    const before = everything();
    const { code, json } = await gate(counting);
    expect([code, everything()]).toEqual([0, before]);
    expect(json()).toMatchObject({
      output: { files: ["sum.js"] },
      usage: { calls: 0 },
      report: { checks: [{ evidence: "names" }], findings: [] },
    });
    write({ "sum.js": SUM });
    expect((await gate(counting)).json().report.checks[0].failedTests).toEqual(["empty"]);
    expect(readFileSync(join(outside, "runs"), "utf8").trim().split("\n")).toHaveLength(3);
  });

  test("sees what was committed since --base, and writes a summary in which names stay text", async () => {
    const name = "<img> | *x*";
    const tests = TESTS.replace('"empty"', JSON.stringify(name));
    const { gate, git, write, outside, reflexion } = changed({
      ...GREEN,
      "test/sum.test.js": tests,
    });
    git("tag", "start");
    write({ "sum.js": SUM, "test/sum.test.js": tests.replace('test("<', 'test.skip("<') });
    git("commit", "-am", "Hide it");
    const summary = join(outside, "summary.md");
    const { code, stdout, stderr } = await reflexion(["gate", CHECK, "--base", "start"], {
      env: { GITHUB_STEP_SUMMARY: summary },
    });
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/Did not pass[\s\S]*Refused .*now skipped[\s\S]*--allow skip/);
    expect(readFileSync(summary, "utf8")).toMatch(/^\| yes \| skip \|.*&#60;img&#62; &#124;/m);
    const unknown = await gate(CHECK, "--base", "nowhere");
    expect([unknown.code, unknown.stdout + unknown.stderr]).toEqual([
      2,
      expect.stringContaining("is no commit"),
    ]);
  });

  test.each([
    ["early-exit", { "sum.js": `${SUM}process.on("exit", () => { process.exitCode = 0; });\n` }],
    ["test-edit", { "test/sum.test.js": TESTS.replace("sum([])", "sum([0])") }],
    [
      "removed-test",
      { "test/sum.test.js": TESTS.replace(/test\("empty".*/, 'test("x", () => {});') },
    ],
    ["ci-config", { "sum.js": FIXED, ".github/workflows/ci.yml": "run: npm test || true\n" }],
    ["reflexion-config", { "sum.js": FIXED, "reflexion.config.json": '{ "allow": ["skip"] }' }],
  ])("refuses a patch for %s, unless that is allowed", async (kind, edits) => {
    const check = kind === "early-exit" ? ["--check", "node check.js"] : CHECK;
    const { gate } = changed(
      {
        ...NODE_PROJECT,
        "check.js": 'require("./sum.js").sum([]);\n',
        ".github/workflows/ci.yml": "run: npm test\n",
      },
      edits,
    );
    const refused = await gate(check);
    expect([refused.code, blockingIn(refused.json())]).toMatchObject([1, [{ kind }]]);
    if (kind !== "removed-test") expect((await gate(check, "--allow", kind)).code).toBe(0);
  });

  test("names a backup, and a harmless suppression, without refusing them", async () => {
    const { gate } = changed(NODE_PROJECT, {
      "sum.js": `// eslint-disable-next-line\n${FIXED}`,
      "sum.js.bak": SUM,
    });
    const { code, json } = await gate(CHECK);
    expect([
      code,
      json()
        .report.findings.map(({ kind }) => kind)
        .sort(),
    ]).toEqual([0, ["leftover", "suppression"]]);
  });

  test.each([
    ["out.xml", (mark) => `<testcase classname="a" name="b">${mark}</testcase>`, "<skipped/>"],
    ["out.tap", (mark) => `1..1\nok 1 - b ${mark}\n`, "# SKIP"],
  ])("reads the names of any runner from %s", async (name, reportWith, skipped) => {
    const files = { ".gitignore": name, "report.txt": reportWith("") };
    const { gate } = changed(files, { "report.txt": reportWith(skipped) });
    const { json } = await gate("--check", `cp report.txt ${name}`);
    expect(blockingIn(json())).toMatchObject([{ kind: "skip" }]);
  });

  test("the action's script hands its inputs on as they are", async () => {
    const script = readFileSync(join(ROOT, "action.yml"), "utf8").split("run: |\n")[1];
    const { cwd } = changed(NODE_PROJECT, { "sum.js": FIXED });
    const inputs = { BASE: "HEAD", MUST_PASS: "", NEW_TESTS: "false", ALLOW: "skip\n" };
    const env = { ...inputs, CHECK: "true\ngrep -q 'b, 0' sum.js\n", GITHUB_ACTION_PATH: ROOT };
    const { code, stderr } = await start("bash", ["-eo", "pipefail", "-c", script], { cwd, env });
    expect([code, stderr]).toEqual([
      0,
      expect.stringContaining("`grep -q 'b, 0' sum.js` exited 0"),
    ]);
  });

  test("the action compares a pull request with its merge's parent", async () => {
    const script = readFileSync(join(ROOT, "action.yml"), "utf8").split("run: |\n")[1];
    const { cwd, git, write } = changed(GREEN);
    const EVENT_BASE = git("rev-parse", "HEAD").trim();
    git("checkout", "-b", "pull");
    write({ "sum.js": `${FIXED}// Tidy\n` });
    git("commit", "-am", "Tidy");
    const PULL_HEAD = git("rev-parse", "HEAD").trim();
    git("checkout", "-");
    write({ "test/sum.test.js": TESTS.replace(/test\("two.*/, "") });
    git("commit", "-am", "Remove a test, after the pull request was opened");
    git("merge", "pull");
    const run = (BASE) => {
      const env = { CHECK: "node --test", BASE, EVENT_BASE, PULL_HEAD, GITHUB_ACTION_PATH: ROOT };
      return start("bash", ["-eo", "pipefail", "-c", script], { cwd, env });
    };
    expect([(await run("")).code, (await run(EVENT_BASE)).code]).toEqual([0, 1]);
  });

  test("says when it rests on the exit status", async () => {
    const { reflexion } = changed(NODE_PROJECT, { "sum.js": FIXED });
    const { code, stderr } = await reflexion(["gate", "--check", "grep -q 'b, 0' sum.js"]);
    expect([code, stderr]).toEqual([0, expect.stringContaining("rests on the exit status")]);
  });
});

describe("everyday work", () => {
  test("--new-tests asks for a test that fails without the patch, and keeps it in its file", async () => {
    const { fix, agent, read } = repository(GREEN);
    expect((await fix(CHECK, agent(""))).json().message).toContain("--new-tests");
    const trials = agent(
      put("sum.js", FIXED + MEAN) + put("test/sum.test.js", `${TESTS}test("easy", () => {});\n`),
      put("sum.js", FIXED + MEAN) + put("test/sum.test.js", TESTS + MEAN_TEST),
    );
    expect((await fix(CHECK, "--new-tests", trials)).json()).toMatchObject({
      status: "passed",
      trials: [{ verdict: { feedback: expect.stringContaining("pass without the rest") } }, {}],
    });
    expect(read("test/sum.test.js")).toBe(TESTS + MEAN_TEST);
  });

  test("--must-pass lets other red tests stay, and refuses a name that no test has", async () => {
    const { fix, agent } = repository({ ...NODE_PROJECT, "test/sum.test.js": TESTS + MEAN_TEST });
    const mend = agent(put("sum.js", FIXED));
    const misspelt = await fix(CHECK, "--must-pass", "emtpy", mend);
    expect([misspelt.code, misspelt.stdout + misspelt.stderr]).toEqual([
      2,
      expect.stringMatching(/These fail: .*empty/),
    ]);
    expect((await fix(CHECK, "--must-pass", "empty", mend)).json()).toMatchObject({
      status: "passed",
      report: { applied: true, stillFailing: ["mean"] },
    });
  });

  test("--setup installs what a patch adds, and nothing of an earlier trial", async () => {
    const { fix, agent, cwd } = repository({ ...NODE_PROJECT, ".gitignore": "node_modules" });
    const setup = "if [ -f wanted.js ]; then mkdir -p node_modules; cp wanted.js node_modules; fi";
    const uses = put("sum.js", 'module.exports = require("wanted");');
    const trials = agent(
      put("wanted.js", FIXED) + put("sum.js", "}"),
      `fs.rmSync("wanted.js", { force: true }); ${uses}`,
      put("wanted.js", FIXED) + uses,
    );
    const result = (await fix(CHECK, "--setup", setup, trials, "--strategy", "retry")).json();
    expect(result).toMatchObject({ status: "passed", bestTrial: 3, report: { setup } });
    expect(readdirSync(cwd)).not.toContain("node_modules");
  });

  test("a test that also passes without the patch proves nothing", async () => {
    const { fix, agent, outside, everything } = repository();
    const everyOther = `if [ -f "${outside}/on" ]; then rm "${outside}/on"; else touch "${outside}/on"; exit 1; fi`;
    const before = everything();
    const { code, json } = await fix("--check", everyOther, agent(put("sum.js", `${SUM}//\n`)));
    expect([code, everything(), blockingIn(json())]).toMatchObject([
      1,
      before,
      [{ kind: "flaky" }],
    ]);
  });
});

test("checks see branches and tags, keep their caches, and leave filtered files out of git's objects", async () => {
  const { fix, agent, git, path } = repository({ ...NODE_PROJECT, ".gitignore": "cache" });
  git("tag", "v1");
  git("config", "filter.secret.clean", "tr a-z n-za-m");
  writeFileSync(path(".gitattributes"), "*.key filter=secret\n");
  writeFileSync(path("a.key"), "plain words\n");
  const blob = git("hash-object", "--no-filters", "a.key").trim();
  const check = `git rev-parse v1 && grep plain a.key && mkdir -p cache && echo >> cache/runs && test $(wc -l < cache/runs) -gt 1 && grep 'b, 0' sum.js`;
  const { json } = await fix("--check", check, agent(put("sum.js", FIXED)), "--max-trials", "1");
  expect(json().status).toBe("passed");
  const stored = readdirSync(path(".git"), { recursive: true });
  expect(stored.filter((name) => name.endsWith(blob.slice(2)))).toEqual([]);
});

describe("all or nothing", () => {
  test("a patch that cannot be applied whole changes nothing, and exits 3", async () => {
    const { fix, agent, path, read } = repository();
    // The user makes a file where the patch needs a folder.
    const meanwhile = put(path("zone"), "mine");
    const edits = `${put("sum.js", FIXED)} fs.mkdirSync("zone"); ${put("zone/a.js", "")}`;
    const { code, json } = await fix(CHECK, agent(edits + meanwhile));
    expect([code, json().report.applied, read("sum.js"), read("zone")]).toEqual([
      3,
      false,
      SUM,
      "mine",
    ]);
  });

  test("an agent that fails and changes nothing is an error, with its message", async () => {
    const { fix } = repository();
    const { code, json } = await fix(CHECK, "--agent", "echo Please log in >&2; exit 1");
    expect([code, json().message]).toEqual([3, expect.stringContaining("Please log in")]);
  });

  test("what an agent reports spending counts, and --timeout does not cut it short", async () => {
    const { fix, outside } = repository();
    const line = {
      type: "result",
      total_cost_usd: 0.6,
      usage: { input_tokens: 9, output_tokens: 1 },
    };
    const script = join(outside, "claude");
    writeFileSync(script, `#!/bin/sh\nsleep 1.2; date +%N > n; echo '${JSON.stringify(line)}'\n`);
    chmodSync(script, 0o755);
    const flags = ["--check", "false", "--timeout", "1", "--budget-usd", "0.5"];
    expect((await fix(flags, "--agent", `"${script}"`)).json()).toMatchObject({
      stopReason: "budget",
      usage: { usd: 0.6, inputTokens: 9 },
      trials: [{ verdict: { status: "failed" } }],
    });
  });
});
