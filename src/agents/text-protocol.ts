import { isRecord } from "../core/codec.js";
import type { ToolCall, ToolSpec } from "../core/model.js";
import { toJson } from "../core/text.js";
import { findJson, unfence, unwrapToolCall } from "../prompts/json.js";

/** A label at the start of a line, as models vary it: `Action:`, `**Action 2:**`, `- action:`. */
const label = (words: string): RegExp =>
  new RegExp(`^[ \\t>#*-]{0,6}(?:${words})(?: ?\\d{1,3})?\\*{0,2}:\\*{0,2}[ \\t]*`, "im");

const THOUGHT = label("thought");
const ACTION = label("action");
const INPUT = label("action input|input|arguments");
const ANSWER = label("(?:final )?answer");
const OBSERVATION = label("observation");
const NEXT_STEP = label("observation|thought|action|(?:final )?answer");
const NO_ACTION = /^(?:none|n\/a)?\.?$/i;

/** A reply of the text protocol, up to the end of its first action or answer. */
interface ParsedTurn {
  thought: string;
  action?: string;
  answer?: string;
}

/** Whatever follows an action was written without its result, and is discarded. */
export function readTurn(reply: string): ParsedTurn {
  const marks = [ACTION, ANSWER, OBSERVATION].map((pattern) => pattern.exec(reply));
  const [first] = marks.filter((mark) => mark !== null).sort((a, b) => a.index - b.index);
  const thought = reply.slice(0, first?.index).replace(THOUGHT, "").trim();
  if (!first) return THOUGHT.test(reply) ? { thought } : { thought: "", answer: thought };
  const rest = reply.slice(first.index + first[0].length);
  if (first === marks[1]) return { thought, answer: rest.trim() };
  if (first === marks[2]) return { thought };
  const action = rest.slice(0, NEXT_STEP.exec(rest)?.index);
  const next = rest.slice(action.length);
  // A model that has learned to write "Action:" in every turn writes it before its answer too.
  if (NO_ACTION.test(action.trim()) && next.search(ANSWER) === 0)
    return { thought, answer: next.replace(ANSWER, "").trim() };
  return { thought, action: action.trim() };
}

/** The turn as the model should have written it, which is what it sees later. */
export function writeTurn(thought: string, action: string): string {
  return `${thought ? `Thought: ${thought}\n` : ""}Action: ${action}`;
}

/** The one field that bare text can fill, as in `search[Paris]`. */
export function soleField(tool: ToolSpec | undefined): string | undefined {
  const { properties = {}, required = [] } = (tool?.inputSchema ?? {}) as {
    properties?: Record<string, { type?: string }>;
    required?: string[];
  };
  const names = required.length > 0 ? required : Object.keys(properties);
  return names.length === 1 && properties[names[0] as string]?.type === "string"
    ? names[0]
    : undefined;
}

/** Reads `name {json}`, `name[text]`, `name(…)`, a name with an `Action Input:`, or a call as JSON. */
export function readCall(action: string, tools: readonly ToolSpec[]): Omit<ToolCall, "id"> {
  const text = unfence(action).replace(/^`([^`]*)`/, "$1");
  const whole = text.startsWith("{") ? findJson(text)[0] : undefined;
  if (isRecord(whole) && typeof whole.name === "string") {
    const input = unwrapToolCall(whole);
    return { name: whole.name, input: input === whole ? {} : input };
  }
  const [written = ""] = /^[\w-]*/.exec(text) ?? [];
  const tool =
    tools.find(({ name }) => name === written) ??
    tools.find(({ name }) => name.toLowerCase() === written.toLowerCase());
  const name = tool?.name ?? written;
  const rest = text
    .slice(written.length)
    .replace(INPUT, "")
    .replace(/^\s*:?\s*/, "");
  const json = /^(\W|json){0,12}?\{/.test(rest) ? findJson(rest)[0] : undefined;
  if (json) return { name, input: json };
  const [line = ""] = rest.split("\n");
  const bare = line
    .trim()
    .replace(/^[[(](.*)[\])]\.?$/, "$1")
    .trim();
  if (!bare) return { name, input: {} };
  const field = soleField(tool);
  if (!field || bare.startsWith("{")) return { name, input: bare };
  const value = bare.startsWith(`${field}=`) ? bare.slice(field.length + 1) : bare;
  return { name, input: { [field]: value.replace(/^(["'])(.*)\1$/, "$2") } };
}

export function describeTools(tools: readonly ToolSpec[]): string {
  return tools
    .map((tool) => {
      const field = soleField(tool);
      const simple = field && Object.keys(tool.inputSchema.properties as object).length === 1;
      return simple
        ? `${tool.description}\nAction: ${tool.name} {"${field}": "…"}`
        : `${tool.description} Its input's schema: ${toJson(tool.inputSchema)}\nAction: ${tool.name} {…}`;
    })
    .join("\n\n");
}
