import { randomInt } from "node:crypto";
import type { ChatHistoryItem, LlamaChat, LlamaGrammar } from "node-llama-cpp";
import { messageOf, ReflexionError } from "../../core/errors.js";
import type { JsonSchema, Model, ModelControls, ModelRequest, Reply } from "../../core/model.js";
import { DEFAULT_LOCAL_WINDOW, type ModelOptions, THINKING_TOKENS } from "../options.js";
import { type Try, withTimeout } from "../retry.js";
import { closed } from "../schemas.js";
import { locate } from "./locate.js";
import { loadRuntime } from "./runtime.js";

const DEFAULT_TEMPERATURE = 0.3;
/** Kept free, so that the runtime never makes room by dropping the start of the prompt. */
const MARGIN_TOKENS = 8;

const chats = new Map<string, LlamaChat>();
let queue: Promise<unknown> = Promise.resolve();

/** One piece of work at a time: calls side by side are no faster, and can garble one another. */
function inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const turn = queue.then(() => {
    signal.throwIfAborted();
    return work();
  });
  queue = turn.catch(() => {});
  return turn;
}

/** A model run in this process. It stays loaded, and its queue time is no part of a timeout. */
export function localModel(
  name: string,
  options: ModelOptions,
): Required<Pick<Model, "contextWindow" | "generate">> {
  const id = `local:${name}`;
  const key = `${name} ${options.contextWindow}`;
  const chatFor = async (controls: ModelControls): Promise<LlamaChat> =>
    chats.get(key) ??
    inTurn(controls.signal, async () => {
      const chat = chats.get(key) ?? (await load(name, options, controls));
      chats.set(key, chat);
      return chat;
    });

  return {
    contextWindow: async (controls) => (await chatFor(controls)).sequence.contextSize,
    async generate(request, controls) {
      const chat = await chatFor(controls);
      return inTurn(controls.signal, async () => {
        let writing: Promise<Reply> | undefined;
        const start = (attempt: Try): Promise<Reply> => {
          writing = write(id, chat, request, options, attempt);
          return writing;
        };
        // After a timeout the runtime needs a moment to stop, and the next call must wait for it.
        return withTimeout(id, controls, start, true).finally(() => writing?.catch(() => {}));
      });
    },
  };
}

async function load(
  name: string,
  options: ModelOptions,
  controls: ModelControls,
): Promise<LlamaChat> {
  const { api, llama } = await loadRuntime();
  const modelPath = await locate(name, controls);
  try {
    const model = await llama.loadModel({ modelPath, loadSignal: controls.signal });
    const wanted = options.contextWindow ?? DEFAULT_LOCAL_WINDOW;
    const contextSize = Math.min(wanted, model.trainContextSize);
    const context = await model.createContext({ contextSize, threads: llama.maxThreads });
    return new api.LlamaChat({ contextSequence: context.getSequence() });
  } catch (cause) {
    throw new ReflexionError(
      "model",
      `${modelPath} could not be loaded: ${messageOf(cause)}. If it is damaged, delete it and get it again; if memory is short, lower --context-window.`,
      { cause },
    );
  }
}

async function write(
  id: string,
  chat: LlamaChat,
  request: ModelRequest,
  { thinking }: ModelOptions,
  attempt: Try,
): Promise<Reply> {
  const chatHistory: ChatHistoryItem[] = [
    ...request.messages.map(
      ({ role, content }): ChatHistoryItem =>
        role === "assistant"
          ? { type: "model", response: [content] }
          : { type: role === "system" ? role : "user", text: content },
    ),
    { type: "model", response: [] },
  ];
  const { contextText } = chat.chatWrapper.generateContextState({ chatHistory });
  const inputTokens = contextText.tokenize(chat.model.tokenizer).length;
  const window = chat.sequence.contextSize;
  const free = window - inputTokens - MARGIN_TOKENS;
  if (free <= 0) {
    const message = `The prompt takes ${inputTokens} tokens, and the window of ${id} is ${window}.`;
    throw new ReflexionError("context-overflow", message);
  }

  // A grammar would forbid a reasoning model to think.
  const thinks = chat.chatWrapper.settings.segments?.thought !== undefined && thinking !== "off";
  const before = chat.sequence.tokenMeter.usedOutputTokens;
  const { response, fullResponse, metadata } = await chat.generateResponse(chatHistory, {
    signal: attempt.signal,
    maxTokens: Math.min(free, request.maxOutputTokens ?? free),
    temperature: request.temperature ?? DEFAULT_TEMPERATURE,
    seed: request.seed ?? randomInt(2 ** 31), // its own default is the time in seconds
    repeatPenalty: false,
    customStopTriggers: thinks ? undefined : request.stop,
    contextShift: { size: 1 },
    grammar: request.schema && !thinks ? await grammarFor(request.schema) : undefined,
    budgets: thinking && { thoughtTokens: THINKING_TOKENS[thinking] },
    onTextChunk: attempt.onText,
  });
  const reasoning = fullResponse
    .map((part) => (typeof part === "string" ? "" : part.text))
    .join("");
  return {
    text: response,
    reasoning: reasoning || undefined,
    finish: metadata.stopReason === "maxTokens" ? "length" : "stop",
    inputTokens,
    outputTokens: chat.sequence.tokenMeter.usedOutputTokens - before,
  };
}

/** The runtime reads a subset of JSON Schema; outside it, the grammar only demands JSON. */
async function grammarFor(schema: JsonSchema): Promise<LlamaGrammar | undefined> {
  const { llama } = await loadRuntime();
  const exact = closed(schema, true);
  if (exact && !/"(anyOf|allOf|\$ref)":/.test(JSON.stringify(exact))) {
    const grammar = await llama.createGrammarForJsonSchema(exact as never).catch(() => undefined);
    if (grammar) return grammar;
  }
  return schema.type === "object" ? llama.getGrammarFor("json") : undefined;
}
