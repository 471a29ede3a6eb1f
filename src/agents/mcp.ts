import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/sdk/types.js";
import { markDigits, parseJson, replaceBigInts, unmarked } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import { hash } from "../core/hash.js";
import { MAX_TIMER_MS } from "../core/signals.js";
import { readJson } from "../system/files.js";
import { manifest } from "../system/manifest.js";
import { redact } from "../system/secrets.js";
import { type McpConfig, type McpServer, serversOf, type ToolChoice } from "./mcp-config.js";
import type { Tool, ToolControls, Tools } from "./tools.js";

const KEPT_LOG_CHARS = 1000;
const MAX_PAGES = 1000;

export interface McpTools {
  /** A name that two servers share is `SERVER_NAME` for both. */
  tools: Tools;
  /** Ends the connections, and the programs that were started. */
  close(): Promise<void>;
}

interface Connection {
  name: string;
  server: McpServer;
  client: Client;
  listed: Listed[];
}

async function transportFor(server: McpServer, onLog: (text: string) => void): Promise<Transport> {
  if ("command" in server) {
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const transport = new StdioClientTransport({ ...server, stderr: "pipe" });
    transport.stderr?.on("data", (chunk) => onLog(`${chunk}`));
    // The SDK has no way to write a long integer, so the marks are taken off on the way out.
    transport.send = async (message) => {
      const { stdin } = Reflect.get(transport, "_process") ?? {};
      if (!stdin) throw new Error("Not connected");
      stdin.write(`${unmarked(JSON.stringify(message))}\n`);
    };
    return transport;
  }
  const fetchUnmarked = (url: string | URL, init?: RequestInit): Promise<Response> =>
    fetch(url, typeof init?.body === "string" ? { ...init, body: unmarked(init.body) } : init);
  const url = new URL(server.url);
  const options = { requestInit: { headers: server.headers }, fetch: fetchUnmarked };
  if (server.type === "sse") {
    const { SSEClientTransport } = await import("@modelcontextprotocol/sdk/client/sse.js");
    return new SSEClientTransport(url, options);
  }
  const { StreamableHTTPClientTransport } = await import(
    "@modelcontextprotocol/sdk/client/streamableHttp.js"
  );
  return new StreamableHTTPClientTransport(url, options);
}

/** Not `client.listTools`, after which a call that took effect fails if its result is off its schema. */
async function listTools(client: Client, signal?: AbortSignal): Promise<Listed[]> {
  const { ListToolsResultSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const byName = new Map<string, Listed>();
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  while (client.getServerCapabilities()?.tools && !cursors.has(cursor)) {
    if (cursors.add(cursor).size > MAX_PAGES)
      throw new Error(`its list of tools has over ${MAX_PAGES} pages`);
    const request = { method: "tools/list", params: { cursor } } as const;
    const page = await client.request(request, ListToolsResultSchema, { signal });
    for (const each of page.tools) byName.set(each.name, each);
    cursor = page.nextCursor;
  }
  return [...byName.values()];
}

async function connect(name: string, server: McpServer, signal?: AbortSignal): Promise<Connection> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const client = new Client({ name: "reflexion", version: manifest().version });
  let log = "";
  try {
    const transport = await transportFor(server, (text) => {
      log = (log + text).slice(-KEPT_LOG_CHARS);
    });
    await client.connect(transport, { signal });
    return { name, server, client, listed: await listTools(client, signal) };
  } catch (error) {
    await client.close();
    const said = log.trim() ? ` It printed:\n${log.trim()}` : "";
    const remedy =
      "command" in server ? "Check its command and arguments." : "Check its URL and headers.";
    const message = `The MCP server "${name}" could not be started: ${messageOf(error)}. ${remedy}${said}`;
    throw usageError(redact(message), error);
  }
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return `(${part.type}, which cannot be shown)`;
  });
  // A server should give the data as text too, but many give only a summary.
  const isMissing =
    structuredContent && !parts.some((part) => hash(parseJson(part)) === hash(structuredContent));
  return [...parts, ...(isMissing ? [JSON.stringify(structuredContent)] : [])].join("\n");
}

/** A misspelt name would let a call through unasked. */
function unknownChoice({ name, server, listed }: Connection): Error | undefined {
  const names = listed.map((each) => each.name);
  const unknown = [server.readOnly, server.needsApproval]
    .flat()
    .find((each) => typeof each === "string" && !names.includes(each));
  if (unknown === undefined) return undefined;
  return usageError(
    `The MCP server "${name}" has no tool "${unknown}". Its tools are: ${names.join(", ")}.`,
  );
}

function toTool({ client, server }: Connection, listed: Listed): Tool {
  const { name, description, inputSchema, annotations } = listed;
  const isIn = (choice?: ToolChoice): boolean | undefined =>
    Array.isArray(choice) ? choice.includes(name) : choice;
  return {
    description,
    inputSchema: { jsonSchema: inputSchema },
    readOnly: isIn(server.readOnly) ?? annotations?.readOnlyHint,
    needsApproval: isIn(server.needsApproval),
    async execute(input: Record<string, unknown>, controls: ToolControls) {
      const { abortSignal: signal, idempotencyKey } = controls;
      const _meta = { "reflexion/idempotencyKey": idempotencyKey };
      // The run's own timeout is in the signal.
      const result = await client.callTool(
        { name, arguments: replaceBigInts(input, markDigits), _meta },
        undefined,
        {
          signal,
          timeout: MAX_TIMER_MS,
        },
      );
      const text = textOf(result as CallToolResult);
      if (result.isError) throw new Error(text);
      return text;
    },
  };
}

/** Connects to the servers of an `mcpServers` file, or of its content, and gives their tools. */
export async function connectMcp(
  config: string | McpConfig,
  { signal }: { signal?: AbortSignal } = {},
): Promise<McpTools> {
  const source = typeof config === "string" ? config : "the MCP config";
  const servers = serversOf(typeof config === "string" ? await readJson(config) : config, source);
  const settled = await Promise.allSettled(
    servers.map(([name, server]) => connect(name, server, signal)),
  );
  const connections = settled.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  const close = async (): Promise<void> => {
    await Promise.allSettled(connections.map(({ client }) => client.close()));
  };
  const all = connections.flatMap((from) =>
    from.listed.map((each) => ({ server: from.name, name: each.name, tool: toTool(from, each) })),
  );
  const failure =
    settled.find((each) => each.status === "rejected")?.reason ??
    connections.map(unknownChoice).find(Boolean);
  if (failure || all.length === 0) {
    await close();
    throw failure ?? usageError(`The servers of ${source} have no tools. Name one that has.`);
  }

  const tools = new Map<string, Tool>();
  for (const { server, name, tool } of all) {
    const shared = all.some((other) => other.tool !== tool && other.name === name);
    const wanted = (shared ? `${server}_${name}` : name).replace(/[^\w-]/g, "_").slice(-60);
    tools.set(tools.has(wanted) ? `${wanted}_${tools.size}` : wanted, tool);
  }
  return { tools: Object.fromEntries(tools), close };
}
