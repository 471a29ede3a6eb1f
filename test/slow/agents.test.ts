import { existsSync } from "node:fs";
import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, react, tool } from "../../src/agents/index.js";
import { solve } from "../../src/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { isRunning, project, ROOT } from "../support/cli.js";
import {
  chatServer,
  HANG,
  score,
  sendChat,
  sendEvents,
  sendJson,
  serve,
} from "../support/server.js";

const SERVER = { command: process.execPath, args: [join(ROOT, "test/support/mcp-server.mjs")] };
const echo = tool({
  description: "Echoes.",
  inputSchema: { type: "object", properties: { text: { type: "string" } } },
  execute: ({ text }) => `<${text}>`,
});
const agent = { actor: react({ tools: { echo } }), critic: () => true };

/** Two calls, whose pieces interleave. */
function sendCalls(response) {
  const piece = (index, fields) => ({
    choices: [{ index: 0, delta: { tool_calls: [{ index, ...fields }] } }],
  });
  const opening = (index) =>
    piece(index, {
      id: `id${index}`,
      type: "function",
      function: { name: "echo", arguments: '{"text":' },
    });
  sendEvents(response, [
    opening(0),
    opening(1),
    piece(0, { function: { arguments: '"a"}' } }),
    piece(1, { function: { arguments: '"b"}' } }),
    { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] },
    "data: [DONE]",
  ]);
}

test.each(["compat", "AI SDK"])("native calls over chat completions, through %s", async (route) => {
  const { url, requests } = await serve((_, response, count) =>
    count === 1 ? sendCalls(response) : sendChat(response, "done"),
  );
  const model =
    route === "compat" ? "compat:m" : createOpenAICompatible({ name: "x", baseURL: url })("m");
  expect(await solve("go", { ...agent, model, baseUrl: url })).toMatchObject({ output: "done" });
  expect(requests[0].body.tools).toMatchObject([
    { type: "function", function: { name: "echo", parameters: { type: "object" } } },
  ]);
  expect(requests[1].body.messages.slice(1)).toMatchObject([
    {
      role: "assistant",
      tool_calls: [{ id: "id0", function: { arguments: '{"text":"a"}' } }, { id: "id1" }],
    },
    { role: "tool", tool_call_id: "id0", content: "<a>" },
    { role: "tool", tool_call_id: "id1", content: "<b>" },
  ]);
});

test.each([true, false])("Ollama is asked whether the model has tools (%s)", async (hasTools) => {
  const chats = [];
  const { url } = await serve(({ path, body }, response) => {
    if (path === "/api/show")
      return sendJson(response, 200, { capabilities: hasTools ? ["tools"] : ["completion"] });
    const call = hasTools
      ? { content: "", tool_calls: [{ function: { name: "echo", arguments: { text: "a" } } }] }
      : { content: "Action: echo[a]" };
    sendJson(response, 200, {
      done: true,
      message: chats.push(body) === 1 ? call : { content: "done" },
    });
  });
  expect(await solve("go", { ...agent, model: "ollama:m", baseUrl: url })).toMatchObject({
    output: "done",
  });
  expect("tools" in chats[0]).toBe(hasTools);
  expect(chats[1].messages.at(-1)).toMatchObject({
    role: hasTools ? "tool" : "user",
    content: expect.stringContaining("<a>"),
  });
});

test("a server that refuses tools gets the text protocol", async () => {
  const { url } = await serve(({ body }, response) =>
    sendChat(
      response,
      body.tools
        ? { status: 400, body: { error: "m does not support tools" } }
        : body.messages.length > 1
          ? "Answer: done"
          : "Action: echo[a]",
    ),
  );
  const { output, trials } = await solve("go", { ...agent, model: "compat:m", baseUrl: url });
  expect([output, trials[0].trace[0].observation]).toEqual(["done", "<a>"]);
});

test("the tools of real MCP servers: shared names, errors and a timeout", async () => {
  const { tools, close } = await connectMcp({
    mcpServers: { one: SERVER, two: SERVER, off: { command: "nothing", disabled: true } },
  });
  onTestFinished(close);
  const model = scriptedModel([
    'Action: two_add {"a": 2, "b": 3}',
    'Action: one_add {"a": "x"}',
    "Action: one_disk_fail",
    "Action: one_hang",
    "Answer: 5",
  ]);
  const { trials } = await solve("go", {
    model,
    actor: react({ tools }),
    critic: () => true,
    timeoutSeconds: 1.5,
  });
  expect(trials[0].trace.map(({ observation }) => observation)).toEqual(
    [/^5$/, /wrong/, /disk is full/, /timed out/].map((each) => expect.stringMatching(each)),
  );
});

test.each([
  [{}, /names no server/],
  [{ mcpServers: { a: { args: [] } } }, /"a" .* needs a "command" or a "url"/],
  [{ mcpServers: { a: { command: "x", args: "-y" } } }, /mcpServers.a.args/],
  [
    { mcpServers: { a: { command: "x", env: { KEY: ["$", "{NOT_SET_ANYWHERE}"].join("") } } } },
    /NOT_SET_ANYWHERE, which is not set/,
  ],
  [
    {
      mcpServers: { a: { command: process.execPath, args: ["-e", "console.error('no licence')"] } },
    },
    /"a" could not be started.*no licence/s,
  ],
])("a bad MCP config is named: %j", (config, message) =>
  expect(connectMcp(config)).rejects.toThrow(message),
);

test("run --mcp-config: after kill -9, resume repeats no tool call, stores no secret, and leaves no server", async () => {
  const env = { NOTES: "notes.txt", PID_FILE: "pid", TOKEN: "secret-of-the-server" };
  const { reflexion, read, path } = project({
    "mcp.json": `\ufeff${JSON.stringify({ mcpServers: { test: { ...SERVER, env } } })}`,
  });
  const server = await chatServer({ actor: ["Action: note[hello]", HANG, "Answer: noted"] });
  const run = reflexion([
    "run",
    "Note hello",
    server.flags,
    "--mcp-config",
    "mcp.json",
    "--protocol",
    "text",
    "--check",
    "grep -q noted",
    "--run-id",
    "r",
  ]);
  await vi.waitFor(() => expect(server.requests).toHaveLength(2), 20_000);
  run.child.kill("SIGKILL");
  await run;
  expect(await reflexion(["resume", "r"])).toMatchObject({
    code: 0,
    stdout: "noted\n",
    stderr: expect.stringContaining('→ note {"text":"hello"}'),
  });
  expect(read("notes.txt")).toBe("hello\n");
  expect(read(".reflexion/store.db")).not.toContain(env.TOKEN);
  expect(existsSync(path("pid")) && isRunning(Number(read("pid")))).toBe(false);
});

test("plan, as a command", async () => {
  const steps = JSON.stringify({
    steps: [
      { task: "Name it", criterion: "A name" },
      { task: "Write it", criterion: "A slogan" },
    ],
  });
  const server = await chatServer({ actor: [steps, "Crumb", "Eat at Crumb"], critic: [score(9)] });
  const { reflexion } = project();
  const { code, stdout, stderr } = await reflexion([
    "plan",
    "A slogan",
    server.flags,
    "--check",
    "grep -q Eat",
  ]);
  expect([code, stdout]).toEqual([0, "Eat at Crumb\n"]);
  expect(stderr).toMatch(/1\. Name it.*✓ Name it.*✓ Write it.*judged by a check/s);
});
