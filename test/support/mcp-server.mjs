// A real MCP server on stdio. Each call of `note` is appended to the file $NOTES.
import { appendFileSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "test", version: "1.0.0" });
const say = (text) => ({ content: [{ type: "text", text }] });
server.registerTool(
  "add",
  { description: "Adds.", inputSchema: { a: z.number(), b: z.number() } },
  ({ a, b }) => say(`${a + b}`),
);
server.registerTool("note", { inputSchema: { text: z.string() } }, ({ text }) => {
  appendFileSync(process.env.NOTES, `${text}\n`);
  return say("noted");
});
server.registerTool("disk.fail", {}, () => ({ ...say("the disk is full"), isError: true }));
server.registerTool("hang", {}, () => new Promise(() => {}));
if (process.env.PID_FILE) writeFileSync(process.env.PID_FILE, `${process.pid}`);
await server.connect(new StdioServerTransport());
