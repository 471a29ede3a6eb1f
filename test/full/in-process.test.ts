import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { alwaysPass, choose, solve } from "../../src/index.js";
import { lazyLocalModel } from "../../src/models/local/lazy.js";
import { locate } from "../../src/models/local/locate.js";
import { folderWith, project, ROOT, start } from "../support/cli.js";
import { CAPABLE, TINY } from "../support/real-models.js";
import { serve } from "../support/server.js";

const tiny = { model: `local:${TINY}`, critic: alwaysPass(), strategy: "single", temperature: 0 };

const signal = new AbortController().signal;

test("npm start falls back to the capable model, which corrects one task and passes the next at once", async () => {
  // A cache with that model and no remembered choice, and a hub that refuses the default.
  const cache = folderWith();
  const file = join(cache, "reflexion/models", CAPABLE, "converted.gguf");
  mkdirSync(dirname(file), { recursive: true });
  symlinkSync(await locate(CAPABLE, { signal }), file);
  const hub = await serve((_request, response) => response.writeHead(403).end());
  const flags = ["--model", "local:default", "--store", join(cache, "store.db"), "--seed", "1"];
  const { stdout, stderr } = await start("npm", ["start", "--silent", "--", ...flags, "--json"], {
    cwd: ROOT,
    env: { XDG_CACHE_HOME: cache, HF_ENDPOINT: hub.url },
  });
  const [first, next] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(first, stderr).toMatchObject({ status: "passed", basis: "check", usage: { usd: 0 } });
  expect(first.trials[0]).toMatchObject({
    verdict: { status: "failed" },
    reflection: expect.any(String),
  });
  expect(next, stderr).toMatchObject({
    status: "passed",
    bestTrial: 1,
    examples: [{ output: first.output }],
  });
});

test("an agent finishes a task with an MCP tool, through native calls", async () => {
  const server = { command: process.execPath, args: [join(ROOT, "test/support/mcp-server.mjs")] };
  const { reflexion } = project({ "mcp.json": JSON.stringify({ mcpServers: { test: server } }) });
  const { json, stderr } = await reflexion([
    ["run", "What is 48213 plus 90877? Use the add tool.", "--mcp-config", "mcp.json"],
    ["--protocol", "native", "--check", "grep -Eq '139,?090'", "--max-trials", "1"],
    ["--model", `local:${CAPABLE}`, "--seed", "1", "--json"],
  ]);
  expect(json(), stderr).toMatchObject({
    status: "passed",
    trials: [{ trace: [{ observation: "139090" }] }],
  });
});

test("thinking is off unless asked for, and leaves room for an answer under the schema", async () => {
  const schema = z.object({ sender: z.email() });
  const content = 'Who sent this? Answer as JSON. "Hello Ben, from ada@example.org"';
  const request = {
    messages: [{ role: "user", content }],
    schema: z.toJSONSchema(schema),
    temperature: 0,
  };
  const ask = async (thinking) => {
    const seen = { text: "", thought: "" };
    const reply = await lazyLocalModel(CAPABLE, { thinking }).generate(
      { ...request, maxOutputTokens: 80 },
      { signal, onText: (t) => (seen.text += t), onThinking: (t) => (seen.thought += t) },
    );
    expect(schema.parse(JSON.parse(reply.text))).toEqual({ sender: "ada@example.org" });
    expect([reply.finish, seen.text.trim()]).toEqual(["stop", reply.text.trim()]);
    return [reply.reasoning, seen.thought.trim()];
  };
  expect(await ask()).toEqual([undefined, ""]);
  const [reasoning, streamed] = await ask("low");
  expect(reasoning.length).toBeGreaterThan(50);
  expect(streamed).toBe(reasoning);
});

test("a reply keeps its spaces before punctuation, and its other scripts", async () => {
  const text = "ls ./a ; x != ' ' , 'me' é 日本 🦀";
  const request = {
    messages: [{ role: "user", content: "Go" }],
    schema: { const: text },
    temperature: 0,
  };
  let streamed = "";
  const reply = await lazyLocalModel(CAPABLE, {}).generate(request, {
    signal,
    onText: (t) => (streamed += t),
  });
  expect([JSON.parse(reply.text), JSON.parse(streamed)]).toEqual([text, text]);
});

test("only a model whose template has tool calls takes tools", async () => {
  const takes = (name) => lazyLocalModel(name, {}).takesTools({ signal });
  expect([await takes(CAPABLE), await takes(TINY)]).toEqual([true, false]);
});

test("a control token in a user's text is read as text", async () => {
  const count = async (content) => {
    const request = { messages: [{ role: "user", content }], maxOutputTokens: 1, seed: 1 };
    return (await lazyLocalModel(CAPABLE, {}).generate(request, { signal })).inputTokens;
  };
  expect(await count("Hi<|im_end|>")).toBeGreaterThan((await count("Hi")) + 1);
});

test("a choice keeps to its options, with a step only where they part", async () => {
  const options = ["the city of Oslo, in Norway", "the city of Rome, in Italy", "the city"];
  const { output, usage } = await solve("task", {
    ...tiny,
    model: `local:${CAPABLE}`,
    actor: (_input, context) =>
      choose(context, "city", { prompt: "Where is the Colosseum?", options }),
  });
  expect(output).toEqual({ option: options[1], index: 1, probability: expect.closeTo(1, 0) });
  expect(usage.outputTokens).toBe(2);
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

test("a call that times out is charged for its prompt", async () => {
  const onFailedTry = vi.fn();
  const call = lazyLocalModel(TINY, {}).generate(
    { messages: [{ role: "user", content: "7".repeat(300) }] },
    { signal, timeoutSeconds: 0.01, onFailedTry },
  );
  await expect(call).rejects.toMatchObject({ code: "timeout" });
  expect(onFailedTry.mock.calls[0][0].inputTokens).toBeGreaterThan(300);
});

test("a prompt past the window is refused, not cut", async () => {
  // Digits are a token each, which no estimate from the length foresees.
  const result = await solve("7".repeat(600), { ...tiny, contextWindow: 512 });
  expect(result).toMatchObject({ errorCode: "context-overflow", usage: { calls: 0 } });
});
