import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { alwaysPass, choose, solve } from "../../src/index.js";
import { locate } from "../../src/models/local/locate.js";
import { ROOT, start } from "../support/cli.js";
import { CAPABLE, required } from "../support/real-models.js";

const model = "ollama:reflexion-test";

/** Ollama knows no template for this model, and without one it never stops. This one has thinking off. */
const SETTINGS = `TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
<think>

</think>
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0.3
`;

beforeAll(async () => {
  required("OLLAMA_HOST");
  const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
  const file = await locate(CAPABLE, { signal: new AbortController().signal });
  writeFileSync(join(folder, "Modelfile"), `FROM ${file}\n${SETTINGS}`);
  execFileSync("ollama", ["create", "reflexion-test"], { cwd: folder, stdio: "pipe" });
  rmSync(folder, { recursive: true });
});

test("the loop fails, reflects and passes through a real server", async () => {
  const result = await solve("Name one fruit, in one word.", {
    model,
    critic: ({ output }) =>
      /quince/i.test(output) || { passed: false, feedback: "The fruit must be quince." },
    budget: { trials: 5 },
    seed: 1,
  });
  expect(result.trials[0].reflection).toEqual(expect.any(String));
  expect(result, JSON.stringify(result)).toMatchObject({ status: "passed", usage: { usd: 0 } });
  expect(result.usage.estimated).toBeUndefined();
});

test("a real model's critique is read, through the OpenAI-compatible route", async () => {
  const result = await solve("What is 2 + 2?", {
    model: "compat:reflexion-test",
    baseUrl: `http://${required("OLLAMA_HOST")}/v1`,
    draft: "4",
    strategy: "single",
    maxOutputTokens: 600,
    seed: 1,
  });
  expect(result.trials[0].verdict).toMatchObject({ basis: "model", score: expect.any(Number) });
});

test.each(["ollama", "compat"])("a choice through %s has its probability", async (provider) => {
  const question = { prompt: "What is the capital of Italy?", options: ["Oslo", "Rome", "Riga"] };
  const { output } = await solve("task", {
    model: `${provider}:reflexion-test`,
    baseUrl: `http://${required("OLLAMA_HOST")}${provider === "compat" ? "/v1" : ""}`,
    actor: (_input, context) => choose(context, "capital", { ...question, temperature: 0 }),
    critic: alwaysPass(),
  });
  expect(output.option).toBe("Rome");
  expect(output.probability).toBeGreaterThan(0.5);
  expect(output.probability).toBeLessThan(1);
});

test("the server refuses a prompt past the window, and does not cut it", async () => {
  const result = await solve("7 ".repeat(300), { model, contextWindow: 512, critic: alwaysPass() });
  expect(result).toMatchObject({
    errorCode: "context-overflow",
    message: expect.stringContaining("400"),
  });
});

test("a model that is not pulled is named, with the remedy", async () => {
  expect((await solve("task", { model: "ollama:absent" })).message).toContain("ollama pull absent");
});

test("examples/middleware.ts reaches a verdict", async () => {
  const env = { OLLAMA_HOST: required("OLLAMA_HOST"), OLLAMA_MODEL: "reflexion-test" };
  const outcome = await start("npx", ["tsx", "examples/middleware.ts"], { cwd: ROOT, env });
  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringMatching(/^(passed|failed): /) });
});
