import { isIPv6 } from "node:net";
import { isRecord } from "../core/codec.js";
import type {
  JsonSchema,
  Message,
  Model,
  ModelControls,
  Reply,
  TokenCounts,
} from "../core/model.js";
import { optionsOf } from "../prompts/options.js";
import { KEY_VARIABLES, keyFor } from "../system/secrets.js";
import { type Logprob, TOP_LOGPROBS, withChoice } from "./choice.js";
import { finishOf, requireAnswer } from "./endings.js";
import { brokenReply, ProviderError } from "./failure.js";
import { type Endpoint, exchange, fetchJson, joinUrl } from "./http.js";
import { DEFAULT_LOCAL_WINDOW, type ModelOptions } from "./options.js";
import { droppingRefusedFields } from "./refused-fields.js";
import { retrier, type Try } from "./retry.js";
import { asFunction, callsOf, inputOf, type RawCall } from "./tool-calls.js";

const LOOKUP_MS = 3000;
const CLOUD_HOST = "ollama.com";

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[];
  };
  logprobs?: Logprob[];
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  prompt_eval_cached_count?: number;
  eval_count?: number;
}

/** What `/api/show` says of a model. */
interface Description {
  model_info?: Record<string, unknown>;
  capabilities?: string[];
  /** Set if the server passes the model's calls on to another. */
  remote_host?: string;
}

/** `OLLAMA_HOST` as Ollama reads it: the scheme, the host and the port may each be left out. */
export function ollamaUrl(given: string = process.env.OLLAMA_HOST ?? ""): string {
  const [, scheme, address = "", path = ""] =
    /^(\w+:\/\/)?([^/]*)(.*)$/s.exec(given.replace(/^[\s"']+|[\s"']+$/g, "")) ?? [];
  const [, name = "", port] = isIPv6(address)
    ? ["", `[${address}]`]
    : (/^(.*?)(:\d+)?$/.exec(address) ?? []);
  const host = ["", "0.0.0.0"].includes(name) ? "127.0.0.1" : name.replace("[::]", "[::1]");
  const origin =
    !scheme && address === CLOUD_HOST
      ? `https://${address}`
      : `${scheme ?? "http://"}${host}${port ?? (scheme ? "" : ":11434")}`;
  return origin + path.replace(/\/(v1|api)\/?$/, "");
}

export function ollamaEndpoint(baseUrl: string, path: string, name: string): Endpoint {
  const key = keyFor("ollama");
  return {
    id: `ollama:${name}`,
    url: joinUrl(baseUrl, path),
    headers: key ? { authorization: `Bearer ${key}` } : {},
    keyVariable: KEY_VARIABLES.ollama,
    whenDown: "Start it with `ollama serve`, or set OLLAMA_HOST.",
    whenMissing: `Get it with \`ollama pull ${name}\`.`,
  };
}

/** A quick question to the server, with no retry. */
function lookUp<Answer>(endpoint: Endpoint, body?: unknown): Promise<Answer | undefined> {
  return fetchJson(endpoint, body, { signal: AbortSignal.timeout(LOOKUP_MS), alive: () => {} });
}

/** The names of the models that the server has, newest first. Throws if it is down. */
export async function listOllamaModels(baseUrl: string): Promise<string[]> {
  const endpoint = { ...ollamaEndpoint(baseUrl, "/api/tags", ""), id: "Ollama" };
  const answer = await lookUp<{ models?: { name: string }[] }>(endpoint);
  return (answer?.models ?? []).map(({ name }) => name);
}

/** Ollama's native API, the only one that takes a window and can refuse to truncate. */
export function ollamaModel(name: string, baseUrl: string, options: ModelOptions): Model {
  const endpoint = ollamaEndpoint(baseUrl, "/api/chat", name);
  const { id } = endpoint;
  const retry = retrier(id, endpoint.url.origin);
  const dropRefused = droppingRefusedFields(id, {
    think: {},
    logprobs: {},
    format: { named: /schema/i },
  });
  /** Calls that the server has queued behind another. */
  const waiting = new Set<Try>();

  const inCloud = name.endsWith("cloud") || endpoint.url.hostname === CLOUD_HOST;

  // Only an answer is kept: the server may be started, or the model pulled, later.
  let description: Promise<Description> | undefined;
  const describe = (): Promise<Description> => {
    description ??= lookUp<Description>(ollamaEndpoint(baseUrl, "/api/show", name), {
      model: name,
    }).then(
      (answer) => answer ?? {},
      (error: unknown) => {
        description = undefined;
        throw error;
      },
    );
    return description;
  };

  // One value for every call, as a change reloads the model.
  let window: Promise<number | undefined> | undefined;
  const contextWindow = (): Promise<number | undefined> => {
    window ??= describe()
      .catch((error: unknown): Description => {
        if (error instanceof ProviderError && error.details.unreachable) window = undefined;
        return {};
      })
      .then((described) => windowOf(described, inCloud, options));
    return window;
  };

  const chat = async (
    body: Record<string, unknown>,
    attempt: Try,
    schema?: JsonSchema,
  ): Promise<Reply> => {
    let text = "";
    let reasoning = "";
    let last: Chunk = {};
    const calls: RawCall[] = [];
    const logprobs: Logprob[] = [];
    const sent = { ...body, top_logprobs: body.logprobs && TOP_LOGPROBS };
    waiting.add(attempt);
    await exchange<Chunk>(endpoint, sent, attempt, (chunk) => {
      waiting.delete(attempt);
      for (const other of waiting) other.queued();
      text += chunk.message?.content ?? "";
      attempt.onText(chunk.message?.content ?? "");
      reasoning += chunk.message?.thinking ?? "";
      attempt.onThinking(chunk.message?.thinking ?? "");
      for (const { id, function: call } of chunk.message?.tool_calls ?? []) {
        calls.push({ id, name: call?.name, input: call?.arguments });
      }
      logprobs.push(...(chunk.logprobs ?? []));
      last = chunk;
    }).finally(() => waiting.delete(attempt));
    const counts: TokenCounts = {
      inputTokens: last.prompt_eval_count,
      outputTokens: last.eval_count,
      cachedInputTokens: last.prompt_eval_cached_count,
    };
    // Ollama also ends a reply this way when the model is stuck on one token.
    if (!last.done) throw brokenReply(endpoint);
    attempt.onUsage(counts);
    const reply: Reply = {
      text,
      reasoning: reasoning || undefined,
      ...callsOf(calls, reasoning ? { thinking: reasoning } : undefined),
      // Older servers say only that they are done.
      finish: finishOf(endpoint, last.done_reason ?? "stop"),
      ...counts,
    };
    if (body.format) requireAnswer(endpoint, reply, "format");
    return withChoice(reply, schema, logprobs);
  };

  return {
    id,
    price: inCloud ? undefined : { input: 0, output: 0 },
    contextWindow,
    // A server that does not say is tried with tools, and refuses them if it must.
    takesTools: async () =>
      (await describe().catch(() => undefined))?.capabilities?.includes("tools") ?? true,
    // A model without vision would be sent the prompt alone, so the server must say that it has it.
    takesAttachment: async ({ mediaType, data }) =>
      mediaType.startsWith("image/") &&
      typeof data !== "string" &&
      Boolean((await describe()).capabilities?.includes("vision")),
    async generate(
      { messages, schema, tools, stop, temperature, seed, maxOutputTokens },
      controls: ModelControls,
    ) {
      const body = {
        model: name,
        messages: messages.map(toWire),
        tools: tools?.map(asFunction),
        stream: true,
        truncate: false,
        shift: false,
        format: schema,
        logprobs: optionsOf(schema) && true,
        think: thinkField(name, options),
        options: {
          num_ctx: await contextWindow(),
          num_predict: maxOutputTokens,
          temperature,
          seed,
          stop,
        },
      };
      return dropRefused(body, controls, (sent) =>
        retry(controls, (attempt) => chat(sent, attempt, schema)),
      );
    },
  };
}

function toWire({ role, content, attachments, toolCalls, echo, resultOf }: Message): unknown {
  const calls = toolCalls?.map((call) => ({
    function: { name: call.name, arguments: inputOf(call) },
  }));
  return {
    role,
    content,
    images: attachments?.map(({ data }) => Buffer.from(data).toString("base64")),
    thinking: isRecord(echo) ? echo.thinking : undefined,
    tool_calls: calls,
    tool_name: resultOf?.name,
  };
}

/** The default limit saves this machine's memory, so a model that runs elsewhere has none. */
function windowOf(
  { model_info, remote_host }: Description,
  inCloud: boolean,
  { contextWindow }: ModelOptions,
): number | undefined {
  const entry = Object.entries(model_info ?? {}).find(([key]) =>
    /^[^.]+\.context_length$/.test(key),
  );
  const trained = Number(entry?.[1]) || undefined;
  const limit = contextWindow ?? (inCloud || remote_host ? undefined : DEFAULT_LOCAL_WINDOW);
  return trained && limit ? Math.min(trained, limit) : (trained ?? limit);
}

/** gpt-oss always thinks. An older server refuses a level for other models, which then think. */
function thinkField(name: string, { thinking }: ModelOptions): string | false | undefined {
  if (thinking !== "off") return thinking;
  return name.includes("gpt-oss") && "low";
}
