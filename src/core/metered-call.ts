import { costOf, type Usage } from "./budget.js";
import { ReflexionError } from "./errors.js";
import { hash } from "./hash.js";
import type { Meter } from "./meter.js";
import type { Model, ModelControls, ModelRequest, Reply } from "./model.js";
import { followSignal } from "./signals.js";
import { estimateTokens, toJson } from "./text.js";

/** For a picture or a PDF, whose true cost only the provider knows. */
const ATTACHMENT_TOKENS = 1000;

/**
 * One model call: checked against the budget and the window, timed and counted. A try that gives no
 * reply is counted too, and `onCharge` is told of it.
 */
export async function meteredCall(
  model: Model,
  request: ModelRequest,
  given: ModelControls,
  meter: Meter,
  onCharge: (usage: Usage) => void,
): Promise<{ reply: Reply; usage: Usage; latencyMs: number }> {
  const inputTokens = promptTokens(request);
  const charge = (reply: Omit<Reply, "finish">): Usage => {
    const usage = usageOf(model, inputTokens, reply);
    meter.add(usage);
    return usage;
  };
  const controls: ModelControls = {
    ...given,
    onFailedTry: (partial) => onCharge(charge(partial)),
    onRetry(message) {
      meter.admit(model);
      given.onRetry?.(message);
    },
  };
  const { maxOutputTokens } = request;
  const release = await meter.reserve({
    model,
    inputTokens,
    maxOutputTokens,
    signal: given.signal,
  });
  // A model that ignores the signal must not hold the budget after its run has ended.
  const unfollow = followSignal(given.signal, () => release());
  let usage: Usage | undefined;
  try {
    refuseOverflow(model, inputTokens, await model.contextWindow?.(controls));
    const startedAt = performance.now();
    const reply = await model.generate(request, controls);
    usage = charge(reply);
    return { reply, usage, latencyMs: Math.round(performance.now() - startedAt) };
  } finally {
    unfollow();
    release(usage);
  }
}

/** Each call gets its own seed, or resampling would draw the same sample. */
export function seedFor(seed: number | undefined, key: string): number | undefined {
  return seed === undefined ? undefined : Number.parseInt(hash([seed, key]).slice(0, 7), 16);
}

const jsonTokens = (value: unknown): number => (value ? estimateTokens(toJson(value)) : 0);

export function promptTokens({ messages, tools }: ModelRequest): number {
  return messages.reduce(
    (sum, { content, toolCalls, attachments = [] }) =>
      sum +
      estimateTokens(content) +
      jsonTokens(toolCalls) +
      attachments.length * ATTACHMENT_TOKENS,
    jsonTokens(tools),
  );
}

/** Some servers cut a long prompt in silence, so one that plainly cannot fit is never sent. */
export function refuseOverflow(model: Model, estimate: number, window: number | undefined): void {
  if (window === undefined) return;
  const atLeast = Math.round(estimate * 0.8); // the estimate runs high
  if (atLeast < window) return;
  throw new ReflexionError(
    "context-overflow",
    `The prompt takes about ${atLeast} tokens, and the window of ${model.id} is ${window}.`,
  );
}

function usageOf(model: Model, estimate: number, reply: Omit<Reply, "finish">): Usage {
  const inputTokens = reply.inputTokens ?? estimate;
  const outputTokens =
    reply.outputTokens ??
    estimateTokens(reply.text + (reply.reasoning ?? "")) + jsonTokens(reply.toolCalls);
  const estimated = reply.inputTokens === undefined || reply.outputTokens === undefined;
  const usd = costOf({ ...reply, inputTokens, outputTokens }, model.price);
  const { cachedInputTokens } = reply;
  return {
    calls: 1,
    inputTokens,
    outputTokens,
    ...(cachedInputTokens && { cachedInputTokens }),
    usd,
    ...(estimated && { estimated }),
  };
}

export async function promptRoom(
  model: Model,
  controls: ModelControls,
  maxOutputTokens?: number,
): Promise<number> {
  const window = await model.contextWindow?.(controls);
  if (window === undefined) return Number.POSITIVE_INFINITY;
  const forReply = maxOutputTokens ?? window / 4;
  return Math.floor(window - Math.min(forReply, window / 2));
}
