import { hasCode, ReflexionError } from "../core/errors.js";
import type { Message, Reply } from "../core/model.js";
import type { Context, ModelCall } from "../core/roles.js";
import { clip, commonLength, estimateTokens } from "../core/text.js";
import { unfence } from "./json.js";
import { type Prompt, toMessages } from "./prompt.js";

const MAX_ASKS = 3;
const MAX_SHRINKS = 4;

/** What a reply said, or why it cannot be read, in words that the model can act on. */
export type Reading<T> = { value: T } | { unreadable: string };

type Call = Omit<ModelCall, "messages" | "constantLength">;

export interface Question<T> extends Call {
  /** Names the calls in the journal. */
  name: string;
  /** Only our words and the user's own instructions go here. */
  system?: string;
  prompt: Prompt;
  /** The start of the prompt as it is for every task. The system prompt counts as such anyway. */
  constant?: Prompt;
  read(reply: Reply): Reading<T> | Promise<Reading<T>>;
}

/** Why a reply cannot be used whatever it was asked for; otherwise undefined. */
export function defectOf({ text, reasoning, finish }: Reply): string | undefined {
  if (finish === "length") return "it was cut off before its end, so be briefer";
  if (finish === "refusal") return "it was a refusal, or a content filter stopped it";
  if (text.trim()) return unfence(text) ? undefined : "its code block was empty";
  return reasoning?.trim()
    ? "it held only reasoning and no answer (if the server files answers as reasoning, fix its reasoning parser or use --thinking off)"
    : "it was empty";
}

/** Asks until a reply can be read, each time with the reason. Throws `unreadable` in the end. */
export async function ask<T>(context: Context, question: Question<T>): Promise<T> {
  const { name, system, prompt, constant = [], read, ...call } = question;
  let correction: Prompt = [];
  for (let number = 1, paid = 0; ; number++) {
    const callName = number === 1 ? name : `${name}-${number}`;
    const asked = { system, constant, prompt: [...prompt, ...correction] };
    const reply = await fitAndSend(context, callName, asked, call);
    const reading = await read(reply);
    if ("value" in reading) return reading.value;

    // Replayed replies do not count, so that a run resumed after this error gets new tries.
    if (!reply.replayed && ++paid === MAX_ASKS) {
      const remedy =
        reply.finish === "length" ? "Allow more output tokens" : "Try a stronger model";
      throw new ReflexionError(
        "unreadable",
        `The model's ${name} could not be read in ${paid} tries: ${reading.unreadable}. ${remedy}.`,
      );
    }
    call.onText?.(undefined);
    correction = [
      { label: "Your last reply", text: clip(reply.text, 600) || undefined, elastic: true },
      `Your last reply could not be used: ${reading.unreadable}. Reply again, in the form asked for.`,
    ];
  }
}

const textOf = (messages: Message[]): string => messages.map(({ content }) => content).join("");

/** It ends where the messages first differ from the constant ones. Files come before a turn's text. */
function constantLengthOf(messages: Message[], constant: Message[]): number {
  let length = 0;
  for (const [at, { role, content, attachments }] of messages.entries()) {
    const same = constant[at];
    if (same?.role !== role || same.attachments?.length !== attachments?.length) break;
    const common = commonLength(content, same.content);
    length += common;
    if (common < content.length) break;
  }
  return length;
}

/** When the provider says that a prompt is too long, it is shortened, never sent again as it is. */
async function fitAndSend(
  context: Context,
  name: string,
  { system, prompt, constant }: { system?: string; prompt: Prompt; constant: Prompt },
  call: Call,
): Promise<Reply & { replayed: boolean }> {
  const room = await context.promptRoom(call.model);
  const always = toMessages(system, constant, Number.POSITIVE_INFINITY);
  let messages = toMessages(system, prompt, room);
  for (let shrinks = 0; ; shrinks++) {
    try {
      const callName = shrinks === 0 ? name : `${name}-shortened-${shrinks}`;
      const constantLength = constantLengthOf(messages, always);
      return await context.generate(callName, { ...call, messages, constantLength });
    } catch (error) {
      if (!hasCode(error, "context-overflow")) throw error;
      const sent = textOf(messages);
      const elasticFree = textOf(toMessages(system, prompt, 0));
      if (sent.length <= elasticFree.length || shrinks === MAX_SHRINKS) {
        throw new ReflexionError(
          "context-overflow",
          `${error.message} A task, its documents and an output under review are never cut: shorten them, raise --context-window, or use a model with a larger window.`,
        );
      }
      const [least, most] = [estimateTokens(elasticFree), estimateTokens(sent)];
      const last = shrinks === MAX_SHRINKS - 1;
      messages = toMessages(system, prompt, last ? 0 : least + (most - least) / 3);
    }
  }
}
