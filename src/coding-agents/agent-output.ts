// What coding agents print as JSON: their progress, their usage and their errors.
import { addUsage, costOf, type Usage } from "../core/budget.js";
import { isRecord, parseJson } from "../core/codec.js";
import type { Price } from "../core/model.js";
import { clip } from "../core/text.js";

const MAX_EVENT_CHARS = 8_000_000;

/** The value at a path such as `item.type`. */
function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}
const textAt = (value: unknown, ...paths: string[]): string | undefined =>
  paths
    .map((path) => at(value, path))
    .find((found): found is string => typeof found === "string" && found !== "");
const sumAt = (value: unknown, ...paths: string[]): number =>
  paths.reduce((sum, path) => sum + Math.max(0, Number(at(value, path)) || 0), 0);

interface Spent {
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens: number;
  usd?: unknown;
}

function spentIn(event: Record<string, unknown>): Spent[] {
  const read = (
    from: unknown,
    input: string[],
    output: string[],
    cached: string[],
    usd?: unknown,
  ): Spent => ({
    inputTokens: sumAt(from, ...input),
    outputTokens: sumAt(from, ...output),
    cachedInputTokens: sumAt(from, ...cached),
    usd,
  });
  const { type, usage, stats, total_cost_usd: usd } = event;
  // Codex
  if (type === "turn.completed")
    return [read(usage, ["input_tokens"], ["output_tokens"], ["cached_input_tokens"])];
  // Claude Code, whose input is without what was cached
  if (type === "result" && (usage || usd !== undefined)) {
    const input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    return [read(usage, input, ["output_tokens"], ["cache_read_input_tokens"], usd)];
  }
  // Gemini CLI, as lines and as one object
  if (type === "result" && stats)
    return [read(stats, ["input_tokens"], ["output_tokens"], ["cached"])];
  if (isRecord(at(stats, "models")))
    return Object.values(at(stats, "models") as object).map(({ tokens }) =>
      read(tokens, ["prompt"], ["candidates", "thoughts"], ["cached"]),
    );
  // pi, which repeats these in later events, and gives 0 for a price that it does not know
  const own = type === "message_end" ? at(event, "message.usage") : undefined;
  return own
    ? [
        read(
          own,
          ["input", "cacheRead", "cacheWrite"],
          ["output"],
          ["cacheRead"],
          at(own, "cost.total") || undefined,
        ),
      ]
    : [];
}

function errorIn(event: Record<string, unknown>): string | undefined {
  const isError =
    event.is_error === true ||
    event.type === "turn.failed" ||
    (event.type === "result" && event.status === "error") ||
    (event.type === undefined && isRecord(event.error)) ||
    (event.type === "message_end" && at(event, "message.stopReason") === "error");
  if (!isError) return undefined;
  return (
    textAt(event, "error.message", "message.errorMessage", "result", "subtype") ??
    "It gave no reason."
  );
}

/** What the agent says or does, for a person who follows the run. */
function progressIn(event: Record<string, unknown>): string {
  const { type } = event;
  const action = (tool: unknown, input: unknown): string =>
    `→ ${clip(textAt(input, "command", "file_path", "path", "pattern") ?? `${tool}`, 200)}\n`;
  if (type === "item.started" && at(event, "item.command")) return action("", event.item);
  if (type === "item.completed" && at(event, "item.type") === "agent_message")
    return `${at(event, "item.text")}\n`;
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
  /** Undefined if the agent reported none. */
  usage: Usage | undefined;
  /** Set if it reported that it failed. */
  error: string | undefined;
  /** Whether any of it was JSON. */
  hasEvents = false;
  private partLine = "";
  /** The lines so far of an object that is printed over several. */
  private partObject = "";

  constructor(
    private readonly price: Price | undefined,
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
    for (const { usd, cachedInputTokens, ...tokens } of spentIn(event)) {
      const counts = { ...tokens, ...(cachedInputTokens > 0 && { cachedInputTokens }) };
      const usage = {
        calls: 1,
        ...counts,
        usd: typeof usd === "number" ? usd : costOf(counts, this.price),
      };
      this.usage = this.usage ? addUsage(this.usage, usage) : usage;
    }
    // pi tries a failed call again, and a later message then says how it ended.
    this.error = errorIn(event) ?? (event.type === "message_end" ? undefined : this.error);
    const progress = progressIn(event) || textAt(event, "response");
    if (progress) this.onProgress(progress);
  }
}
