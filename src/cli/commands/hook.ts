// `reflexion-bundle.cts` comes here directly. An exit status of 2 would block the agent, so a fault is only told.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  AGENTS,
  type AgentName,
  type HookAnswer,
  isAgentName,
  notAnAgent,
} from "../../coding-agents/agents.js";
import { answerEvent } from "../../coding-agents/answer-event.js";
import { type HookEvent, readEvent } from "../../coding-agents/event.js";
import { messageOf } from "../../core/errors.js";
import { EXIT, exitSoon } from "../exit.js";

function isJudgedElsewhere(agent: AgentName, { cwd, isFromCursor }: HookEvent): boolean {
  const scratchTree = process.env.REFLEXION_SCRATCH_ROOT;
  if (scratchTree && `${resolve(cwd)}/`.startsWith(`${scratchTree}/`)) return true;
  const theirs = join(cwd, AGENTS.cursor.settingsFile);
  return (
    agent !== "cursor" &&
    isFromCursor &&
    existsSync(theirs) &&
    readFileSync(theirs, "utf8").includes(" hook cursor")
  );
}

async function answer(agent: AgentName): Promise<HookAnswer> {
  try {
    const event = readEvent(readFileSync(0, "utf8"));
    if (isJudgedElsewhere(agent, event)) return {};
    return await answerEvent({
      event,
      showsMessages: AGENTS[agent].showsMessages,
      settings: async () => (await import("../hook-settings.js")).hookSettings(event.cwd),
    });
  } catch (error) {
    return { message: `Reflexion is not checking this turn: ${messageOf(error)}` };
  }
}

export async function hook([agent = ""]: readonly string[]): Promise<number> {
  if (!isAgentName(agent)) {
    process.stderr.write(`error: ${notAnAgent(agent)}\n`);
    return EXIT.failed;
  }
  const said = await answer(agent);
  const { output, showsMessages } = AGENTS[agent];
  if (said.message && !showsMessages) process.stderr.write(`${said.message}\n`);
  process.stdout.write(`${JSON.stringify(output(said))}\n`);
  return EXIT.passed;
}

export async function start(words: readonly string[]): Promise<void> {
  process.exitCode = await hook(words);
  exitSoon();
}
