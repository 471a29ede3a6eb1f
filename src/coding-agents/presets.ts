export type Preset = "claude" | "codex" | "gemini" | "cursor" | "pi";

/** How an agent is started in one tree. */
export interface Launch {
  command: string;
  env?: Record<string, string>;
  /** The only commands that it may run unasked, if it is held to some. */
  allowed?: string[];
}

interface AgentPreset {
  launch(checks: readonly string[]): Launch;
  reportsDollars: boolean;
}

/**
 * Claude Code asks before a command, and with no terminal is refused, so each check gets a rule.
 * The rules go as JSON in a variable: `--allowedTools` splits its text, and could make a rule of a
 * word within a check.
 */
function claude(checks: readonly string[]): Launch {
  const command = "claude -p --output-format stream-json --verbose --permission-mode acceptEdits";
  if (process.platform === "win32") return { command };
  const env: Record<string, string> = {};
  const allowed = checks.map((check, index) => {
    // In a rule, a star stands for any text, and a pipe never matches.
    if (!/[*|]/.test(check)) return check.trim();
    const variable = `REFLEXION_AGENT_CHECK_${index + 1}`;
    env[variable] = check;
    return `sh -c "$${variable}"`;
  });
  const allow = allowed.map((each) => `Bash(${each.replace(/[\\()]/g, "\\$&")})`);
  env.REFLEXION_AGENT_SETTINGS = JSON.stringify({ permissions: { allow } });
  return { command: `${command} --settings "$REFLEXION_AGENT_SETTINGS"`, env, allowed };
}

const always = (command: string) => (): Launch => ({ command });

/**
 * How to run each coding agent without a terminal. All read the prompt on standard input, print
 * JSON lines, and are let edit and run the checks in the scratch tree, which none of them has been
 * told to trust.
 */
export const PRESETS: Record<Preset, AgentPreset> = {
  claude: { launch: claude, reportsDollars: true },
  codex: { launch: always("codex exec --json --sandbox workspace-write -"), reportsDollars: false },
  gemini: {
    launch: always("gemini --approval-mode yolo --skip-trust --output-format stream-json"),
    reportsDollars: false,
  },
  cursor: {
    launch: always("cursor-agent -p --output-format stream-json --trust --force"),
    reportsDollars: false,
  },
  pi: { launch: always("pi -p --mode json --no-session"), reportsDollars: true },
};
