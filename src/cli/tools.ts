import type { Tools } from "../agents/tools.js";
import type { Flags } from "./flags.js";

/** Keeps the MCP servers up while `work` lasts. Their config may hold keys, so a run stores only its path. */
export async function usingTools<T>(
  { mcpConfig }: Flags,
  work: (tools?: Tools) => Promise<T>,
): Promise<T> {
  if (!mcpConfig) return work();
  const { tools, close } = await (await import("../agents/mcp.js")).connectMcp(mcpConfig);
  return work(tools).finally(close);
}
