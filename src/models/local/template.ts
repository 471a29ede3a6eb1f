import { Template } from "@huggingface/jinja";
import { messageOf, ReflexionError } from "../../core/errors.js";
import type { Message, ModelRequest } from "../../core/model.js";
import { escapeRegExp } from "../../core/text.js";
import { asFunction, plainInputOf } from "../tool-calls.js";
import { writeCall } from "./tool-tags.js";

export const THOUGHT_END = "</think>";
const OPEN_THOUGHT = /<think>\s*$/;
/** What a seeded call is told, so that its reply is the same on any day. */
const FIXED_DATE = "01 January 2026";
/** Words that SmolLM3's template obeys in a system message. */
const SWITCHES = ["/think", "/no_think", "/system_override"];
/** A noncharacter. It follows the first character of a special token that is only quoted. */
const QUOTED = "\uFDD0";

/** A part of a prompt. Special tokens are read only where it is not `literal`. */
export interface Piece {
  text: string;
  literal: boolean;
}

export interface ChatTemplate {
  /** Whether the model can think in <think> tags. */
  thinks: boolean;
  takesTools: boolean;
  /** What closes a thought, up to where the answer starts. */
  afterThought: string;
  /** Ends inside an open thought if `thinking`, and otherwise where the answer starts. */
  render(request: ModelRequest, thinking: boolean): Piece[];
}

/** What a template is rendered with, of a model's vocabulary. */
export interface Vocabulary {
  specialTokens: readonly string[];
  bos: string;
  eos: string;
}

/**
 * A model's own chat template, if it has a thinking mode or tool calls in a form that we can read.
 * Both are found by rendering it, as templates mention what their models cannot do.
 */
export function chatTemplate(source: string, vocabulary: Vocabulary): ChatTemplate | undefined {
  const render = renderer(source, vocabulary);
  const probe = (values: object): string => {
    try {
      return render({ messages: [{ role: "user", content: "Hi" }], ...values });
    } catch {
      return "";
    }
  };
  const unthinking = probe({ enable_thinking: false });
  const closing = /<\/think>\s*$/.exec(unthinking)?.[0];
  const thinks = closing !== undefined || OPEN_THOUGHT.test(unthinking);
  const tools = [asFunction({ name: "probe", description: "", inputSchema: { type: "object" } })];
  const takesTools = /<tool_call>\s*\{+"name"/.test(probe({ tools }));
  if (!thinks && !takesTools) return undefined;

  const call = { id: "1", name: "earlier_call", input: {} };
  const chat: Message[] = [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "", toolCalls: [call] },
    { role: "tool", content: "Done", resultOf: call },
  ];
  const writesCalls = probe({ tools, messages: turnsOf(chat, true) }).includes(call.name);
  const afterThought = `\n${closing ?? `${THOUGHT_END}\n\n`}`;
  const quote = quoter([...vocabulary.specialTokens, ...SWITCHES]);
  return {
    thinks,
    takesTools,
    afterThought,
    render({ messages, tools, seed }, thinking) {
      let text = render({
        messages: turnsOf(quote(messages), writesCalls),
        ...(tools?.length && { tools: quote(tools).map(asFunction) }),
        enable_thinking: thinking,
        fixed_date: seed === undefined ? "" : FIXED_DATE,
      });
      if (thinking !== OPEN_THOUGHT.test(text.slice(-20)))
        text += thinking ? "<think>\n" : afterThought;
      const parts = text.split(new RegExp(`(.)${QUOTED}`, "su"));
      return parts.map((text, index) => ({ text, literal: index % 2 === 1 }));
    },
  };
}

function renderer(source: string, { bos, eos }: Vocabulary): (values: object) => string {
  const adapted = source
    .replace(/strftime_now\([^)]*\)/g, "(fixed_date or $&)")
    .replaceAll("tool | string", "tool | tojson"); // the engine has no text form of an object
  let template: Template | undefined;
  return (values) => {
    try {
      template ??= new Template(adapted);
      return template.render({
        add_generation_prompt: true,
        bos_token: bos,
        eos_token: eos,
        ...values,
      });
    } catch (cause) {
      const message = `The model's chat template refuses these messages: ${messageOf(cause)}. Change them, or use another model.`;
      throw new ReflexionError("model", message, { cause });
    }
  };
}

/** Makes the function that marks these words in every string of a JSON value. */
function quoter(words: readonly string[]): <T>(value: T) => T {
  const escaped = words.map(escapeRegExp);
  const start = new RegExp(`(?=${escaped.join("|")}).`, "gsu");
  return (value) =>
    JSON.parse(JSON.stringify(value).replaceAll(QUOTED, "").replace(start, `$&${QUOTED}`));
}

/**
 * Messages as templates take them. System messages become one, as some templates drop all but the
 * first. Unless the template `writesCalls`, earlier calls are written into their turn's text.
 */
function turnsOf(messages: readonly Message[], writesCalls: boolean): object[] {
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const turns = messages
    .filter(({ role }) => role !== "system")
    .map(({ role, content, toolCalls }) => {
      if (!toolCalls) return { role, content };
      const calls = toolCalls.map((call) => ({ name: call.name, arguments: plainInputOf(call) }));
      if (writesCalls) {
        const functions = calls.map((call) => ({ type: "function", function: call }));
        return { role, content: content.trim(), tool_calls: functions };
      }
      const written = calls.map((call) => writeCall(call.name, call.arguments));
      return { role, content: [content.trim(), ...written].join("\n").trim() };
    });
  return system.length > 0 ? [{ role: "system", content: system.join("\n\n") }, ...turns] : turns;
}
