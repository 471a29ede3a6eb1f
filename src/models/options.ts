import type { Price } from "../core/model.js";

export const THINKING_LEVELS = ["off", "low", "medium", "high"] as const;
export type Thinking = (typeof THINKING_LEVELS)[number];

/** Settings for every model of a run. */
export interface ModelOptions {
  /** The server of `compat:` models; if there are none, of the provider of `model`. */
  baseUrl?: string;
  /** In tokens. Ollama and `local:` allocate it; for the others it says what to fit prompts to. */
  contextWindow?: number;
  /** How much a reasoning model thinks. Unset leaves it to the model. */
  thinking?: Thinking;
  /** For every model, or by model id with `*` for the rest. */
  price?: Price | Record<string, Price>;
}

/** For models on this machine, whose memory grows with the window. Enough to think in. */
export const DEFAULT_LOCAL_WINDOW = 16_384;

/** For providers that take a budget where others take a level. */
export const THINKING_TOKENS: Record<Thinking, number> = {
  off: 0,
  low: 1024,
  medium: 4096,
  high: 16_384,
};
