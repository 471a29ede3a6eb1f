import type { LlamaModel, Token } from "node-llama-cpp";
import { ReflexionError } from "../../core/errors.js";
import type { ModelRequest } from "../../core/model.js";
import { commonLength } from "../../core/text.js";
import { optionsOf } from "../../prompts/options.js";
import { THINKING_TOKENS, type Thinking } from "../options.js";
import type { Prompt, Prompter } from "./prompt.js";

/** Kept free, so that the runtime never makes room by dropping the start of the prompt. */
export const MARGIN_TOKENS = 8;

export interface Speaker {
  id: string;
  model: LlamaModel;
  prompter: Prompter;
  window: number;
}

/** A call in tokens, as far as that is known before it has a lane. */
export interface Plan {
  request: ModelRequest;
  thinking: boolean;
  prompt: Prompt;
  tokens: Token[];
  /** How many of them are the same for every task. */
  constant: number;
  /** The most for the reply, its thought included. */
  maxTokens: number;
  thoughtTokens: number;
  /** Of a choice that can be made without writing. */
  options?: { text: string; tokens: Token[] }[];
}

export function tokensOf({ chatWrapper, chatHistory }: Prompt, model: LlamaModel): Token[] {
  return chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer);
}

/** Throws if there is none. */
export function roomAfter(tokens: number, { id, window }: Speaker): number {
  if (tokens + MARGIN_TOKENS < window) return window - tokens - MARGIN_TOKENS;
  const message = `The prompt takes ${tokens} tokens, and the window of ${id} is ${window}.`;
  throw new ReflexionError("context-overflow", message);
}

/** The request with other text in place of all that is not constant. */
function withOtherTask(request: ModelRequest): ModelRequest {
  let left = request.constantLength ?? 0;
  const messages = request.messages.map((message) => {
    const { content } = message;
    const same = content.slice(0, Math.max(left, 0));
    left -= content.length;
    return left >= 0 ? message : { ...message, content: `${same}\uFFFD` };
  });
  return { ...request, messages };
}

/** Thinking gets its level's tokens, and at most half of the room for the reply. */
export function planFor(speaker: Speaker, request: ModelRequest, level: Thinking): Plan {
  const { model, prompter, window } = speaker;
  const thinking = prompter.thinks && level !== "off";
  const prompt = prompter.prompt(request, thinking);
  const tokens = tokensOf(prompt, model);
  const maxTokens = Math.min(roomAfter(tokens.length, speaker), request.maxOutputTokens ?? window);
  const other = request.constantLength
    ? tokensOf(prompter.prompt(withOtherTask(request), thinking), model)
    : [];
  // Where the runtime handles thoughts, a prompt does not end where the answer starts.
  const isOpen = prompter.runtimeThinks || request.tools?.length;
  const options = (isOpen ? undefined : optionsOf(request.schema))?.map((text) => ({
    text,
    tokens: model.tokenize(text, false, "trimLeadingSpace"),
  }));
  return {
    request,
    thinking,
    prompt,
    tokens,
    constant: commonLength(tokens, other),
    maxTokens,
    thoughtTokens: thinking ? Math.min(THINKING_TOKENS[level], Math.floor(maxTokens / 2)) : 0,
    options,
  };
}
