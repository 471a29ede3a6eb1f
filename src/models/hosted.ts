import type { AiSdkModel, Model } from "../core/model.js";
import { keyFor, keyVariableOf } from "../system/secrets.js";
import { aiSdkAdapter } from "./ai-sdk.js";
import type { Provider } from "./failure.js";
import { httpFetch } from "./fetch.js";
import { joinUrl } from "./http.js";
import type { Thinking } from "./options.js";
import { HOSTED, type HostedName } from "./providers.js";

type CreateProvider = (settings: {
  apiKey?: string;
  baseURL: string;
  fetch: typeof fetch;
}) => (name: string) => AiSdkModel;

/** Each provider's AI SDK package, which loads only when it is used. */
const PACKAGES: Record<HostedName, () => Promise<CreateProvider>> = {
  openai: async () => (await import("@ai-sdk/openai")).createOpenAI,
  anthropic: async () => (await import("@ai-sdk/anthropic")).createAnthropic,
  google: async () => (await import("@ai-sdk/google")).createGoogleGenerativeAI,
  deepseek: async () => (await import("@ai-sdk/deepseek")).createDeepSeek,
  openrouter: async () => (await import("@openrouter/ai-sdk-provider")).createOpenRouter,
};

/** A provider's API at one base URL. */
export interface Api extends Provider {
  /** What paths are added to. */
  root: string;
  /** Calls `alive` whenever bytes arrive: the packages pass on no keep-alive lines. */
  fetch(alive?: () => void): typeof fetch;
}

/** Other servers that stand in for OpenAI speak Chat Completions, unless their URL says otherwise. */
export function speaksResponses(baseUrl: string): boolean {
  const { hostname, pathname } = joinUrl(baseUrl, "");
  return /(^|\.)api\.openai\.com$/.test(hostname) || pathname.endsWith("/responses");
}

export function apiOf(provider: HostedName, name: string, baseUrl: string): Api {
  const { version = "", baseUrlVariable, defaultModel } = HOSTED[provider];
  const { origin, pathname, searchParams } = joinUrl(baseUrl, "");
  const folder = pathname.replace(/\/(responses|messages|chat\/completions)?$/, "");
  return {
    id: `${provider}:${name}`,
    keyVariable: keyVariableOf(provider),
    whenDown: `Check the network, and --base-url or ${baseUrlVariable} if you set one.`,
    whenMissing: `Name a current model that can do this, such as ${provider}:${defaultModel}, and check the base URL if you set one.`,
    root: origin + folder + (/\/v1\w*$/.test(folder) ? "" : version),
    fetch: (alive) => async (input, init) => {
      const url = new URL(`${input}`);
      for (const [field, value] of searchParams) url.searchParams.set(field, value);
      // A redirect would take the key to another server.
      const response = await httpFetch(url, { ...init, redirect: "manual" });
      if (!alive || !response.body) return response;
      const watch = new TransformStream({
        transform(bytes, controller) {
          alive();
          controller.enqueue(bytes);
        },
      });
      return new Response(response.body.pipeThrough(watch), response);
    },
  };
}

export function hostedModel(
  provider: HostedName,
  name: string,
  baseUrl: string,
  thinking?: Thinking,
): Model {
  const { namedOptions } = HOSTED[provider];
  const api = apiOf(provider, name, baseUrl);
  const apiKey = keyFor(provider);
  let loading: Promise<CreateProvider> | undefined;
  return aiSdkAdapter({
    provider: api,
    server: new URL(api.root).origin,
    thinking,
    ownOptions: namedOptions,
    async modelFor({ alive }) {
      loading ??= PACKAGES[provider]();
      return (await loading)({ apiKey, baseURL: api.root, fetch: api.fetch(alive) })(name);
    },
  });
}
