// What coding agents print as JSON: their progress and their errors.
import { isRecord, parseJson } from "../core/codec.js";
import { clip } from "../core/text.js";
import type { AgentUsage } from "./agent-usage.js";
import { at, textAt } from "./json-paths.js";

const MAX_EVENT_CHARS = 8_000_000;

/** `warned` is the last error that the agent printed on its way. */
function errorIn(event: Record<string, unknown>, warned: string | undefined): string | undefined {
  const isError =
    event.is_error === true ||
    event.type === "turn.failed" ||
    (event.type === "result" && event.status === "error") ||
    (event.type === undefined && isRecord(event.error)) ||
    (event.type === "message_end" && at(event, "message.stopReason") === "error");
  if (!isError) return undefined;
  const listed = [event.errors]
    .flat()
    .flatMap((each) => textAt({ each }, "each", "each.message") ?? []);
  const cause =
    listed.join("\n") || textAt(event, "error.message", "error", "message.errorMessage", "result");
  return cause ?? warned ?? textAt(event, "subtype") ?? "It gave no reason.";
}

/** What the agent says or does, for a person who follows the run. */
function progressIn(event: Record<string, unknown>): string {
  const { type } = event;
  const action = (tool: unknown, input: unknown): string =>
    `→ ${clip(textAt(input, "command", "file_path", "path", "pattern") ?? `${tool}`, 200)}\n`;
  if (type === "item.started" && at(event, "item.command")) return action("", event.item);
  if (type === "item.completed" && at(event, "item.type") === "agent_message")
    return `${at(event, "item.text")}\n`;
  if (event.subtype === "permission_denied") return "  It was not allowed to.\n";
  if (type === "tool_use") return action(event.tool_name, event.parameters);
  if (type === "message" && event.role === "assistant") return textAt(event, "content") ?? "";
  const parts =
    at(event, "message.role") === "assistant" ? at(event, "message.content") : undefined;
  if (!Array.isArray(parts) || (type !== "assistant" && type !== "message_end")) return "";
  return parts
    .map((part) =>
      at(part, "name")
        ? action(part.name, part.input ?? part.arguments)
        : at(part, "text")
          ? `${part.text}\n`
          : "",
    )
    .join("");
}

/** Reads an agent's standard output as it comes. What is no JSON is passed on as it is. */
export class AgentOutput {
  /** Set if it reported that it failed. */
  error: string | undefined;
  /** Whether any of it was JSON. */
  hasEvents = false;
  private warned: string | undefined;
  private partLine = "";
  /** The lines so far of an object that is printed over several. */
  private partObject = "";

  constructor(
    private readonly usage: AgentUsage,
    private readonly onProgress: (text: string) => void,
  ) {}

  push(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.partLine + lines[0];
    this.partLine = (lines.pop() ?? "").slice(0, MAX_EVENT_CHARS);
    for (const line of lines) this.readLine(line.trimEnd());
  }

  end(): void {
    if (this.partLine) this.push("\n");
  }

  private readLine(line: string): void {
    if (
      line === "{" ||
      (this.partObject && line !== "}" && this.partObject.length < MAX_EVENT_CHARS)
    ) {
      this.partObject += `${line}\n`;
      return;
    }
    const text = this.partObject + line;
    this.partObject = "";
    const event = parseJson(text);
    if (isRecord(event)) this.readEvent(event);
    else this.onProgress(`${text}\n`);
  }

  private readEvent(event: Record<string, unknown>): void {
    this.hasEvents = true;
    this.usage.read(event);
    if (event.type === "error") this.warned = textAt(event, "message");
    // pi tries a failed call again, and a later message then says how it ended.
    this.error =
      errorIn(event, this.warned) ?? (event.type === "message_end" ? undefined : this.error);
    const progress = progressIn(event) || textAt(event, "response");
    if (progress) this.onProgress(progress);
  }
}
