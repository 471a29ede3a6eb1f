import { REACT_OPTIONS } from "../agents/options.js";
import { react } from "../agents/react.js";
import type { Tools } from "../agents/tools.js";
import { defineCritic } from "../core/critic-traits.js";
import { usageError } from "../core/errors.js";
import type { Actor, Critic } from "../core/roles.js";
import { agreement } from "../critics/agreement.js";
import { approval } from "../critics/approval.js";
import { allOf } from "../critics/combinators.js";
import { command, printedBy } from "../critics/command.js";
import { human } from "../critics/human.js";
import { rubric } from "../critics/rubric.js";
import { optionsFrom } from "./flag.js";
import type { Flags } from "./flags.js";
import type { Inputs } from "./inputs.js";

function agreementOf(
  { agree, agreeBy }: Flags,
  row: unknown,
): Critic<unknown, unknown> | undefined {
  if (agreeBy === undefined) return agree === undefined ? undefined : agreement({ lead: agree });
  if (agree === undefined) throw usageError("--agree-by says how to compare votes. Add --agree N.");
  const critic = agreement({ lead: agree, key: printedBy(agreeBy, { task: row }) });
  return defineCritic(critic, { identity: ["agreement", agree, agreeBy] });
}

/** The critics that the flags name, as one; undefined if they name none. */
export function criticOf(
  flags: Flags,
  criteria?: string,
  row?: unknown,
): Critic<unknown, unknown> | undefined {
  const critics: Critic<unknown, unknown>[] = (flags.check ?? []).map((line) =>
    command(line, { task: row }),
  );
  if (criteria) critics.push(rubric(criteria));
  const voting = agreementOf(flags, row);
  if (voting) critics.push(voting);
  if (flags.human) critics.push(human());
  if (flags.approval) critics.push(approval());
  return critics.length > 1 ? allOf(...critics) : critics[0];
}

export function agentOf(
  flags: Flags,
  { instructions, schema }: Inputs,
  tools?: Tools,
): Actor<unknown, string> | undefined {
  return tools && react({ ...optionsFrom(REACT_OPTIONS, flags), tools, instructions, schema });
}

/** Keeps the MCP servers up while `work` lasts. Their config may hold keys, so a run stores only its path. */
export async function usingTools<T>(
  { mcpConfig }: Flags,
  work: (tools?: Tools) => Promise<T>,
): Promise<T> {
  if (!mcpConfig) return work();
  const { tools, close } = await (await import("../agents/mcp.js")).connectMcp(mcpConfig);
  return work(tools).finally(close);
}
