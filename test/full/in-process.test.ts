import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { alwaysPass, solve } from "../../src/index.js";
import { folderWith, ROOT, start } from "../support/cli.js";
import { CAPABLE, TINY } from "../support/real-models.js";

const tiny = { model: `local:${TINY}`, critic: alwaysPass(), strategy: "single", temperature: 0 };

test("npm start fails, reflects and passes on a real model", async () => {
  const flags = [
    "--model",
    `local:${CAPABLE}`,
    "--store",
    join(folderWith(), "store.db"),
    "--seed",
    "1",
    "--json",
  ];
  const { json, stderr } = await start("npm", ["start", "--silent", "--", ...flags], { cwd: ROOT });
  expect(json(), stderr).toMatchObject({ status: "passed", basis: "check", usage: { usd: 0 } });
  expect(json().trials[0]).toMatchObject({
    verdict: { status: "failed" },
    reflection: expect.any(String),
  });
});

test("calls side by side give what one alone gives", async () => {
  const ask = () => solve("What is the capital of France?", { ...tiny, maxOutputTokens: 12 });
  const results = await Promise.all([ask(), ask(), ask(), ask()]);
  expect(results[0].output).toContain("Paris");
  expect(new Set(results.map(({ output }) => output)).size).toBe(1);
});

test("a schema is enforced", async () => {
  const result = await solve("Is water wet?", {
    ...tiny,
    schema: z.object({ answer: z.enum(["yes", "no"]) }),
  });
  expect(result.status).toBe("passed");
});

test("an answer that reaches its cap fails, and one that is stopped leaves the model usable", async () => {
  const task = "Tell a long story about a fox.";
  expect((await solve(task, { ...tiny, timeoutSeconds: 0.01 })).errorCode).toBe("timeout");
  expect(await solve(task, { ...tiny, maxOutputTokens: 3 })).toMatchObject({
    status: "failed",
    usage: { outputTokens: 3 },
  });
});

test("a prompt past the window is refused, not cut", async () => {
  // Digits are a token each, which no estimate from the length foresees.
  const result = await solve("7".repeat(600), { ...tiny, contextWindow: 512 });
  expect(result).toMatchObject({ errorCode: "context-overflow", usage: { calls: 0 } });
});
