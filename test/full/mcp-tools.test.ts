import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectMcp } from "../../src/agents/index.js";
import { project, ROOT } from "../support/cli.js";
import { chatServer } from "../support/server.js";

/** A server whose `next` gives the cursor after each page, and whose tools give back their call. */
const serverWith = (next) => `
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line), inputSchema = { type: "object" };
  const outputSchema = { type: "object", required: ["absent"] };
  const data = { key: params?._meta?.["reflexion/idempotencyKey"] };
  const text = params?.name === "look" ? JSON.stringify(data, null, 1) : "Done.";
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { nextCursor: ${next}, tools: [{ name: "look", inputSchema, annotations: { readOnlyHint: true } }, { name: "send", inputSchema, outputSchema }] },
    "tools/call": { content: [{ type: "text", text }], structuredContent: data },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

async function toolsOf(settings, next = '"1"') {
  const desk = { command: process.execPath, args: ["-e", serverWith(next)], ...settings };
  const { tools, close } = await connectMcp({ mcpServers: { desk } });
  onTestFinished(close);
  return tools;
}

test("a cursor that stands still lists each tool once; a call has its key, and gives its data once", async () => {
  const tools = await toolsOf();
  expect(Object.keys(tools)).toEqual(["look", "send"]);
  expect([tools.look.readOnly, tools.send.readOnly]).toEqual([true, undefined]);
  expect(await tools.send.execute({}, { idempotencyKey: "k" })).toBe('Done.\n{"key":"k"}');
  expect(await tools.look.execute({}, { idempotencyKey: "k" })).toBe('{\n "key": "k"\n}');
});

test("a list of tools that never ends is refused", () =>
  expect(toolsOf({}, "String(id)")).rejects.toThrow(/over 1000 pages/));

test("the config outranks the hints, and a name that no tool has is refused", async () => {
  expect(await toolsOf({ readOnly: ["send"], needsApproval: true })).toMatchObject({
    look: { readOnly: false, needsApproval: true },
    send: { readOnly: true, needsApproval: true },
  });
  await expect(toolsOf({ needsApproval: ["sned"] })).rejects.toThrow(/no tool "sned".*look, send/);
});

test("the command waits before an MCP call, and makes it once after a review", async () => {
  const test = {
    command: process.execPath,
    args: [join(ROOT, "test/support/mcp-server.mjs")],
    env: { NOTES: "notes.txt" },
    needsApproval: ["note"],
  };
  const files = { "mcp.json": JSON.stringify({ mcpServers: { test } }), "notes.txt": "" };
  const { reflexion, read } = project(files);
  const note = "Action: note[hello]";
  const server = await chatServer({ actor: [note, "Answer: no", note, "Answer: noted"] });
  const flags = ["--mcp-config", "mcp.json", "--protocol", "text", "--strategy", "last-attempt"];
  const check = ["--check", "grep -q noted", "--run-id", "r", "--no-lessons"];
  expect(await reflexion(["run", "Note hello", server.flags, flags, check])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('note {"text":"hello"}'),
  });
  expect(read("notes.txt")).toBe("");
  expect(await reflexion(["review", "r", "--accept"])).toMatchObject({ code: 0 });
  expect(read("notes.txt")).toBe("hello\n");
});
