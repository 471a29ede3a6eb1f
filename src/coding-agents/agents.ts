// What each coding agent calls its events, where it keeps its hooks, and what it reads from them.

export type AgentName = "claude" | "codex" | "gemini" | "cursor";

/** What a hook has to say. */
export interface HookAnswer {
  /** At a prompt, for the model. */
  context?: string;
  /** At the end of a turn: why the agent must go on. */
  reason?: string;
  /** For the user. */
  message?: string;
}

interface CodingAgent {
  title: string;
  /** From the project's folder. */
  settingsFile: string;
  promptEvent: string;
  stopEvent: string;
  /** Whether it has a way to show the user a hook's message. */
  showsMessages: boolean;
  /** An item of an event's list in the settings. */
  entry(command: string, seconds: number): object;
  output(answer: HookAnswer): object;
  /** What the user must still do before the hooks run. */
  approval: string;
  /** How to give it our MCP server, which `command` starts. */
  addMcp(command: string): string;
}

const grouped = (command: string, timeout: number): object => ({
  hooks: [{ type: "command", command, timeout }],
});

const usualOutput =
  (hookEventName: string) =>
  ({ context, reason, message }: HookAnswer): object => ({
    ...(context && { hookSpecificOutput: { hookEventName, additionalContext: context } }),
    ...(reason && { decision: "block", reason }),
    ...(message && { systemMessage: message }),
  });

const LIKE_CLAUDE = {
  promptEvent: "UserPromptSubmit",
  stopEvent: "Stop",
  showsMessages: true,
  entry: grouped,
  output: usualOutput("UserPromptSubmit"),
};

export const AGENTS: Record<AgentName, CodingAgent> = {
  claude: {
    ...LIKE_CLAUDE,
    title: "Claude Code",
    settingsFile: ".claude/settings.json",
    approval: "Start Claude Code again in this folder, and trust it. /hooks lists the two hooks.",
    addMcp: (command) => `claude mcp add reflexion -- ${command}`,
  },
  codex: {
    ...LIKE_CLAUDE,
    title: "Codex",
    settingsFile: ".codex/hooks.json",
    approval:
      "Start Codex in this folder, trust the project, and approve the two hooks in /hooks. Until then it skips them.",
    addMcp: (command) => `codex mcp add reflexion -- ${command}`,
  },
  gemini: {
    title: "Gemini CLI",
    settingsFile: ".gemini/settings.json",
    promptEvent: "BeforeAgent",
    stopEvent: "AfterAgent",
    showsMessages: true,
    entry: (command, seconds) => grouped(command, seconds * 1000),
    output: usualOutput("BeforeAgent"),
    approval: "Start Gemini CLI again in this folder, and trust it. It warns once of new hooks.",
    addMcp: (command) => `gemini mcp add reflexion ${command}`,
  },
  cursor: {
    title: "Cursor",
    settingsFile: ".cursor/hooks.json",
    promptEvent: "beforeSubmitPrompt",
    stopEvent: "stop",
    showsMessages: false,
    entry: (command, timeout) => ({ command, timeout }),
    output: ({ context, reason }) => ({
      ...(context && { continue: true, additional_context: context }),
      ...(reason && { followup_message: reason }),
    }),
    approval: "Open this folder in Cursor, and trust the workspace.",
    addMcp: (command) => `add a server that runs \`${command}\` to .cursor/mcp.json`,
  },
};

const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

export function isAgentName(name: string): name is AgentName {
  return Object.hasOwn(AGENTS, name);
}

export const notAnAgent = (name: string): string =>
  `${JSON.stringify(name)} is no agent with hooks. Name one of ${AGENT_NAMES.join(", ")}.`;
