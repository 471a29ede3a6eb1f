import { hasCode } from "../core/errors.js";
import { promptTokens } from "../core/metered-call.js";
import type { Message, Reply, ToolSpec } from "../core/model.js";
import type { Context } from "../core/roles.js";
import { clip } from "../core/text.js";
import { delimit, type Prompt, toMessages } from "../prompts/prompt.js";

const OLD_OBSERVATION_CHARS = 200;
const MAX_SHRINKS = 4;
/** For a chat template's own tokens. */
const TURN_TOKENS = 12;
/** Stops a model from inventing the result of its own action. */
const STOP = ["\nObservation:"];

/** What the model said, and what it got back: a result for each native call, or else one text. */
interface ModelTurn {
  reply: Pick<Reply, "text" | "toolCalls" | "echo">;
  observations: readonly string[];
}

export interface Conversation {
  system: string | undefined;
  opening: Prompt;
  turns: ModelTurn[];
  /** Follows each observation in text. */
  reminder?: string;
  /** Set for native calls. */
  tools?: readonly ToolSpec[];
}

function messagesOf(
  { reply: { text, toolCalls, echo }, observations }: ModelTurn,
  most: number,
  reminder = "",
): Message[] {
  const shown = observations.map((observation) => clip(observation, most));
  if (!toolCalls) {
    const observation = delimit({ label: "Observation", text: shown.join("\n") });
    return [
      { role: "assistant", content: text.trim() || "…" },
      { role: "user", content: `${observation}\n${reminder}`.trim() },
    ];
  }
  return [
    { role: "assistant", content: text, toolCalls, echo },
    ...toolCalls.map(
      ({ id, name }, index): Message => ({
        role: "tool",
        content: shown[index] ?? "",
        resultOf: { id, name },
      }),
    ),
  ];
}

/** Old observations are shortened first, then old turns dropped whole, and the latest shortened last. */
function fit({ system, opening, turns, reminder, tools }: Conversation, room: number): Message[] {
  const head = toMessages(system, opening, room / 2);
  const size = (messages: Message[]): number => promptTokens({ messages }) + TURN_TOKENS;
  const rendered = turns.map((turn) => messagesOf(turn, Number.POSITIVE_INFINITY, reminder));
  const headTokens = promptTokens({ messages: head, tools });
  let excess = rendered.reduce((sum, messages) => sum + size(messages), headTokens) - room;
  const replace = (index: number, messages: Message[]): void => {
    excess += size(messages) - size(rendered[index] as Message[]);
    rendered[index] = messages;
  };
  const last = turns.length - 1;
  for (let index = 0; index < last && excess > 0; index++) {
    replace(index, messagesOf(turns[index] as ModelTurn, OLD_OBSERVATION_CHARS));
  }
  for (let index = 0; index < last && excess > 0; index++) replace(index, []);
  const latest = turns[last];
  let most = Math.max(0, ...(latest?.observations.map(({ length }) => length) ?? []));
  while (latest && excess > 0 && most > OLD_OBSERVATION_CHARS) {
    most = Math.floor(most * 0.7);
    replace(last, messagesOf(latest, most, reminder));
  }
  return [...head, ...rendered.flat()];
}

/** The model's next turn. What the provider finds too long is shortened, and sent again. */
export async function converse(
  context: Context,
  name: string,
  conversation: Conversation,
): Promise<Reply> {
  const { tools } = conversation;
  let messages = fit(conversation, await context.promptRoom());
  for (let shrinks = 0; ; shrinks++) {
    try {
      const constantLength = conversation.system?.length;
      const call = { messages, constantLength, ...(tools ? { tools } : { stop: STOP }) };
      return await context.generate(shrinks === 0 ? name : `${name}-shortened-${shrinks}`, call);
    } catch (error) {
      if (!hasCode(error, "context-overflow") || shrinks === MAX_SHRINKS) throw error;
      const sent = promptTokens({ messages, tools });
      messages = fit(conversation, sent * 0.6);
      if (promptTokens({ messages, tools }) >= sent) throw error;
    }
  }
}
