export type Preset = "claude" | "codex" | "gemini" | "cursor" | "pi";

/**
 * How to run each coding agent without a terminal. All read the prompt on standard input, print
 * JSON lines, and are let edit and run commands in the scratch tree, which none of them has been
 * told to trust.
 */
export const PRESETS: Record<Preset, string> = {
  claude: "claude -p --output-format stream-json --verbose --permission-mode acceptEdits",
  codex: "codex exec --json --sandbox workspace-write -",
  gemini: "gemini --approval-mode yolo --skip-trust --output-format stream-json",
  cursor: "cursor-agent -p --output-format stream-json --trust --force",
  pi: "pi -p --mode json --no-session",
};
