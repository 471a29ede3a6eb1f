import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

// What a coding agent does with `reflexion mcp`. These tools need no model.
const store = mkdtempSync(join(tmpdir(), "reflexion-"));
const client = new Client({ name: "example", version: "1.0.0" });
const args = ["dist/cli/main.js", "mcp", "--store", store, "--check", "bash -n"];
await client.connect(new StdioClientTransport({ command: process.execPath, args }));

const calls = {
  critique: { task: "Write a bash loop over files", draft: "for f in *; echo $f; done" },
  record_lesson: { text: "A bash for loop needs `do` before its body." },
  recall_lessons: { task: "Write a bash loop over hosts" },
};
for (const [name, input] of Object.entries(calls)) {
  console.log(name, (await client.callTool({ name, arguments: input })).structuredContent);
}
await client.close();
rmSync(store, { recursive: true });
