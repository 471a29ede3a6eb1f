// The hosted providers, and how each differs. hosted.ts loads their packages.
import type { JsonSchema } from "../core/model.js";
import type { Service } from "../system/secrets.js";
import { fitsEnum } from "./choice.js";
import { THINKING_TOKENS, type Thinking } from "./options.js";

/** What one call wants, where providers differ in how it is asked for. */
export interface Wanted {
  name: string;
  thinking?: Thinking;
  /** Writing to a cache costs extra, so only an agent, whose next step repeats it, caches all of a prompt. */
  caching?: "all" | "marked";
  schema?: JsonSchema;
  /** How far `schema` meets what enforcing providers demand; `strict` has no optional field. */
  schemaKind?: "open" | "closed" | "strict";
  tools?: object[];
  maxOutputTokens?: number;
}

export interface HostedProvider {
  title: string;
  baseUrl: string;
  baseUrlVariable: string;
  /** Added to a base URL that ends in no version. */
  version?: string;
  defaultModel: string;
  /** The package's own options for a call, and under `call` any standard ones that it changes. */
  options(wanted: Wanted): Record<string, unknown> & { call?: object };
  /** The package's options that end a part of a prompt to be cached, if this model must be told of one. */
  cacheMark?(name: string): object | undefined;
  /** Whether a choice's options can be sent as an enum. By default, within OpenAI's limits. */
  takesEnum?(options: readonly string[], name: string): boolean;
  /** Options for a model that is named, and not for one that the user made and set up. */
  namedOptions?: object;
  /** Models for which the package would turn `off` into the default level. Others refuse it. */
  alwaysThinks?: RegExp;
  /** The package reports a stream that broke off in a tool call as a tool call with no raw reason. */
  needsRawEnding?: boolean;
  /** The media types that a model takes. */
  attachments(name: string): readonly string[];
  /** For requests that the package does not make. */
  headers(key: string): Record<string, string>;
  /** The path that describes one model. Without it, the model is looked for in `/models`. */
  lookup?(name: string): string;
}

const PICTURES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const PDF = "application/pdf";
const CACHE = { type: "ephemeral" };

/** These pay more for what they cache, and cache all of every prompt unless told otherwise. */
const PAYS_TO_CACHE = /^gpt-(5\.([6-9]|\d\d)|[6-9])/;
/** Gemini states no limit, and has refused enums of 100. */
const fitsGemini = (options: readonly string[]): boolean => options.length < 100;

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });
const byName = (name: string): string => `/models/${name}`;
const effortOf = (thinking?: Thinking): string | undefined =>
  thinking === "off" ? "none" : thinking;
/** For providers that would close an open object, and so rule out what belongs in it. */
const unlessOpen = ({ schemaKind }: Wanted): object =>
  schemaKind === "open" ? { responseFormat: undefined } : {};

/** Claude up to 4.5, and other makers' models behind the same API, think within a budget. */
const TAKES_BUDGET = /^(?!.*claude)|claude-3|-4-([015]\b|20)/;
/** The API needs a cap. The package knows those of Claude, and would give others 4,096. */
const OTHER_MAKERS_CAP = 8192;

function anthropicOptions(wanted: Wanted): ReturnType<HostedProvider["options"]> {
  const { name, thinking: level, caching, maxOutputTokens: cap } = wanted;
  const room = Math.min(THINKING_TOKENS[level ?? "off"], (cap ?? Number.POSITIVE_INFINITY) - 1);
  const budgetTokens = TAKES_BUDGET.test(name) && room >= THINKING_TOKENS.low ? room : 0;
  const adaptive = level && level !== "off" && !TAKES_BUDGET.test(name);
  const usualCap = name.includes("claude") ? undefined : OTHER_MAKERS_CAP;
  return {
    ...(level && { thinking: { type: "disabled" } }),
    ...(budgetTokens > 0 && { thinking: { type: "enabled", budgetTokens } }),
    ...(adaptive && { thinking: { type: "adaptive", display: "summarized" }, effort: level }),
    cacheControl: caching === "all" ? CACHE : undefined,
    // The package adds the budget to the cap, and ours includes it.
    call: { ...unlessOpen(wanted), maxOutputTokens: cap ? cap - budgetTokens : usualCap },
  };
}

/** In the order in which a key makes one the default. Each has its key in `KEY_VARIABLES`. */
const PROVIDERS = {
  openai: {
    title: "OpenAI",
    baseUrl: "https://api.openai.com/v1",
    baseUrlVariable: "OPENAI_BASE_URL",
    defaultModel: "gpt-6-luna",
    options: ({ name, thinking, caching, schemaKind, tools }) => ({
      promptCacheOptions:
        PAYS_TO_CACHE.test(name) && caching === "marked" ? { mode: "explicit" } : undefined,
      reasoningEffort: effortOf(thinking),
      strictJsonSchema: schemaKind && schemaKind === "strict",
      // Unless it is told so, the Responses API makes every argument of a tool required.
      call: { tools: tools?.map((tool) => ({ ...tool, strict: false })) },
    }),
    cacheMark: (name) =>
      PAYS_TO_CACHE.test(name) ? { promptCacheBreakpoint: { mode: "explicit" } } : undefined,
    // Reasoning then comes to us encrypted, and goes back with the tools' results.
    namedOptions: { store: false },
    alwaysThinks: /^gpt-6(-astra|\.\d+-(astra|sol))/,
    attachments: () => [...PICTURES, PDF],
    headers: bearer,
    lookup: byName,
  },
  anthropic: {
    title: "Anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlVariable: "ANTHROPIC_BASE_URL",
    version: "/v1",
    defaultModel: "claude-haiku-5-5",
    options: anthropicOptions,
    cacheMark: () => ({ cacheControl: CACHE }),
    alwaysThinks: /claude-(opus-5-5|fable)/,
    attachments: () => [...PICTURES, PDF],
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    lookup: byName,
  },
  google: {
    title: "Google",
    baseUrl: "https://generativelanguage.googleapis.com",
    baseUrlVariable: "GOOGLE_GEMINI_BASE_URL",
    version: "/v1beta",
    defaultModel: "gemini-3.8-flash",
    options: ({ thinking, ...wanted }) => ({
      thinkingConfig: thinking && {
        includeThoughts: thinking !== "off",
        ...(wanted.name.includes("gemini-2")
          ? { thinkingBudget: THINKING_TOKENS[thinking] }
          : { thinkingLevel: thinking === "off" ? "minimal" : thinking }),
      },
      call: unlessOpen(wanted),
    }),
    takesEnum: fitsGemini,
    attachments: () => ["image/png", "image/jpeg", "image/webp", "image/heic", "image/heif", PDF],
    headers: (key) => ({ "x-goog-api-key": key }),
    lookup: (name) => byName(name.replace(/^models\//, "")),
  },
  deepseek: {
    title: "DeepSeek",
    baseUrl: "https://api.deepseek.com",
    baseUrlVariable: "DEEPSEEK_BASE_URL",
    defaultModel: "deepseek-flash",
    options: ({ thinking, schema }) => ({
      thinking: thinking && { type: thinking === "off" ? "disabled" : "enabled" },
      reasoningEffort: thinking === "off" ? undefined : thinking,
      // It enforces no schema, and the package would add ours to a prompt that has it already.
      call: { responseFormat: schema && { type: "json" } },
    }),
    takesEnum: () => false,
    attachments: (name) => (/vision|^deepseek-flash/.test(name) ? PICTURES : []),
    headers: bearer,
  },
  openrouter: {
    title: "OpenRouter",
    baseUrl: "https://openrouter.ai/api/v1",
    baseUrlVariable: "OPENROUTER_BASE_URL",
    defaultModel: "openai/gpt-6-luna",
    // These go into the request as they are, and an undefined one would erase the model's own.
    options: ({ name, thinking, caching, schema, schemaKind }) => ({
      ...(thinking && { reasoning: { effort: effortOf(thinking) } }),
      ...(caching === "all" && name.includes("anthropic/") && { cache_control: CACHE }),
      ...(schema &&
        schemaKind !== "strict" && {
          response_format: { type: "json_schema", json_schema: { name: "response", schema } },
        }),
    }),
    cacheMark: (name) => (name.includes("anthropic/") ? { cacheControl: CACHE } : undefined),
    takesEnum: (options, name) => (name.includes("google/") ? fitsGemini : fitsEnum)(options),
    needsRawEnding: true,
    attachments: () => [...PICTURES, PDF],
    headers: bearer,
    // After a colon comes a way of routing, such as `:nitro`.
    lookup: (name) => `${byName(name.replace(/:.*/, ""))}/endpoints`,
  },
} satisfies Partial<Record<Service, HostedProvider>>;

export type HostedName = keyof typeof PROVIDERS;
export const HOSTED: Record<HostedName, HostedProvider> = PROVIDERS;
export const HOSTED_NAMES = Object.keys(HOSTED) as HostedName[];

export const isHosted = (provider: string): provider is HostedName =>
  Object.hasOwn(HOSTED, provider);
