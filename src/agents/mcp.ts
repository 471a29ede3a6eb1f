import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/sdk/types.js";
import { markDigits, replaceBigInts, unmarked } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import { MAX_TIMER_MS } from "../core/signals.js";
import { readJson } from "../system/files.js";
import { manifest } from "../system/manifest.js";
import { redact } from "../system/secrets.js";
import { type McpConfig, type McpServer, serversOf } from "./mcp-config.js";
import type { Tool, ToolControls, Tools } from "./tools.js";

const KEPT_LOG_CHARS = 1000;

export interface McpTools {
  /** A name that two servers share is `SERVER_NAME` for both. */
  tools: Tools;
  /** Ends the connections, and the programs that were started. */
  close(): Promise<void>;
}

interface Connection {
  name: string;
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

async function connect(name: string, server: McpServer, signal?: AbortSignal): Promise<Connection> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const client = new Client({ name: "reflexion", version: manifest().version });
  let log = "";
  try {
    const transport = await transportFor(server, (text) => {
      log = (log + text).slice(-KEPT_LOG_CHARS);
    });
    await client.connect(transport, { signal });
    const listed: Listed[] = [];
    const cursors = new Set<string | undefined>();
    let cursor: string | undefined;
    while (client.getServerCapabilities()?.tools && !cursors.has(cursor)) {
      cursors.add(cursor);
      const page = await client.listTools({ cursor }, { signal });
      listed.push(...page.tools);
      cursor = page.nextCursor;
    }
    return { name, client, listed };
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
  return parts.join("\n") || (structuredContent ? JSON.stringify(structuredContent) : "");
}

function toTool(client: Client, { name, description, inputSchema }: Listed): Tool {
  return {
    description,
    inputSchema: { jsonSchema: inputSchema },
    async execute(input: Record<string, unknown>, { abortSignal: signal }: ToolControls) {
      // The run's own timeout is in the signal.
      const result = await client.callTool(
        { name, arguments: replaceBigInts(input, markDigits) },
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
  const all = connections.flatMap(({ name: server, client, listed }) =>
    listed.map((each) => ({ server, name: each.name, tool: toTool(client, each) })),
  );
  const failure = settled.find((each) => each.status === "rejected");
  if (failure || all.length === 0) {
    await close();
    throw (
      failure?.reason ?? usageError(`The servers of ${source} have no tools. Name one that has.`)
    );
  }

  const tools = new Map<string, Tool>();
  for (const { server, name, tool } of all) {
    const shared = all.some((other) => other.tool !== tool && other.name === name);
    const wanted = (shared ? `${server}_${name}` : name).replace(/[^\w-]/g, "_").slice(-60);
    tools.set(tools.has(wanted) ? `${wanted}_${tools.size}` : wanted, tool);
  }
  return { tools: Object.fromEntries(tools), close };
}
