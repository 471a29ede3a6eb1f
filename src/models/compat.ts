import type { JsonSchema, Model, Reply, TokenCounts } from "../core/model.js";
import { optionsOf } from "../prompts/options.js";
import { KEY_VARIABLES, keyFor } from "../system/secrets.js";
import { fitsEnum, type Logprob, objectSchema, TOP_LOGPROBS, withChoice } from "./choice.js";
import { callsIn, type Delta, toWire } from "./compat-turn.js";
import { finishOf, requireAnswer } from "./endings.js";
import { ProviderError } from "./failure.js";
import { type Endpoint, exchange, joinUrl } from "./http.js";
import type { Thinking } from "./options.js";
import { droppingRefusedFields } from "./refused-fields.js";
import { retrier, type Try } from "./retry.js";
import { closed } from "./schemas.js";
import { asFunction } from "./tool-calls.js";

interface WireUsage {
  prompt_tokens?: number | null;
  completion_tokens?: number | null;
  total_tokens?: number | null;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  prompt_cache_hit_tokens?: number | null;
}

interface Chunk {
  choices?: {
    delta?: Delta;
    message?: Delta;
    finish_reason?: string | null;
    logprobs?: { content?: Logprob[] | null } | null;
  }[];
  usage?: WireUsage | null;
}

/** Stands in the body for every `Message.echo`, as some servers refuse what they sent. */
const ECHO = "the fields that it added to its turns";

/** Each kind of server has its own switch, and ignores or refuses the others. */
const NO_THINKING = {
  reasoning_effort: "none",
  chat_template_kwargs: { enable_thinking: false },
  thinking: { type: "disabled" },
};

/** OpenAI's chat completions, from OpenAI itself or from any server that speaks them. */
export function chatCompletionsModel(
  provider: "openai" | "compat",
  name: string,
  baseUrl: string,
  thinking?: Thinking,
): Model {
  const id = `${provider}:${name}`;
  const url = joinUrl(baseUrl, "/chat/completions");
  const endpoint: Endpoint = {
    id,
    url,
    headers: keyHeaders(url, keyFor(provider)),
    keyVariable: KEY_VARIABLES[provider],
    whenDown: "Start the server, or correct --base-url.",
    whenMissing:
      "Check the model's name, and that the base URL ends in /v1 if the server needs it.",
  };
  const retry = retrier(id, endpoint.url.origin);
  const dropRefused = droppingRefusedFields(id, {
    max_tokens: { becomes: "max_completion_tokens" },
    max_completion_tokens: { becomes: "max_tokens" },
    temperature: {},
    seed: {},
    stop: {},
    logprobs: { named: /log.?prob/i },
    stream_options: { named: /include_usage/ },
    stream: {},
    reasoning_effort: { named: /reasoning is mandatory|(reasoning|think) value/i },
    chat_template_kwargs: {},
    thinking: {},
    response_format: { named: /schema|grammar/i },
    [ECHO]: { named: /^(?=.*\bmessages\b).*(unsupported|not permitted|unknown|unrecognized)/is },
  });
  const cap = provider === "openai" ? "max_completion_tokens" : "max_tokens";
  const thinkingFields =
    thinking === "off" && provider === "compat"
      ? NO_THINKING
      : { reasoning_effort: thinking === "off" ? "none" : thinking };

  return {
    id,
    takesTools: async () => true,
    takesAttachment: async ({ mediaType }) => mediaType.startsWith("image/"),
    generate: ({ messages, schema, tools, stop, temperature, seed, maxOutputTokens }, controls) =>
      dropRefused(
        {
          model: name,
          [ECHO]: messages.find(({ echo }) => echo)?.echo,
          tools: tools?.map(asFunction),
          stop,
          stream: true,
          stream_options: { include_usage: true },
          temperature,
          seed,
          [cap]: maxOutputTokens,
          response_format: responseFormat(
            objectSchema(schema, provider === "openai" ? fitsEnum : undefined),
          ),
          logprobs: provider === "compat" && optionsOf(schema) ? true : undefined,
          ...thinkingFields,
        },
        controls,
        ({ [ECHO]: echo, ...fields }) => {
          const body = {
            ...fields,
            top_logprobs: fields.logprobs && TOP_LOGPROBS,
            messages: messages.map((each) => toWire(each, Boolean(echo))),
          };
          return retry(controls, (attempt) => complete(endpoint, body, attempt, schema)).catch(
            asRefusal,
          );
        },
      ),
  };
}

/** Azure's versioned API takes a key in its own header, and only a JWT as a bearer token. */
function keyHeaders(url: URL, key: string | undefined): Endpoint["headers"] {
  if (!key) return {};
  const azure = url.searchParams.has("api-version") && !key.startsWith("eyJ");
  return { authorization: `Bearer ${key}`, ...(azure && { "api-key": key }) };
}

function asRefusal(error: unknown): Reply {
  if (!(error instanceof ProviderError && error.details.filtered)) throw error;
  return { text: error.message, finish: "refusal" };
}

function responseFormat(schema?: JsonSchema): unknown {
  if (!schema) return undefined;
  const strict = closed(schema, true);
  return {
    type: "json_schema",
    json_schema: { name: "reply", strict: strict !== undefined, schema: strict ?? schema },
  };
}

function countsOf(usage: WireUsage): TokenCounts {
  const { prompt_tokens: input, total_tokens: total, prompt_tokens_details: details } = usage;
  const output = usage.completion_tokens ?? undefined;
  return {
    inputTokens: input ?? undefined,
    // Some servers count reasoning in the total only.
    outputTokens: input && total && total > input ? Math.max(output ?? 0, total - input) : output,
    cachedInputTokens: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? undefined,
    cacheWriteTokens: details?.cache_write_tokens ?? undefined,
  };
}

async function complete(
  endpoint: Endpoint,
  body: Record<string, unknown>,
  attempt: Try,
  schema?: JsonSchema,
): Promise<Reply> {
  let text = "";
  let reasoning = "";
  let refusal = "";
  let reason: string | undefined;
  let counts = countsOf({});
  const deltas: Delta[] = [];
  const logprobs: Logprob[] = [];
  await exchange<Chunk>(endpoint, body, attempt, ({ choices, usage }) => {
    if (usage) {
      counts = countsOf(usage);
      attempt.onUsage(counts);
    }
    const choice = choices?.[0];
    const delta = choice?.delta ?? choice?.message ?? {};
    const { content } = delta;
    const thought = delta.reasoning_content || delta.reasoning || "";
    reasoning += thought;
    attempt.onThinking(thought);
    const added = Array.isArray(content) ? content.map((part) => part.text).join("") : content;
    text += added ?? "";
    attempt.onText(added ?? "");
    refusal += delta.refusal ?? "";
    deltas.push(delta);
    logprobs.push(...(choice?.logprobs?.content ?? []));
    reason = choice?.finish_reason || reason;
  });
  const reply: Reply = {
    text: refusal || text,
    reasoning: reasoning || undefined,
    ...callsIn(deltas),
    finish: refusal ? "refusal" : finishOf(endpoint, reason),
    ...counts,
  };
  if (body.response_format) requireAnswer(endpoint, reply, "response_format");
  return withChoice(reply, schema, logprobs);
}
