import { randomInt } from "node:crypto";
import type { LLamaChatGenerateResponseOptions, LlamaChatResponse } from "node-llama-cpp";
import type { ModelRequest, Reply } from "../../core/model.js";
import type { Try } from "../retry.js";
import { pick, predictorIn } from "./choose.js";
import { grammarFor } from "./grammar.js";
import type { Lane } from "./lane.js";
import { MARGIN_TOKENS, type Plan, roomAfter, type Speaker, tokensOf } from "./plan.js";
import { isRepeating } from "./repetition.js";
import { loadRuntime } from "./runtime.js";
import { samplingFor } from "./sampling.js";
import { THOUGHT_END } from "./template.js";
import { CALL_START, readCalls } from "./tool-tags.js";

/**
 * One reply, in a lane that has read the prompt. It ends as `length` also where the lane does, and
 * where it only repeats itself.
 */
export async function write(
  speaker: Speaker,
  plan: Plan,
  lane: Lane,
  attempt: Try,
): Promise<Reply> {
  const { api } = await loadRuntime();
  const { model, prompter } = speaker;
  const { request, thinking, thoughtTokens, options } = plan;
  const { sequence } = lane;
  let { prompt, tokens } = plan;
  const inputTokens = tokens.length;
  const before = sequence.tokenMeter.usedOutputTokens;
  const outputTokens = (): number => sequence.tokenMeter.usedOutputTokens - before;
  const sampling = samplingFor(model.fileInfo.metadata.general, thinking);
  const seed = request.seed ?? randomInt(2 ** 31); // the runtime's default is the time in seconds
  const generate = (options: LLamaChatGenerateResponseOptions): Promise<LlamaChatResponse> => {
    const chat = new api.LlamaChat({ contextSequence: sequence, chatWrapper: prompt.chatWrapper });
    const response = chat.generateResponse(prompt.chatHistory, {
      ...sampling,
      temperature: request.temperature ?? sampling.temperature,
      seed,
      signal: attempt.signal,
      contextShift: { size: 1 },
      onToken: () => attempt.onUsage({ inputTokens, outputTokens: outputTokens() }),
      ...options,
    });
    return response.finally(() => chat.dispose({ disposeSequence: false }));
  };

  let reasoning = "";
  const onThought = (text: string): void => {
    reasoning += text;
    attempt.onThinking(text);
  };
  const ended = (finish: Reply["finish"]): Omit<Reply, "text"> => ({
    reasoning: reasoning.trim() || undefined,
    finish,
    inputTokens,
    outputTokens: outputTokens(),
  });
  if (thinking && !prompter.runtimeThinks) {
    if (thoughtTokens > 0)
      await generate({
        maxTokens: thoughtTokens,
        customStopTriggers: [THOUGHT_END],
        onTextChunk: onThought,
      });
    prompt = prompter.prompt(request, thinking, reasoning.trimEnd());
    tokens = tokensOf(prompt, model);
  }

  if (options) {
    const spellings = options.map((option) => option.tokens);
    roomAfter(tokens.length + longestOption(plan), speaker);
    const predict = predictorIn(lane, tokens);
    const { index, probability } = await pick(spellings, predict, request.temperature, seed);
    const text = JSON.stringify(options[index]?.text);
    attempt.onText(text);
    return { text, probability, ...ended("stop") };
  }

  // A grammar or a stop text would also bind the thinking that is still to come.
  const { schema, stop, tools }: Partial<ModelRequest> =
    thinking && prompter.runtimeThinks ? {} : request;
  let calling = false;
  let written = "";
  const circling = new AbortController();
  const { response, metadata } = await generate({
    signal: AbortSignal.any([attempt.signal, circling.signal]),
    stopOnAbortSignal: true,
    maxTokens: Math.min(
      plan.maxTokens - outputTokens(),
      roomAfter(tokens.length, speaker),
      sequence.contextSize - tokens.length - MARGIN_TOKENS,
    ),
    customStopTriggers: stop,
    grammar: schema && !tools?.length ? await grammarFor(schema) : undefined,
    budgets: { thoughtTokens },
    onResponseChunk({ type, text }) {
      if (type === "segment") return onThought(text);
      calling ||= Boolean(tools?.length) && text.includes(CALL_START);
      if (!calling) attempt.onText(text);
      written += text;
      if (isRepeating(written, request)) circling.abort();
    },
  });
  attempt.signal.throwIfAborted();
  const isCut = metadata.stopReason === "maxTokens" || circling.signal.aborted;
  return {
    ...(calling ? readCalls(response) : { text: response }),
    ...ended(isCut ? "length" : "stop"),
  };
}

export function longestOption({ options = [] }: Plan): number {
  return options.reduce((most, { tokens }) => Math.max(most, tokens.length), 0);
}
