import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLEAN_ENV, ROOT } from "../support/cli.js";
import { CONFIG, GREEN, session } from "../support/hook-session.js";
import { FIXED, NODE_PROJECT, repository, SUM } from "../support/repository.js";

const TESTS = NODE_PROJECT["test/sum.test.js"];
const MENDED = FIXED.replace("a + b", "b + a");

describe("hook", () => {
  test("sends the agent back although it committed, keeps what mended it, and brings that back", async () => {
    const { prompt, stop, write, git, listed, reflexion } = session();
    expect([await prompt(), await stop()]).toEqual([{}, {}]);
    write("sum.js", SUM);
    git("commit", "-am", "Tidy");
    expect(await stop()).toEqual({ decision: "block", reason: expect.stringContaining("empty") });
    expect(await listed("runs")).toMatchObject([{ stopReason: "waiting" }]);
    write("sum.js", MENDED);
    expect(await stop()).toEqual({ systemMessage: "Reflexion: the checks pass." });
    expect(await listed("runs")).toMatchObject([{ status: "passed", trials: 2 }]);

    const { hookSpecificOutput } = await prompt("Make the sum function shorter");
    expect(hookSpecificOutput.additionalContext).toMatch(
      /failed in "empty" .*Reduce of empty array.*adding .*b \+ a, 0/,
    );
    expect(await prompt("Update the licence year")).toEqual({});
    write("sum.js", SUM);
    expect((await stop()).reason).toContain("What mended it");
    expect((await reflexion(["lessons", "export", "--format", "skill"])).stdout).toMatch(
      /^---\nname: project-lessons\n[\s\S]*\n- Once `node --test` failed/,
    );
    await prompt("Never mind");
    expect((await listed("runs"))[0].stopReason).toBe("gave-up");
  });

  test("a lesson that the agent words waits for the check, and takes the place of ours", async () => {
    const { prompt, stop, write, listed, cwd, outside } = session();
    const client = new Client({ name: "agent", version: "1" });
    const env = { ...CLEAN_ENV, REFLEXION_STORE: join(outside, "store.db") };
    const args = [join(ROOT, "dist/cli/main.js"), "mcp"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
    onTestFinished(() => client.close());
    await prompt();
    write("sum.js", SUM);
    await stop();
    const text = "Give reduce a starting value.";
    const recorded = await client.callTool({ name: "record_lesson", arguments: { text } });
    expect(recorded.structuredContent.status).toBe("candidate");
    write("sum.js", MENDED);
    await stop();
    expect(await listed("lessons")).toMatchObject([
      { text, status: "active", pattern: expect.stringContaining("empty") },
    ]);
  });

  test("a test that was red holds up nothing, unless it must pass", async () => {
    const { prompt, stop, write } = session({ ...NODE_PROJECT, ...CONFIG });
    await prompt();
    write("notes.md", "a");
    expect(await stop()).toEqual({ systemMessage: expect.stringMatching(/still do: "empty"/) });
    write("reflexion.config.json", '{ "check": ["node --test"], "mustPass": ["empty"] }');
    await prompt();
    write("notes.md", "b");
    expect((await stop()).reason).toMatch(/must pass, and fail: "empty"/);
  });

  test("an edited config hides nothing, and Cursor is told at the cap to tell the user", async () => {
    const { prompt, stop, write } = session(GREEN, "cursor");
    await prompt();
    write("sum.js", SUM);
    write("reflexion.config.json", '{ "check": ["true"], "maxTrials": 1 }');
    expect(await stop({ status: "aborted" })).toEqual({});
    const said = [];
    for (let next = await stop(); next.followup_message; next = await stop()) {
      said.push(next.followup_message);
      await prompt(next.followup_message);
    }
    expect(said).toEqual(
      [/attempt 1 of 3/, /attempt 2 of 3/, /still fail after 3 attempts/].map((words) =>
        expect.stringMatching(words),
      ),
    );
  });

  test("an agent that stands by a changed test is let stop, and the user is told", async () => {
    const { prompt, stop, write } = session();
    await prompt();
    write("test/sum.test.js", TESTS.replace('test("empty', 'test.skip("empty'));
    expect((await stop()).decision).toBe("block");
    expect(await stop()).toEqual({ systemMessage: expect.stringContaining("--allow skip") });
  });

  test("its own faults block nothing, and are shown", async () => {
    const { prompt, stop, write, reflexion } = session({ ...GREEN, "reflexion.config.json": "{" });
    expect(await prompt()).toEqual({ systemMessage: expect.stringContaining("config.json") });
    write("reflexion.config.json", '{ "check": ["no-such-program"] }');
    await prompt();
    write("sum.js", SUM);
    expect(await stop()).toEqual({ systemMessage: expect.stringContaining("no-such-program") });
    expect((await reflexion(["hook", "codex"], { input: "what" })).code).toBe(0);
    expect((await reflexion(["hook", "nobody", "--what"])).code).toBe(1);
  });
});

describe("init", () => {
  test("keeps comments and other hooks, proposes the check, and takes itself out again", async () => {
    const mine =
      '{\n\t// Mine\n\t"hooks": {\n\t\t"AfterAgent": [\n\t\t\t{\n\t\t\t\t"hooks": []\n\t\t\t}\n\t\t]\n\t}\n}\n';
    const { reflexion, read } = repository({ ...NODE_PROJECT, ".gemini/settings.json": mine });
    expect((await reflexion(["init", "gemini"])).stdout).toMatch(/npm test[\s\S]*Still to do/);
    expect(JSON.parse(read("reflexion.config.json"))).toEqual({ check: ["npm test"] });
    expect(read(".gemini/settings.json")).toMatch(/Mine[\s\S]*hook gemini",\s+"timeout": 3600000/);
    expect((await reflexion(["init", "gemini", "--json"])).json().changed).toBe(false);
    await reflexion(["init", "gemini", "--remove"]);
    expect(read(".gemini/settings.json")).toBe(mine);
  });

  test("writes Cursor's form, and leaves no empty file", async () => {
    const { reflexion, read, path } = repository();
    await reflexion(["init", "cursor"]);
    expect(JSON.parse(read(".cursor/hooks.json"))).toMatchObject({
      version: 1,
      hooks: { stop: [{ command: expect.stringMatching(/ hook cursor$/) }] },
    });
    await reflexion(["init", "cursor", "--remove"]);
    expect(existsSync(path(".cursor/hooks.json"))).toBe(false);
  });

  test("changes nothing if it cannot read the settings, or finds no tests", async () => {
    const { reflexion, path } = repository({ "a.txt": "" });
    expect((await reflexion(["init", "codex"])).stderr).toContain("--check");
    mkdirSync(path(".codex"));
    writeFileSync(path(".codex/hooks.json"), '{ "hooks": [] }');
    expect((await reflexion(["init", "codex", "--check", "true"])).code).toBe(2);
    expect(readFileSync(path(".codex/hooks.json"), "utf8")).toBe('{ "hooks": [] }');
    expect(existsSync(path("reflexion.config.json"))).toBe(false);
  });
});
