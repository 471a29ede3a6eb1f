import { isRecord, parseJson } from "../core/codec.js";
import { AGENTS } from "./agents.js";

/** An agent's event, as far as we need it. */
export interface HookEvent {
  /** `other` includes the end of a turn that the user or an error cut short. */
  kind: "prompt" | "stop" | "other";
  session: string;
  cwd: string;
  prompt: string;
  /** The prompt is not the user's, as when a task in the background has ended. */
  isNotice: boolean;
  /** Codex names the turn, also in a prompt that the user gives in the middle of it. */
  turnId?: string;
  /** The file to which the agent adds as it works. */
  transcript?: string;
  /** Cursor also runs the hooks of Claude Code. */
  isFromCursor: boolean;
}

export function readEvent(text: string): HookEvent {
  const event = parseJson(text.trim());
  if (!isRecord(event) || typeof event.hook_event_name !== "string")
    throw new Error(
      "standard input holds no agent's event. `reflexion init` has the agent run this.",
    );
  const { hook_event_name: name, status = "completed", workspace_roots: roots } = event;
  const isAny = (key: "promptEvent" | "stopEvent"): boolean =>
    Object.values(AGENTS).some((agent) => agent[key] === name);
  const isStop = isAny("stopEvent") && status === "completed";
  return {
    kind: isAny("promptEvent") ? "prompt" : isStop ? "stop" : "other",
    session: `${event.conversation_id ?? event.session_id}`,
    cwd: `${event.cwd || (Array.isArray(roots) && roots[0]) || process.cwd()}`,
    // Gemini CLI puts what other hooks gave it before the user's words.
    prompt: `${event.prompt ?? ""}`.replace(/^<hook_context>[\s\S]*?<\/hook_context>/, "").trim(),
    isNotice: event.source === "system",
    turnId: event.turn_id ? `${event.turn_id}` : undefined,
    transcript: event.transcript_path ? `${event.transcript_path}` : undefined,
    isFromCursor: event.cursor_version !== undefined,
  };
}
