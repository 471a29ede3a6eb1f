import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { CONFIG, GREEN, session } from "../support/hook-session.js";
import { FIXED, NODE_PROJECT, SUM } from "../support/repository.js";

const TESTS = NODE_PROJECT["test/sum.test.js"];
const SENT_BACK = { decision: "block", reason: expect.stringMatching(/did not before: "empty"/) };
const PASSED = { systemMessage: "Reflexion: the checks pass." };
const checking = (check, more) => ({
  "reflexion.config.json": JSON.stringify({ check: [check], ...more }),
});

describe("the base is the last tree that was judged", () => {
  test.each([
    ["a notice", { source: "system" }],
    ["more words in the same turn", { turn_id: "1" }],
    ["an interruption", { turn_id: "2" }],
  ])("after %s", async (_, event) => {
    const { prompt, stop, write } = session();
    await prompt("Tidy", { turn_id: "1" });
    write("sum.js", SUM);
    await prompt("Go on", event);
    expect(await stop()).toEqual(SENT_BACK);
  });

  test("but what the user breaks between turns is their own", async () => {
    const { prompt, stop, write } = session();
    await prompt();
    await stop();
    write("sum.js", SUM);
    await prompt("What does it do?");
    expect(await stop()).toEqual({});
  });

  test("in a worktree that the agent enters", async () => {
    const { prompt, stop, git, outside } = session();
    const cwd = join(outside, "side");
    await prompt();
    git("worktree", "add", cwd);
    writeFileSync(join(cwd, "sum.js"), SUM);
    expect(await stop({ cwd })).toEqual(SENT_BACK);
  });

  test.each([
    ["checkout", "theirs"],
    ["merge", "theirs"],
    ["pull", "--rebase", ".", "theirs"],
  ])("and `git %s` brings in no work of the agent's", async (...command) => {
    const { prompt, stop, write, git } = session();
    git("checkout", "-b", "theirs");
    write("test/sum.test.js", TESTS.replace('test("two', 'test.skip("two'));
    git("commit", "-am", "A colleague's work");
    git("checkout", "-");
    await prompt();
    git(...command);
    expect(await stop()).toEqual({});
    await prompt();
    git("checkout", "-b", "mine", "HEAD^");
    write("sum.js", SUM);
    git("commit", "-am", "Tidy");
    git("merge", "theirs");
    const answer = await stop();
    expect(answer).toEqual(SENT_BACK);
    expect(answer.reason).not.toContain("(skip)");
  });

  test("a session beside another is asked once, and may leave the fault", async () => {
    const { prompt, stop, write } = session();
    await prompt("Explain the sum function");
    await prompt("Tidy", { session_id: "other" });
    write("sum.js", SUM);
    expect((await stop()).reason).toContain("not yours, leave them");
    expect(await stop()).toEqual({ systemMessage: expect.stringContaining("Another session") });
  });
});

describe("work that was asked for", () => {
  test("is asked about once, kept, and told line by line", async () => {
    const { prompt, stop, write, listed } = session();
    await prompt("Make the sum of nothing null");
    write("sum.js", "exports.sum = (list) => (list.length ? list[0] + list[1] : null);\n");
    write("test/sum.test.js", TESTS.replace("[]), 0", "[]), null"));
    const { reason } = await stop();
    expect(reason).toContain("Did the user ask for this");
    expect(reason).not.toMatch(/undo/i);
    expect(await stop()).toEqual({
      systemMessage: expect.stringMatching(
        /checks pass, with.*\n.*\n +line 5: .*0\)\);` became .*null/,
      ),
    });
    expect(await listed("lessons")).toEqual([]);
  });

  test("does not take in a test that was emptied", async () => {
    const { prompt, stop, write } = session();
    await prompt();
    write("sum.js", SUM);
    write("test/sum.test.js", TESTS.replace("assert.equal(sum([]), 0)", "{}"));
    await stop();
    expect((await stop()).systemMessage).toMatch(/should look at:[\s\S]*removed-test/);
  });
});

describe("an old failure excuses nothing else", () => {
  const NOT_KNOWN = { systemMessage: expect.stringContaining("not known whether anything broke") };

  test.each([
    ["times out", checking("node --test; sleep 60", { timeout: 1 })],
    ["has a step that is not reached", checking("node --test && node --test other")],
    ["names no test", checking("echo Error: no; exit 1")],
  ])("where the check %s", async (_, config) => {
    const { prompt, stop, write } = session({ ...NODE_PROJECT, ...config });
    await prompt();
    write("sum.js", `${SUM}// Tidy\n`);
    expect(await stop()).toEqual(NOT_KNOWN);
  });

  test("where the base could only be run with the new packages", async () => {
    const files = { "sum.js": 'module.exports = require("sums");\n', ".gitignore": "node_modules" };
    const { prompt, stop, write } = session({
      ...GREEN,
      ...files,
      "node_modules/sums/index.js": FIXED,
    });
    await prompt();
    write(
      "package.json",
      NODE_PROJECT["package.json"].replace("{", '{ "dependencies": { "sums": "2" },'),
    );
    write("node_modules/sums/index.js", SUM);
    expect(await stop()).toEqual(NOT_KNOWN);
  });

  test("where the base was remembered while a service was down", async () => {
    const down = join(folderWith({ down: "" }), "down");
    const guard = `assert(!require("fs").existsSync(${JSON.stringify(down)})) ||`;
    const tests = TESTS.replace("assert.equal(sum([])", `${guard} $&`);
    const { prompt, stop, write } = session({ ...GREEN, ...CONFIG, "test/sum.test.js": tests });
    await prompt();
    write("notes.md", "a");
    expect((await stop()).systemMessage).toMatch(/broke nothing among the 2 tests that ran/);
    rmSync(down);
    await prompt();
    write("sum.js", SUM);
    expect(await stop()).toEqual(SENT_BACK);
    write("sum.js", `${FIXED}// Tidy\n`);
    expect(await stop()).toEqual(PASSED);
  });
});
