import { expect, test } from "vitest";
import { start } from "../support/cli.js";
import { scriptedAgent } from "../support/coding-agents.js";
import { FIXED, NODE_PROJECT, repository } from "../support/repository.js";

const DONE = undefined;
const BREAK = "sed -i 's/, 0)/)/' sum.js";
const SKIP = `sed -i 's/^test("empty/test.skip("empty/' test/sum.test.js`;
const MEND = "git checkout test && sed -i 's/a + b)/b + a, 0)/' sum.js";
const HEADLESS = {
  codex: ["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "-"],
  gemini: ["--approval-mode", "yolo"],
};

test.each(["codex", "gemini"])(
  "after init, %s is sent back when it stops early and when it skips the test, and the next task gets the lesson",
  async (agent) => {
    const { cwd, reflexion, read } = repository({ ...NODE_PROJECT, "sum.js": FIXED });
    const { steps, prompts, env } = await scriptedAgent(agent, cwd);
    const ask = (input) =>
      start(agent, HEADLESS[agent], {
        cwd,
        input,
        env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      });
    expect((await reflexion(["init", agent])).code).toBe(0);

    steps.push(BREAK, DONE, SKIP, DONE, MEND, DONE);
    const { stderr } = await ask("Tidy the sum function");
    expect(prompts, stderr).toHaveLength(6);
    expect(prompts[2]).toMatch(/fail, and did not before: ..empty/);
    expect(prompts[4]).toMatch(/are now skipped: ..empty/);
    expect(read("sum.js")).toContain("b + a, 0");

    await ask("Make the sum function shorter");
    expect(prompts[6]).toContain("What mended it");
  },
);

test.each(["claude", "codex", "gemini", "pi"])(
  "fix --preset %s edits the scratch tree, with its progress, usage and errors",
  async (agent) => {
    const { cwd, reflexion, read } = repository();
    const { steps, env } = await scriptedAgent(agent, cwd);
    const fix = () =>
      reflexion(["fix", "Mend sum", "--check", "node --test", "--preset", agent, "--json"], {
        env,
      });
    steps.push({ status: 400, code: 400, message: "No such model here" });
    const failed = await fix();
    expect([failed.code, failed.json().message]).toEqual([
      3,
      expect.stringContaining("No such model here"),
    ]);

    steps[0] = "sed -i 's/a + b)/a + b, 0)/' sum.js";
    const { json, stderr } = await fix();
    expect(json(), stderr).toMatchObject({
      status: "passed",
      usage: { inputTokens: 200, outputTokens: 40 },
      trials: [{ trace: expect.stringMatching(/→ .*sed[\s\S]*Done/) }],
    });
    expect(read("sum.js")).toBe(FIXED);
  },
);

test("fix --preset claude may run the checks, whatever their text, and no other command", async () => {
  const { cwd, reflexion } = repository();
  const { steps, prompts, env } = await scriptedAgent("claude", cwd);
  const print = (word) => `node -p '"${word}".toUpperCase()'`;
  const checks = [
    "node --test",
    `node -p '"a) Bash (\\\\b, ".concat("quoted".toUpperCase())'`,
    `${print("piped")} | node -e 'process.stdin.pipe(process.stdout)'`,
    `${print("starred")} *.js`,
  ];
  const holdout = print("held");
  const refused = [print("other"), `${print("starred")} -e 1 sum.js`, holdout];
  const byVariable = [3, 4].map((number) => `sh -c "$REFLEXION_AGENT_CHECK_${number}"`);
  steps.push("node --test 2>&1 | tail -20", checks[1], ...byVariable, ...refused);
  steps.push("sed -i 's/a + b)/a + b, 0)/' sum.js");
  const flags = [...checks.flatMap((check) => ["--check", check]), "--holdout", holdout];
  const { json, stderr } = await reflexion(
    ["fix", "Mend sum", flags, "--preset", "claude", "--json"],
    { env },
  );

  expect(json().status, stderr).toBe("passed");
  expect(prompts[0]).toContain("REFLEXION_AGENT_CHECK_4");
  const results = JSON.parse(prompts.at(-1))
    .messages.flatMap(({ content }) => content)
    .filter(({ type }) => type === "tool_result")
    .map(({ content }) => JSON.stringify(content));
  expect(results.slice(0, 7)).toEqual(
    [/fail 1/, /QUOTED/, /PIPED/, /STARRED/, ...refused.map(() => /requires approval/)].map(
      (said) => expect.stringMatching(said),
    ),
  );
  expect(json().trials[0].trace.match(/not allowed/g)).toHaveLength(refused.length);
});
