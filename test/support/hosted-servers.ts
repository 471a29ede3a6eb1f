// Loopback servers for the hosted providers, written from their documentation. Each has:
//   refuse(request): why the real server would answer 400, if it would
//   events(turn, body): the stream for a turn `{ thought, text, calls, ending }`
// Every reply uses 1,000 input tokens, 600 of them cached, and 50 output tokens, 30 of them thought.
import { createHash } from "node:crypto";
import { sendEvents, sendJson, serve } from "./server.js";

export const KEY = "key-for-loopback";
const sign = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");
const bearer = ({ authorization }) => authorization === `Bearer ${KEY}`;
const nodesOf = (value) =>
  value && typeof value === "object" ? [value, ...Object.values(value).flatMap(nodesOf)] : [];

function schemaFault(schema, allRequired) {
  for (const node of nodesOf(schema)) {
    if (node.oneOf) return "Invalid schema: 'oneOf' is not permitted.";
    if (node.type !== "object") continue;
    if (node.additionalProperties !== false)
      return "Invalid schema: 'additionalProperties' is required to be false.";
    if (allRequired && Object.keys(node.properties).length !== node.required?.length)
      return "Invalid schema: 'required' must include every key in properties.";
  }
}

const openai = {
  base: "/v1/responses",
  path: /^\/v1\/responses(\?|$)/,
  hasKey: bearer,
  cutOff: "max_output_tokens",
  error: (message) => ({ error: { message, type: "invalid_request_error", code: null } }),
  refuse({ model, input, text, temperature, reasoning, store }) {
    if (temperature !== undefined) return "Unsupported parameter: 'temperature'.";
    if (reasoning?.effort === "none" && /astra|^o3/.test(model))
      return "Unsupported value: 'reasoning.effort' does not support 'none' with this model.";
    // As for an organisation that may keep no data.
    if (store !== false || input.some(({ type }) => type === "item_reference"))
      return "Items are not persisted for this organization.";
    const thoughts = input.filter(({ type }) => type === "reasoning");
    if (thoughts.some((item) => item.encrypted_content !== sign(item.summary[0].text)))
      return "The encrypted content could not be verified.";
    return text?.format?.strict && schemaFault(text.format.schema, true);
  },
  events({ thought, text, calls = [], ending }, { include }) {
    const item = (start, middle, done) => [
      { type: "response.output_item.added", output_index: 0, item: start },
      ...middle.map((event) => ({ item_id: start.id, output_index: 0, ...event })),
      { type: "response.output_item.done", output_index: 0, item: { ...start, ...done } },
    ];
    const usage = {
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: 600 },
      output_tokens: 50,
      output_tokens_details: { reasoning_tokens: 30 },
    };
    return [
      { type: "response.created", response: { id: "resp_1", created_at: 1, model: "m" } },
      thought &&
        item(
          { type: "reasoning", id: `rs_${thought}` },
          [{ type: "response.reasoning_summary_text.delta", summary_index: 0, delta: thought }],
          include?.includes("reasoning.encrypted_content") && { encrypted_content: sign(thought) },
        ),
      text &&
        item({ type: "message", id: "msg_1" }, [
          { type: "response.output_text.delta", delta: text },
        ]),
      ...calls.map(({ id, name, input }) =>
        item({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: "" }, [], {
          arguments: JSON.stringify(input),
          status: "completed",
        }),
      ),
      ending
        ? {
            type: "response.incomplete",
            response: { usage, incomplete_details: { reason: ending } },
          }
        : { type: "response.completed", response: { usage } },
    ];
  },
};

const anthropic = {
  base: "",
  path: /^\/v1\/messages$/,
  hasKey: (headers) => headers["x-api-key"] === KEY && headers["anthropic-version"],
  cutOff: "max_tokens",
  error: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
  refuse({ model, messages, thinking, temperature, max_tokens, output_config }) {
    const isOld = model.includes("4-5");
    if (thinking?.type === (isOld ? "adaptive" : "enabled"))
      return `"thinking.type.${thinking.type}" is not supported for this model.`;
    if (thinking?.type === "disabled" && /(opus|sonnet)-5-5/.test(model))
      return '"thinking.type.disabled" is not supported for this model.';
    if (thinking?.budget_tokens >= max_tokens) return "max_tokens must exceed the thinking budget.";
    if (temperature !== undefined && !isOld) return "`temperature` is deprecated for this model.";
    for (const [index, { content }] of messages.entries()) {
      if (content.some(({ text }) => text?.trim() === "")) return "Text blocks must not be blank.";
      const signed = ({ thinking }) => sign(thinking, isOld ? [] : messages.slice(0, index));
      if (content.some((block) => block.type === "thinking" && block.signature !== signed(block)))
        return "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
    }
    const schema = output_config?.format?.schema;
    if (nodesOf(schema).some((node) => "maximum" in node)) return "'maximum' is not supported.";
    return schemaFault(schema, false);
  },
  events({ thought, text, afterthought, calls = [], ending }, { model, messages }) {
    let index = -1;
    const block = (content_block, ...deltas) => [
      { type: "content_block_start", index: ++index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
    const think = (thinking) =>
      block(
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        {
          type: "signature_delta",
          signature: sign(thinking, model.includes("4-5") ? [] : messages),
        },
      );
    const usage = {
      input_tokens: 300,
      cache_creation_input_tokens: 100,
      cache_read_input_tokens: 600,
    };
    return [
      { type: "message_start", message: { id: "msg_1", usage: { ...usage, output_tokens: 1 } } },
      thought && think(thought),
      text && block({ type: "text", text: "" }, { type: "text_delta", text }),
      afterthought && think(afterthought),
      ...calls.map(({ id, name, input }) =>
        block(
          { type: "tool_use", id, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ),
      ),
      {
        type: "message_delta",
        delta: { stop_reason: ending ?? (calls.length > 0 ? "tool_use" : "end_turn") },
        usage: { output_tokens: 50 },
      },
      { type: "message_stop" },
    ];
  },
};

const google = {
  base: "",
  path: /^\/v1beta\/models\/[\w.-]+:streamGenerateContent\?alt=sse$/,
  hasKey: (headers) => headers["x-goog-api-key"] === KEY,
  cutOff: "MAX_TOKENS",
  error: (message, code) => ({ error: { code, message, status: "INVALID_ARGUMENT" } }),
  refuse({ contents, generationConfig: { thinkingConfig, responseSchema } }, path) {
    if (thinkingConfig?.thinkingLevel === "minimal" && !path.includes("lite"))
      return "Thinking level MINIMAL is not supported for this model.";
    for (const [index, { parts }] of contents.entries()) {
      const calls = parts.filter((part) => part.functionCall);
      if (calls.length === 0) continue;
      if (calls[0].thoughtSignature !== sign(calls[0].functionCall.args))
        return "Function call is missing a thought_signature in functionCall parts.";
      if (contents[index + 1].parts.length !== calls.length)
        return "The number of function response parts must equal that of function call parts.";
    }
    if (nodesOf(responseSchema).some((node) => node.type === "object" && !node.properties))
      return "response_schema.properties: should be non-empty for OBJECT type.";
  },
  events({ thought, text, calls = [], ending = "STOP" }) {
    const chunk = (parts) => ({ candidates: [{ content: { role: "model", parts } }] });
    const callOf = ({ id, name, input: args }, index) => ({
      functionCall: { id, name, args },
      ...(index === 0 && { thoughtSignature: sign(args) }),
    });
    return [
      thought && chunk([{ text: thought, thought: true }]),
      text && chunk([{ text }]),
      calls.length > 0 && chunk(calls.map(callOf)),
      {
        candidates: [{ content: { role: "model", parts: [{ text: "" }] }, finishReason: ending }],
        usageMetadata: {
          promptTokenCount: 1000,
          cachedContentTokenCount: 600,
          candidatesTokenCount: 20,
          thoughtsTokenCount: 30,
        },
      },
    ];
  },
};

function chatEvents({ text, calls = [], ending }, thinking, cached) {
  const chunk = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] });
  const callOf = ({ id, name, input }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  });
  return [
    thinking && chunk(thinking),
    text && chunk({ content: text }),
    calls.length > 0 && chunk({ tool_calls: calls.map(callOf) }),
    {
      ...chunk({}, ending ?? (calls.length > 0 ? "tool_calls" : "stop")),
      usage: { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050, ...cached },
    },
  ];
}

const deepseek = {
  base: "",
  path: /^\/chat\/completions$/,
  hasKey: bearer,
  cutOff: "length",
  error: openai.error,
  refuse({ model, messages, response_format }) {
    if (response_format?.type === "json_schema") return "This response_format type is unavailable.";
    if (response_format && !/json/i.test(JSON.stringify(messages)))
      return "Prompt must contain the word 'json' to use response_format.";
    if (messages.some((message) => message.tool_calls && !message.reasoning_content))
      return "The reasoning_content in the thinking mode must be passed back to the API.";
    if (
      !/vision|^deepseek-flash/.test(model) &&
      messages.some(({ content }) => Array.isArray(content))
    )
      return "unknown variant `image_url`, expected `text`";
  },
  events: (turn) =>
    chatEvents(turn, turn.thought && { reasoning_content: turn.thought }, {
      prompt_cache_hit_tokens: 600,
    }),
};

const openrouter = {
  base: "/api/v1",
  path: /^\/api\/v1\/chat\/completions$/,
  hasKey: bearer,
  cutOff: "length",
  error: (message, code) => ({ error: { code, message } }),
  refuse({ model, messages, response_format, reasoning }) {
    if (reasoning?.effort === "none" && model.includes("gemini"))
      return "Reasoning is mandatory for this endpoint and cannot be disabled.";
    const signed = ({ reasoning_details: [detail] = [] }) =>
      detail && detail.signature === sign(detail.text);
    if (messages.some((message) => message.tool_calls && !signed(message)))
      return "Reasoning details must be preserved in each request.";
    const { strict, schema } = response_format?.json_schema ?? {};
    return strict && schemaFault(schema, true);
  },
  events({ thought: text, ...turn }) {
    const detail = { type: "reasoning.text", text, signature: sign(text) };
    return [
      ": OPENROUTER PROCESSING",
      ...chatEvents(turn, text && { reasoning: text, reasoning_details: [detail] }, {
        prompt_tokens_details: { cached_tokens: 600 },
      }),
    ];
  },
};

export const SERVERS = { openai, anthropic, google, deepseek, openrouter };

/**
 * Answers with `turns` in order, and repeats the last. A turn with `broken` lacks its last event;
 * one that is a function answers by itself. `refused` has the reasons of its 400s.
 */
export async function hostedServer(provider, turns) {
  const { base, path, hasKey, refuse, error, events } = SERVERS[provider];
  const refused = [];
  let answered = 0;
  const server = await serve((request, response) => {
    const fail = (status, message) => sendJson(response, status, error(message, status));
    if (!path.test(request.path)) return fail(404, "Not found");
    if (!hasKey(request.headers)) return fail(401, `Bad key in ${JSON.stringify(request.headers)}`);
    const fault = refuse(request.body, request.path);
    if (fault) {
      refused.push(fault);
      return fail(400, fault);
    }
    const turn = turns[answered++] ?? turns.at(-1);
    if (typeof turn === "function") return turn(response, fail);
    const stream = events(turn, request.body).filter(Boolean).flat();
    sendEvents(response, turn.broken ? stream.slice(0, -1) : stream);
  });
  return { ...server, baseUrl: server.url + base, refused };
}
