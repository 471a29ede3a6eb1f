import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import type { Price } from "../core/model.js";
import { type OptionTable, SHAPES_WORK, under } from "../core/options.js";
import { COUNT, checked, oneOf, type Rule, TEXT, WORDS } from "../core/rules.js";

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

const isDollars = (value: unknown): boolean => Number.isFinite(value) && Number(value) >= 0;

export function isPrice(value: unknown): value is Price {
  const { input, output, cachedInput = 0, cacheWrite = 0, longPrompt } = (value ?? {}) as Price;
  return (
    [input, output, cachedInput, cacheWrite].every(isDollars) &&
    (longPrompt === undefined || (isPrice(longPrompt) && COUNT[1](longPrompt.above)))
  );
}

export function userPrice(id: string, { price }: ModelOptions): Price | undefined {
  return isPrice(price) ? price : (price?.[id] ?? price?.["*"]);
}

function parseBaseUrl(raw: unknown, source: string): string {
  // The URL is stored with the run, and keys must never be.
  if (!/^[^/]*\/\/[^/]*@|[?&](api[-_]?key|key|token)=/i.test(`${raw}`))
    return checked(raw, WORDS, source);
  throw usageError(`${source} holds a credential. Put the key in COMPAT_API_KEY instead.`);
}

function parsePrice(raw: unknown, source: string): [model: string, price: Price] {
  const form = /^(?:(.+)=)?\s*\$?(\d*\.?\d+)\s*,\s*\$?(\d*\.?\d+)\s*$/;
  const rule: Rule = [
    'dollars per million tokens in and out, such as "3,15"',
    (v) => form.test(`${v}`),
  ];
  const [, model = "*", input, output] = form.exec(checked(raw, rule, source)) ?? [];
  return [model, { input: Number(input), output: Number(output) }];
}

export const MODEL_OPTIONS = under("Models", {
  baseUrl: {
    rule: TEXT,
    flag: "--base-url URL",
    help: "the server of compat: models, or else of --model",
    parse: parseBaseUrl,
    identity: ["bench"],
  },
  contextWindow: {
    rule: COUNT,
    flag: "--context-window N",
    help: "the model's window, in tokens",
    identity: ["bench"],
  },
  thinking: {
    rule: oneOf(THINKING_LEVELS),
    flag: "--thinking LEVEL",
    help: THINKING_LEVELS.join(", "),
    ...SHAPES_WORK,
  },
  price: {
    rule: [
      "{ input, output } in dollars per million tokens, or one for each model id",
      (price) => isPrice(price) || (isRecord(price) && Object.values(price).every(isPrice)),
    ],
    flag: "--price IN,OUT...",
    help: "dollars per million tokens; MODEL=IN,OUT for one model",
    parse: parsePrice,
    fromFlag: (pairs?: [string, Price][]) => pairs && Object.fromEntries(pairs),
    portable: true,
  },
}) satisfies OptionTable<ModelOptions>;

/** For models on this machine, whose memory grows with the window. Enough to think in. */
export const DEFAULT_LOCAL_WINDOW = 16_384;

/** For providers that take a budget where others take a level. */
export const THINKING_TOKENS: Record<Thinking, number> = {
  off: 0,
  low: 1024,
  medium: 4096,
  high: 16_384,
};
