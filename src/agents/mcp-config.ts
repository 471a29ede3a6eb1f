import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { checkFields, type Rule, TEXT } from "../core/rules.js";

/** All of a server's tools, none, or those with these names. */
export type ToolChoice = boolean | string[];

/**
 * A program that speaks MCP on its standard streams, or the URL of a server. Calls to the tools in
 * `needsApproval` wait for a person. `readOnly` takes the place of the server's own hints.
 */
export type McpServer =
  | {
      command: string;
      args?: string[];
      env?: Record<string, string>;
      cwd?: string;
      readOnly?: ToolChoice;
      needsApproval?: ToolChoice;
    }
  | {
      url: string;
      type?: string;
      headers?: Record<string, string>;
      readOnly?: ToolChoice;
      needsApproval?: ToolChoice;
    };

export interface McpConfig {
  mcpServers: Record<string, McpServer>;
}

const isScalar = (value: unknown): boolean =>
  ["string", "number", "boolean"].includes(typeof value);
const VALUES: Rule = [
  "an object of texts",
  (value) => isRecord(value) && Object.values(value).every(isScalar),
];
const CHOICE: Rule = [
  "true, false or a list of tool names",
  (value) => typeof value === "boolean" || (Array.isArray(value) && value.every(TEXT[1])),
];
const RULES: Record<string, Rule> = {
  command: TEXT,
  args: ["a list of texts", (args) => Array.isArray(args) && args.every(isScalar)],
  env: VALUES,
  cwd: TEXT,
  url: TEXT,
  type: TEXT,
  headers: VALUES,
  readOnly: CHOICE,
  needsApproval: CHOICE,
};

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`. */
function expand(value: unknown, where: string): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, where));
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, expand(item, where)]),
    );
  }
  return `${value}`.replace(
    /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g,
    (_, name: string, fallback?: string) => {
      const found = process.env[name] ?? fallback;
      if (found !== undefined) return found;
      throw usageError(`${where} uses the variable ${name}, which is not set. Set it.`);
    },
  );
}

/** The enabled servers of a config. Other clients' own settings are ignored. */
export function serversOf(config: unknown, source: string): [name: string, server: McpServer][] {
  const listed = isRecord(config) && (config.mcpServers ?? config.servers);
  const enabled = Object.entries(isRecord(listed) ? listed : {}).filter(
    ([, server]) => !isRecord(server) || server.disabled !== true,
  );
  if (enabled.length === 0) {
    throw usageError(
      `${source} names no server. Write { "mcpServers": { "NAME": { "command": "…", "args": [] } } }.`,
    );
  }
  return enabled.map(([name, server]) => {
    const where = `The server "${name}" in ${source}`;
    if (!isRecord(server) || !(server.command || server.url))
      throw usageError(`${where} needs a "command" or a "url".`);
    const known = Object.fromEntries(
      Object.entries(server).filter(([key, value]) => Object.hasOwn(RULES, key) && value !== null),
    );
    checkFields(known, RULES, `mcpServers.${name}.`);
    const { readOnly, needsApproval, ...texts } = known;
    return [name, { ...(expand(texts, where) as object), readOnly, needsApproval } as McpServer];
  });
}
