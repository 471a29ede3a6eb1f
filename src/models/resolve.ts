import { usageError } from "../core/errors.js";
import type { Model, ModelLike } from "../core/model.js";
import { KEY_VARIABLES, keyFor } from "../system/secrets.js";
import { chatCompletionsModel } from "./compat.js";
import { hostedModel, speaksResponses } from "./hosted.js";
import { listPrice } from "./list-price.js";
import { lazyLocalModel } from "./local/lazy.js";
import { ollamaModel, ollamaUrl } from "./ollama.js";
import type { ModelOptions } from "./options.js";
import { HOSTED, HOSTED_NAMES } from "./providers.js";
import { resolverWith } from "./resolver.js";

const PROVIDERS = ["ollama", ...HOSTED_NAMES, "compat", "local"] as const;
type ProviderName = (typeof PROVIDERS)[number];

/** An adapter remembers what its server refused and reported, so runs share them. */
const namedAdapters = new Map<string, Model>();

export function parseModelName(id: string): { provider: ProviderName; name: string } {
  const provider = PROVIDERS.find((known) => id.startsWith(`${known}:`));
  const name = id.slice(id.indexOf(":") + 1).trim();
  if (provider && name) return { provider, name };
  throw usageError(
    `"${id}" is not a model. Write PROVIDER:NAME, such as ollama:qwen3, with one of these providers: ${PROVIDERS.join(", ")}.`,
  );
}

/**
 * Makes the function that turns a run's models into `Model`s, which it also finds again by id.
 * `named` lists the run's models, the actor's first, and settles whose server `baseUrl` is.
 */
export function modelResolver(
  options: ModelOptions,
  named: readonly (ModelLike | undefined)[],
): (model: ModelLike) => Model {
  const providers = named.flatMap((m) => (typeof m === "string" ? parseModelName(m).provider : []));
  const served = providers.includes("compat") ? "compat" : providers[0];
  return resolverWith(options, {
    byName: (id) => namedAdapter(id, options, served),
    listPrice,
    readPdf: async (bytes) => (await import("../system/pdf-text.js")).pdfText(bytes),
  });
}

function namedAdapter(id: string, options: ModelOptions, served?: ProviderName): Model {
  const { provider, name } = parseModelName(id);
  const own = provider === "compat" || provider === served ? options.baseUrl : undefined;
  const url = provider === "local" ? "" : serverOf(provider, own);
  const key = provider === "local" ? "" : keyFor(provider);
  const cacheKey = [id, url, key, options.contextWindow, options.thinking].join("\n");
  const adapter = namedAdapters.get(cacheKey) ?? create(provider, name, url, options);
  namedAdapters.set(cacheKey, adapter);
  return adapter;
}

/** The base URL of a provider. Throws if it, or the key that it needs, is missing. */
export function serverOf(provider: Exclude<ProviderName, "local">, baseUrl?: string): string {
  if (provider === "ollama") return ollamaUrl(baseUrl);
  if (provider === "compat") {
    if (baseUrl) return baseUrl;
    throw usageError(
      "A compat: model needs its server: add --base-url http://127.0.0.1:8080/v1 (library: baseUrl).",
    );
  }
  if (!keyFor(provider)) {
    const variable = KEY_VARIABLES[provider];
    throw usageError(
      `${variable} is not set. Set it, or use a model that needs no key, such as ollama:qwen3 or local:default.`,
    );
  }
  const usual = HOSTED[provider];
  return baseUrl || process.env[usual.baseUrlVariable] || usual.baseUrl;
}

function create(provider: ProviderName, name: string, url: string, options: ModelOptions): Model {
  if (provider === "ollama") return ollamaModel(name, url, options);
  if (provider === "local") return lazyLocalModel(name, options);
  if (provider === "compat" || (provider === "openai" && !speaksResponses(url)))
    return chatCompletionsModel(provider, name, url, options.thinking);
  return hostedModel(provider, name, url, options.thinking);
}
