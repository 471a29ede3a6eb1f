// What coding agents say that they have spent.
import { addUsage, costOf, NO_USAGE, tokensOf, type Usage } from "../core/budget.js";
import { isRecord } from "../core/codec.js";
import type { Price } from "../core/model.js";
import { at, textAt } from "./json-paths.js";

/** The keys that add up to each count. Counts are in this form if they have its first `input` and `output`. */
interface Form {
  input: string[];
  output: string[];
  cacheRead: string;
  cacheWrite?: string;
  /** What this has beyond the input is output. */
  total?: string;
}

/** For an agent whose input is without what was cached. */
function cacheApart(input: string, output: string, cacheRead: string, cacheWrite: string): Form {
  return { input: [input, cacheRead, cacheWrite], output: [output], cacheRead, cacheWrite };
}

const CODEX: Form = {
  input: ["input_tokens"],
  output: ["output_tokens"],
  cacheRead: "cached_input_tokens",
  cacheWrite: "cache_write_input_tokens",
};
const CLAUDE_MODEL = cacheApart(
  "inputTokens",
  "outputTokens",
  "cacheReadInputTokens",
  "cacheCreationInputTokens",
);
const CLAUDE = cacheApart(
  "input_tokens",
  "output_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
);
const CURSOR = cacheApart("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens");
/** Its thoughts are in the total alone. */
const GEMINI: Form = {
  input: ["input_tokens"],
  output: ["output_tokens"],
  cacheRead: "cached",
  total: "total_tokens",
};
const GEMINI_MODEL: Form = {
  input: ["tokens.prompt", "tokens.tool"],
  output: ["tokens.candidates", "tokens.thoughts"],
  cacheRead: "tokens.cached",
};
const PI = cacheApart("input", "output", "cacheRead", "cacheWrite");

interface Report {
  counts: unknown[];
  forms: Form[];
  usd?: unknown;
  /** Set if the report is all that this session has spent so far. */
  session?: string;
}

const valuesOf = (value: unknown): unknown[] => (isRecord(value) ? Object.values(value) : []);

function reportIn(event: Record<string, unknown>): Report | undefined {
  const { type, usage, stats, total_cost_usd: usd } = event;
  if (type === "turn.completed") return { counts: [usage], forms: [CODEX] };
  if (type === "result" && stats) return { counts: [stats], forms: [GEMINI] };
  if (type === "result") {
    // Claude Code's `usage` leaves out its subagents, and its calls to shorten the history.
    const counts = valuesOf(event.modelUsage);
    return counts.length > 0
      ? { counts, forms: [CLAUDE_MODEL], usd, session: textAt(event, "session_id") }
      : { counts: [usage ?? event], forms: [CLAUDE, CURSOR], usd };
  }
  if (at(stats, "models")) return { counts: valuesOf(at(stats, "models")), forms: [GEMINI_MODEL] };
  // pi repeats these in later events, and gives 0 for a price that it does not know.
  if (type !== "message_end" || at(event, "message.role") !== "assistant") return undefined;
  const own = at(event, "message.usage");
  return { counts: [own], forms: [PI], usd: at(own, "cost.total") || undefined };
}

const isCount = (value: unknown): value is number => Number.isFinite(value) && Number(value) >= 0;

/** Undefined if the counts are in none of the forms. */
function usageIn(counts: unknown, forms: Form[], price: Price | undefined): Usage | undefined {
  const form = forms.find(({ input, output }) =>
    [input, output].every(([first = ""]) => isCount(at(counts, first))),
  );
  if (!form) return undefined;
  const sum = (...paths: (string | undefined)[]): number =>
    paths
      .map((path) => path && at(counts, path))
      .filter(isCount)
      .reduce((total, count) => total + count, 0);
  const inputTokens = sum(...form.input);
  const outputTokens = Math.max(sum(...form.output), sum(form.total) - inputTokens);
  const tokens = { inputTokens, outputTokens, cachedInputTokens: sum(form.cacheRead) };
  // These are totals of many prompts, of which none need be long.
  const usual = price && { ...price, longPrompt: undefined };
  const usd = costOf({ ...tokens, cacheWriteTokens: sum(form.cacheWrite) }, usual);
  return { calls: 0, ...tokens, usd };
}

/** A total that has fallen was started anew. */
function growthOf(total: Usage, earlier: Usage | undefined): Usage {
  if (!earlier || tokensOf(total) < tokensOf(earlier)) return total;
  const more = (key: "inputTokens" | "outputTokens" | "cachedInputTokens" | "usd"): number =>
    Math.max(0, (total[key] ?? 0) - (earlier[key] ?? 0));
  return {
    calls: total.calls,
    inputTokens: more("inputTokens"),
    outputTokens: more("outputTokens"),
    cachedInputTokens: more("cachedInputTokens"),
    usd: total.usd === null ? null : more("usd"),
  };
}

const ONE_CALL: Usage = { ...NO_USAGE, calls: 1 };

/** Adds up an agent's reports. One serves all its runs, as a later run may resume a session. */
export class AgentUsage {
  private readonly sessions = new Map<string | undefined, Usage>();
  private usage: Usage | undefined;
  private hasUnread = false;

  /** `price` is for an agent that reports tokens but no dollars. */
  constructor(private readonly price: Price | undefined) {}

  read(event: Record<string, unknown>): void {
    const report = reportIn(event);
    if (!report) return;
    const { counts, forms, usd, session } = report;
    const parts = counts.flatMap((each) => usageIn(each, forms, this.price) ?? []);
    this.hasUnread ||= parts.length < counts.length;
    const spent = { ...parts.reduce(addUsage, ONE_CALL), ...(isCount(usd) && { usd }) };
    // Zeros are what an agent reports when it has crashed, or its provider gave no counts.
    if (!tokensOf(spent) && !spent.usd) return;
    const added = growthOf(spent, this.sessions.get(session));
    if (session) this.sessions.set(session, spent);
    this.usage = addUsage(this.usage ?? NO_USAGE, added);
  }

  /** What was reported since this was last called, and whether that is all that was spent. */
  take(): { usage: Usage | undefined; isWhole: boolean } {
    const { usage, hasUnread } = this;
    this.usage = undefined;
    this.hasUnread = false;
    return { usage, isWhole: usage !== undefined && !hasUnread };
  }
}
