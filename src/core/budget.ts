import { usageError } from "./errors.js";
import type { Model, Price, TokenCounts } from "./model.js";

/** Limits over all roles, nested runs and resumptions. The call that crosses one is the last. */
export interface Budget {
  /** Default 3. */
  trials?: number;
  /** Input and output together. */
  tokens?: number;
  usd?: number;
  /** Also ends a call or check that is under way. */
  seconds?: number;
}

export interface Usage {
  /** Those that gave no reply included, if they were probably billed. */
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** The part of the input that providers read from their caches, if any was. */
  cachedInputTokens?: number;
  /** Null if a model's price is unknown. */
  usd: number | null;
  /** A provider did not report its tokens, so they were estimated from the text. */
  estimated?: true;
}

export function costOf(counts: TokenCounts, price?: Price): number | null {
  if (!price) return null;
  const { inputTokens = 0, outputTokens = 0, cachedInputTokens = 0, cacheWriteTokens = 0 } = counts;
  const { longPrompt } = price;
  const rates = longPrompt && inputTokens > longPrompt.above ? longPrompt : price;
  const { input, output, cachedInput = input, cacheWrite = input } = rates;
  const uncached = Math.max(0, inputTokens - cachedInputTokens - cacheWriteTokens);
  const forCache = cachedInputTokens * cachedInput + cacheWriteTokens * cacheWrite;
  return (uncached * input + forCache + outputTokens * output) / 1e6;
}

export function addUsage(a: Usage, b: Usage): Usage {
  const cachedInputTokens = (a.cachedInputTokens ?? 0) + (b.cachedInputTokens ?? 0);
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    ...(cachedInputTokens > 0 && { cachedInputTokens }),
    // Rounded, so that a sum of cents equals the budget that it should equal.
    usd: a.usd === null || b.usd === null ? null : Math.round((a.usd + b.usd) * 1e12) / 1e12,
    ...((a.estimated || b.estimated) && { estimated: true }),
  };
}

export function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

export const NO_USAGE: Usage = Object.freeze({ calls: 0, inputTokens: 0, outputTokens: 0, usd: 0 });

/** For a message. With an id the price is that model's alone, so that the others keep their own. */
export function howToPrice(id?: string): string {
  const flag = id ? `${id}=IN,OUT` : "IN,OUT";
  const option = id ? `{ "${id}": { input, output } }` : "{ input, output }";
  return `Give it in dollars per million tokens: --price ${flag} (config: "price": "${flag}"; library: price: ${option}).`;
}

export function requirePrice(model: Model): void {
  if (model.price) return;
  throw usageError(
    `The price of ${model.id} is unknown, so a budget in dollars cannot be kept. ${howToPrice(model.id)}`,
  );
}

export interface Spending {
  tokens: number;
  /** Null if a call had no price. */
  usd: number | null;
}
