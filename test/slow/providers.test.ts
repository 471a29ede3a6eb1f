import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { alwaysPass, solve } from "../../src/index.js";
import { withChoice } from "../../src/models/choice.js";
import { chatCompletionsModel } from "../../src/models/compat.js";
import { failureOf } from "../../src/models/failure.js";
import { ollamaModel, ollamaUrl } from "../../src/models/ollama.js";
import { modelResolver } from "../../src/models/resolve.js";
import { chatServer, promptOf, sendChat, sendEvents, sendJson, serve } from "../support/server.js";

afterEach(() => vi.unstubAllEnvs());

const messages = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hello" },
];

/** Serves `handle`, and gives the way to call a model on it. */
async function provider(name, handle, options = {}) {
  vi.stubEnv("OPENAI_API_KEY", "sk-openai-secret");
  vi.stubEnv("COMPAT_API_KEY", "sk-compat-secret");
  const server = await serve(handle);
  const model = modelResolver({ baseUrl: server.url, ...options }, [name])(name);
  const call = (request, controls) =>
    model.generate({ messages, ...request }, { signal: new AbortController().signal, ...controls });
  return { ...server, model, call };
}

/** Sends `first` once, and then a good reply. */
const once = (first) => (_request, response, count) =>
  count === 1 ? first(response) : sendChat(response, "fine");
const failing = (status, body, headers) => (response) =>
  sendJson(response, status, body, { "retry-after-ms": "1", ...headers });

const schema = { type: "object", properties: { a: { type: "string" } } };
const picture = {
  name: "a.png",
  mediaType: "image/png",
  data: Uint8Array.of(0, 1, 2, 3).subarray(1),
};
const linked = { ...picture, data: "https://pictures.example/a.png" };
const pdf = { ...picture, mediaType: "application/pdf" };
const takes = (model) =>
  Promise.all([picture, linked, pdf].map((each) => model.takesAttachment(each)));

/** The history after a reply's calls were made, as a journal gives it back. */
const after = ({ text, toolCalls, echo }) =>
  JSON.parse(
    JSON.stringify([
      ...messages,
      { role: "assistant", content: text, toolCalls, echo },
      ...toolCalls.map((resultOf) => ({ role: "tool", content: "open", resultOf })),
    ]),
  );

describe("errors", () => {
  test.each([
    ["408", failing(408, {})],
    ["409", failing(409, {})],
    [
      "llama.cpp's numeric 503",
      failing(503, { error: { code: 503, type: "unavailable_error", message: "Loading" } }),
    ],
    ["a 400 marked for retry", failing(400, {}, { "x-should-retry": "true" })],
    ["an HTML 502", (response) => response.writeHead(502).end("<html>Bad gateway</html>")],
    ["an error in a 200 body", failing(200, { error: { code: 502, message: "Upstream" } })],
    [
      "an error in a stream",
      (response) =>
        sendEvents(response, [
          { choices: [{ delta: { content: "x" } }] },
          { error: { message: "Lost" } },
        ]),
    ],
    [
      "a stream that just ends",
      (response) => sendEvents(response, [{ choices: [{ delta: { content: "half" } }] }]),
    ],
    [
      "a dropped connection",
      (response) => response.writeHead(200).write("data: {", () => response.destroy()),
    ],
    [
      "a wait as a date",
      (response) =>
        sendJson(response, 429, {}, { "retry-after": new Date(Date.now() + 1000).toUTCString() }),
    ],
    ["a negative wait", (response) => sendJson(response, 429, {}, { "retry-after": "-5" })],
  ])("retried: %s", async (_name, first) => {
    const { call, requests } = await provider("compat:m", once(first));
    expect((await call()).text).toBe("fine");
    expect(requests).toHaveLength(2);
  });

  test.each([
    [failing(429, { error: { code: "insufficient_quota", message: "Quota" } }), /Add credit/],
    [failing(402, { error: { code: 402, message: "No credit" } }), /Add credit/],
    [
      failing(501, { error: { type: "not_supported_error", message: "Not here" } }),
      /501: Not here/,
    ],
    [failing(500, {}, { "x-should-retry": "false" }), /500/],
    [failing(400, { object: "error", message: "Flat vLLM error" }), /400: Flat vLLM error/],
    [
      failing(401, { error: { message: "Bad key sk-compat-secret" } }),
      /Bad key \[COMPAT_API_KEY\]\. Check COMPAT_API_KEY/,
    ],
    [(response) => sendJson(response, 429, {}, { "retry-after": "172800" }), /wait of 172800 s/],
    [
      failing(400, [{ error: { code: 400, message: "API key not valid." } }]),
      /valid\. Check COMPAT/,
    ],
    [failing(400, { error: { message: "Your credit balance is too low" } }), /Add credit/],
  ])("not retried: case %#", async (first, message) => {
    const { call, requests } = await provider("compat:m", once(first));
    await expect(call()).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["JSON that the server rejects", 1, failing(400, { error: { code: "json_validate_failed" } })],
    ["a call that the server rejects", 1, failing(400, { error: { code: "tool_use_failed" } })],
    ["an error after a 200", 1, failing(200, { error: { message: "Lost" } })],
    ["a rate limit after a 200", 0, failing(200, { error: { code: 429, message: "Wait" } })],
    ["a busy server", 0, failing(503, {})],
  ])("%s is retried, and charged %i times", async (_name, times, first) => {
    const { call } = await provider("compat:m", once(first));
    const onFailedTry = vi.fn();
    expect((await call({}, { onFailedTry })).text).toBe("fine");
    expect(onFailedTry).toHaveBeenCalledTimes(times);
  });

  const classify = (status, body) => failureOf({ id: "m" }, status, body);

  test.each([
    "input length and `max_tokens` exceed context limit: 9000 + 8192 > 16000",
    "prompt is too long: 213462 tokens > 200000 maximum",
    "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
    "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
    "Input is too long for requested model.",
    "The number of tokens to keep from the initial prompt is greater than the context length.",
    "The model is loaded with context length of only 4096 tokens, which is not enough.",
    "Context size has been exceeded.",
    "Please reduce the length of the messages or completion.",
    "the input length exceeds the context length",
    "`inputs` tokens + `max_new_tokens` must be <= 4096",
  ])("an overflow: %s", (message) => {
    expect(classify(400, { error: { message } }).code).toBe("context-overflow");
  });

  test.each([
    [500, "context deadline exceeded"],
    [502, "Timeout exceeded or context canceled"],
    [429, "Your input token count per minute exceeds the quota"],
    [400, "max_tokens: 99999 exceeds the maximum allowed number of output tokens"],
  ])("no overflow: %i %s", (status, message) => {
    expect(classify(status, { error: { message } }).code).toBe("model");
  });

  test("a gateway's error is read for the cause that it passes on", () => {
    const passedOn = (raw) =>
      classify(400, {
        error: { message: "Provider returned error", code: 400, metadata: { raw } },
      });
    expect(passedOn("No such region").message).toContain("returned error: No such region");
    expect(passedOn('{"error":{"code":"context_length_exceeded"}}').code).toBe("context-overflow");
    expect(passedOn({ error: { message: "No", param: "seed" } }).details.rejection).toContain(
      "seed",
    );
  });

  test.each([
    [[{ error: { message: "Quota", details: [{ retryDelay: "37s" }] } }], 37_000],
    [{ error: { message: "You exceeded your quota.\nPlease retry in 12.5s." } }, 12_500],
  ])("Google's wait is read from the body: case %#", (body, waitMs) => {
    expect(classify(429, body).details).toMatchObject({ waitMs, rateLimited: true });
  });

  test("retries are bounded", async () => {
    const { call, requests } = await provider("compat:m", (_request, response) =>
      failing(500, {})(response),
    );
    await expect(call()).rejects.toThrow(/after 4 tries/);
    expect(requests).toHaveLength(4);
  });

  test.each([400, 500])(
    "an overflow under status %i shrinks the prompt and keeps the task",
    async (status) => {
      const overflow = {
        status,
        body: { error: { code: status, type: "exceed_context_size_error", message: "Too long" } },
      };
      const task = `Start ${"task ".repeat(100)}end`;
      const server = await chatServer({
        actor: (prompt, index) => (prompt.length > 3000 ? overflow : `answer ${index}`),
      });
      const critic = ({ trials }) =>
        trials.length > 0 || { passed: false, feedback: "log ".repeat(3000) };
      const result = await solve(task, { ...server.options, critic, strategy: "last-attempt" });
      const prompts = server.requests.map(promptOf);
      expect(result.status).toBe("passed");
      expect(new Set(prompts).size).toBe(prompts.length);
      for (const prompt of prompts) expect(prompt).toContain(task);
    },
  );
});

describe("chat completions", () => {
  test("unset fields are left out, and only the server's own key is sent", async () => {
    const { call, requests } = await provider("compat:m", (_request, response) =>
      sendChat(response, "fine"),
    );
    await call({ maxOutputTokens: 9 });
    vi.stubEnv("COMPAT_API_KEY", "");
    await chatCompletionsModel("compat", "m", `http://${requests[0].headers.host}`).generate(
      { messages },
      { signal: new AbortController().signal },
    );
    expect(requests[0].body).toEqual({
      model: "m",
      messages,
      max_tokens: 9,
      stream: true,
      stream_options: { include_usage: true },
    });
    expect(requests.map(({ headers }) => [headers.authorization, headers["api-key"]])).toEqual([
      ["Bearer sk-compat-secret", undefined],
      [undefined, undefined],
    ]);
  });

  test("a refused field is adapted to once", async () => {
    const { call, requests } = await provider("compat:m", ({ body }, response) => {
      const param = ["temperature", "max_tokens"].find((field) => field in body);
      if (param)
        sendJson(response, 400, { error: { code: "unsupported_value", param, message: "No" } });
      else sendChat(response, "fine");
    });
    await call({ temperature: 0, maxOutputTokens: 9 });
    await call({ temperature: 0, maxOutputTokens: 9 });
    expect(requests).toHaveLength(4);
    expect(requests[3].body.max_completion_tokens).toBe(9);
  });

  test("a schema is strict only if that changes no answer", async () => {
    const { call, requests } = await provider("compat:m", (_request, response) =>
      sendChat(response, "{}"),
    );
    await call({ schema: { ...schema, required: ["a"] } });
    await call({ schema });
    await call({ schema: { type: "array" } });
    expect(requests.map(({ body }) => body.response_format?.json_schema)).toEqual([
      {
        name: "reply",
        strict: true,
        schema: { ...schema, required: ["a"], additionalProperties: false },
      },
      { name: "reply", strict: false, schema },
      undefined,
    ]);
  });

  test.each([
    [
      { content: "<think>hm</think>\n\nyes", reasoning_content: "hm" },
      { text: "yes", reasoning: "hm" },
    ],
    [{ content: "hm</think>yes" }, { text: "yes", reasoning: "hm" }],
    [
      { content: "yes", reasoning: "hm" },
      { text: "yes", reasoning: "hm" },
    ],
    [{ content: null, refusal: "I won't" }, { finish: "refusal" }],
  ])("a whole reply is read: %j", async (message, expected) => {
    const body = JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }, null, 2);
    const { call } = await provider("compat:m", (_request, response) => response.end(body));
    expect(await call()).toMatchObject({ ...expected, inputTokens: undefined });
  });

  test("comment lines are skipped, and reasoning stays out of the streamed text", async () => {
    const { call } = await provider("compat:m", (_request, response) =>
      sendEvents(response, [
        ": PROCESSING",
        ...["<th", "ink>se", "cret</th", "ink>\nré", "sumé"].map((content) => ({
          choices: [{ delta: { content } }],
        })),
        { choices: [{ delta: {}, finish_reason: "stop" }] },
      ]),
    );
    const pieces = [];
    expect((await call({}, { onText: (text) => pieces.push(text) })).text).toBe("résumé");
    expect(pieces).toEqual(["ré", "sumé"]);
  });

  test.each([
    ["eos", "stop"],
    ["STOP", "stop"],
    ["model_length", "length"],
    ["content_filter: RECITATION", "refusal"],
    ["sensitive", "refusal"],
  ])("the ending %s is known", async (reason, finish) => {
    const { call } = await provider(
      "compat:m",
      once((response) => sendChat(response, { content: "half", finish: reason })),
    );
    expect(await call()).toMatchObject({ text: "half", finish });
  });

  test.each([
    "insufficient_system_resource",
    "stopped_early",
    "function_call_filter: MALFORMED_FUNCTION_CALL",
    "constructor",
  ])("the ending %s is named, charged and retried", async (finish) => {
    const { call } = await provider(
      "compat:m",
      once((response) => sendChat(response, { reasoning: "hm ", content: "half", finish })),
    );
    const controls = { onRetry: vi.fn(), onFailedTry: vi.fn(), onThinking: vi.fn() };
    expect((await call({}, controls)).text).toBe("fine");
    expect(controls.onRetry.mock.calls).toEqual([[expect.stringContaining(`"${finish}"`)]]);
    expect(controls.onThinking.mock.calls).toEqual([["hm "]]);
    expect(controls.onFailedTry.mock.calls).toEqual([
      [{ text: "hm half", inputTokens: 100, outputTokens: 20 }],
    ]);
  });

  test("a whole reply that gives no ending is no answer", async () => {
    const body = { choices: [{ message: { content: "half" }, finish_reason: null }] };
    const { call } = await provider("compat:m", once(failing(200, body)));
    expect((await call()).text).toBe("fine");
  });

  test.each([
    [{ completion_tokens: 56, total_tokens: 302 }, { outputTokens: 293 }],
    [{ completion_tokens: 56, total_tokens: 0 }, { outputTokens: 56 }],
    [
      { prompt_tokens_details: { cached_tokens: 5, cache_write_tokens: 3 } },
      { cachedInputTokens: 5, cacheWriteTokens: 3, outputTokens: undefined },
    ],
    [{ prompt_cache_hit_tokens: 5, prompt_tokens_details: null }, { cachedInputTokens: 5 }],
  ])("usage is read: %j", async (usage, counts) => {
    const choices = [{ message: { content: "yes" }, finish_reason: "stop" }];
    const body = { choices, usage: { prompt_tokens: 9, ...usage } };
    const { call } = await provider("compat:m", once(failing(200, body)));
    expect(await call()).toMatchObject({ inputTokens: 9, ...counts });
  });

  test.each([
    ["ignores", undefined, ["reasoning_effort", "chat_template_kwargs", "thinking"]],
    [
      "refuses",
      (body) => ["chat_template_kwargs", "thinking"].find((field) => field in body),
      ["reasoning_effort"],
    ],
    [
      "finds a conflict in",
      (body) => body.reasoning_effort && "thinking cannot be disabled when reasoning_effort is set",
      ["chat_template_kwargs", "thinking"],
    ],
    [
      "cannot obey",
      (body) => body.reasoning_effort && "Reasoning is mandatory for this endpoint",
      ["chat_template_kwargs", "thinking"],
    ],
  ])("thinking off, on a server that %s some switches", async (_name, complain, kept) => {
    const handle = ({ body }, response) => {
      const message = complain?.(body);
      if (message) sendJson(response, 400, { message, param: "validation_error" });
      else sendChat(response, "fine");
    };
    const { call, requests } = await provider("compat:m", handle, { thinking: "off" });
    await call();
    const { reasoning_effort, chat_template_kwargs, thinking } = requests.at(-1).body;
    const off = {
      reasoning_effort: "none",
      chat_template_kwargs: { enable_thinking: false },
      thinking: { type: "disabled" },
    };
    expect({ reasoning_effort, chat_template_kwargs, thinking }).toEqual(
      Object.fromEntries(kept.map((field) => [field, off[field]])),
    );
  });

  test.each([{ content: "" }, { content: " \n" }, { reasoning: "{}" }])(
    "%j under a schema is charged, and asked for again without it",
    async (empty) => {
      const { call, requests } = await provider("compat:m", ({ body }, response) =>
        sendChat(response, body.response_format ? empty : "{}"),
      );
      const onFailedTry = vi.fn();
      expect((await call({ schema }, { onFailedTry })).text).toBe("{}");
      await call({ schema });
      expect(requests).toHaveLength(3);
      expect(onFailedTry).toHaveBeenCalledOnce();
    },
  );

  test("a reply whose reasoning took the whole cap is not blamed on the schema", async () => {
    const { call } = await provider(
      "compat:m",
      once((response) => sendChat(response, { reasoning: "hm", finish: "length" })),
    );
    expect(await call({ schema })).toMatchObject({ text: "", finish: "length" });
  });

  test("pictures go as parts, and a PDF is not taken", async () => {
    const { call, requests, url } = await provider("compat:m", (_request, response) =>
      sendChat(response, "fine"),
    );
    expect(await takes(chatCompletionsModel("compat", "m", url))).toEqual([true, true, false]);
    await call({ messages: [{ ...messages[1], attachments: [picture, linked] }] });
    expect(requests[0].body.messages[0].content).toEqual([
      { type: "image_url", image_url: { url: "data:image/png;base64,AQID" } },
      { type: "image_url", image_url: { url: linked.data } },
      { type: "text", text: "Hello" },
    ]);
  });

  test("Azure gets its key header, and its filter's 400 is a refusal", async () => {
    vi.stubEnv("COMPAT_API_KEY", "azure-secret");
    const { url, requests } = await serve((_request, response) =>
      sendJson(response, 400, { error: { code: "content_filter", message: "Filtered" } }),
    );
    const model = chatCompletionsModel("compat", "m", `${url}/deployments/m?api-version=1`);
    const reply = await model.generate({ messages }, { signal: new AbortController().signal });
    expect(reply.finish).toBe("refusal");
    expect(requests[0].headers["api-key"]).toBe("azure-secret");
  });

  test("a redirect is followed within the server only, and not for ever", async () => {
    const other = await serve((_request, response) => sendChat(response, "fine"));
    const to = (location) => (response) => response.writeHead(308, { location }).end("Moved");
    const moved = await provider("compat:m", once(to("/new")));
    expect((await moved.call()).text).toBe("fine");
    expect(moved.requests[1]).toMatchObject({ path: "/new", body: { messages } });
    await expect((await provider("compat:m", once(to(other.url)))).call()).rejects.toThrow(
      other.url,
    );
    expect(other.requests).toEqual([]);
    const loop = await provider("compat:m", (_request, response) => to("/again")(response));
    await expect(loop.call()).rejects.toThrow("answered 308");
  });

  test("a reply that is compressed unasked is read", async () => {
    const choices = [{ message: { content: "résumé" }, finish_reason: "stop" }];
    const { call, requests } = await provider("compat:m", (_request, response) =>
      response
        .writeHead(200, { "content-encoding": "gzip" })
        .end(gzipSync(JSON.stringify({ choices }))),
    );
    expect((await call()).text).toBe("résumé");
    expect(requests[0].headers["accept-encoding"]).toBe("identity");
  });
});

describe("a choice", () => {
  const choice = { schema: { type: "string", enum: ["card lost", "card late", "fee"] } };
  const token = (chances) => {
    const all = Object.entries(chances).map(([token, p]) => ({ token, logprob: Math.log(p) }));
    return { ...all[0], top_logprobs: all };
  };
  // The quotes were forced, and "Sure" and " stolen" lead to no option: 0.3 / 0.4, times 0.4 / 0.5.
  const tokens = [
    token({ '"': 0.001, Sure: 0.9 }),
    token({ card: 0.3, fee: 0.1, Sure: 0.6 }),
    token({ " late": 0.4, " lost": 0.1, " stolen": 0.5 }),
    token({ '"': 0.5, ".": 0.5 }),
  ];
  const chosen = { text: '"card late"', probability: expect.closeTo(0.6) };

  test("has its probability among the options, from chat completions", async () => {
    const content = [token({ '{"choice":': 0.01 }), ...tokens, token({ "}": 1 })];
    const { call, requests } = await provider("compat:m", (_request, response) =>
      sendEvents(response, [
        ...content.map((each) => ({
          choices: [{ delta: { content: each.token }, logprobs: { content: [each] } }],
        })),
        { choices: [{ delta: {}, finish_reason: "stop" }] },
      ]),
    );
    expect(await call(choice)).toMatchObject(chosen);
    expect(requests[0].body).toMatchObject({ logprobs: true, top_logprobs: 20 });
  });

  test("is not certain just because no other option is among the likeliest tokens", () => {
    const written = [tokens[0], token({ fee: 0.03, Sure: 0.9, The: 0.01 }), tokens[3]];
    const reply = withChoice({ text: '"fee"', finish: "stop" }, choice.schema, written);
    expect(reply.probability).toBeCloseTo(0.75);
  });

  test("is still made where log-probabilities are refused", async () => {
    const refusal = failing(400, { error: { message: "top_logprobs is not supported" } });
    const { call, requests } = await provider("compat:m", (_request, response, count) =>
      count === 1 ? refusal(response) : sendChat(response, '{"choice": "fee"}'),
    );
    const { text, probability } = await call(choice);
    expect([text, probability]).toEqual(['"fee"', undefined]);
    expect(JSON.stringify(requests[1].body)).not.toContain("logprobs");
  });
});

describe("what a server adds to its turn", () => {
  const ticket = (id, more) => ({
    id,
    type: "function",
    function: { name: "ticket", arguments: '{"id":1}' },
    ...more,
  });
  const streaming = (deltas) => (response) =>
    sendEvents(response, [
      ...deltas.map((delta) => ({ choices: [{ delta: { role: "assistant", ...delta } }] })),
      { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
    ]);
  const signed = { extra_content: { google: { thought_signature: "c2ln" } } };
  const thought = (fields) => ({ type: "reasoning.text", format: "v1", index: 0, ...fields });
  const sealed = (id) => ({ type: "reasoning.encrypted", index: 0, id, data: `data ${id}` });
  const details = (...items) => ({ reasoning_details: items });

  test.each([
    [
      "a signature stays with its own call",
      [{ tool_calls: [ticket("a", signed)] }, { tool_calls: [ticket("b")] }],
      { tool_calls: [ticket("a", signed), ticket("b")] },
    ],
    [
      "a call's fields may come after its arguments, or inside its function",
      [
        {
          tool_calls: [
            { index: 0, id: "a", function: { name: "ticket", arguments: '{"id"', seal: "x" } },
          ],
        },
        { tool_calls: [{ index: 0, function: { arguments: ":1}" } }] },
        { tool_calls: [{ index: 0, ...signed }] },
      ],
      { tool_calls: [ticket("a", { ...signed, function: { ...ticket().function, seal: "x" } })] },
    ],
    [
      "text is joined, a repeated label is not, and nulls are left out",
      [
        ...["ha", "ha", "!", null].map((text) => ({
          reasoning_content: text,
          channel: "analysis",
        })),
        { refusal: null, tool_calls: [ticket("a")] },
      ],
      { reasoning_content: "haha!", channel: "analysis" },
    ],
    [
      "an empty field is kept",
      [{ reasoning_content: "", tool_calls: [ticket("a")] }],
      { reasoning_content: "" },
    ],
    [
      "a list's items are joined by index, unless their type or id differs",
      [
        details(thought({ text: "Look ", signature: "" })),
        details(thought({ text: "it up." })),
        details(thought({ signature: "c2ln" })),
        details(sealed("a")),
        details(sealed("b")),
        { ...details(), tool_calls: [ticket("a")] },
      ],
      details(thought({ text: "Look it up.", signature: "c2ln" }), sealed("a"), sealed("b")),
    ],
    [
      "items that came together stay apart",
      [
        details(thought({ text: "a" }), thought({ text: "b" })),
        { ...details("c"), tool_calls: [ticket("a")] },
      ],
      details(thought({ text: "a" }), thought({ text: "b" }), "c"),
    ],
  ])("%s", async (_name, deltas, expected) => {
    const { call, requests } = await provider("compat:m", once(streaming(deltas)));
    await call({ messages: after(await call()) });
    expect(requests[1].body.messages[2]).toEqual({
      role: "assistant",
      content: "",
      tool_calls: [ticket("a")],
      ...expected,
    });
  });

  test("a server that refuses it back is not sent it again", async () => {
    const { call, requests } = await provider("compat:m", ({ body }, response, count) => {
      const message = "'messages.2' : property 'reasoning' is unsupported";
      if (count === 1) streaming([{ reasoning: "hm", tool_calls: [ticket("a")] }])(response);
      else if (body.messages[2].reasoning) sendJson(response, 400, { error: { message } });
      else sendChat(response, "fine");
    });
    const history = after(await call());
    expect((await call({ messages: history })).text).toBe("fine");
    await call({ messages: history });
    expect(requests).toHaveLength(4);
    expect(Object.keys(requests[1].body)).toEqual(Object.keys(requests[0].body));
  });
});

describe("Ollama", () => {
  const done = { done: true, done_reason: "stop", prompt_eval_count: 11, eval_count: 2 };
  const good = [{ message: { thinking: "hm" } }, { message: { content: "yes" } }, done];
  const lines = (response, chunks) =>
    response.end(chunks.map((chunk) => `${JSON.stringify(chunk)}\n`).join(""));
  async function ollama(name, chat, options, shown = {}) {
    const chats = () => server.requests.filter(({ path }) => path === "/api/chat");
    const server = await provider(
      `ollama:${name}`,
      ({ path }, response) =>
        path === "/api/show"
          ? sendJson(response, 200, { model_info: { "qwen3.context_length": 8192 }, ...shown })
          : chat(response, chats().length),
      options,
    );
    return { ...server, chats };
  }

  test("the window is set, truncation is off, and settings go in options", async () => {
    const { call, chats } = await ollama("qwen3:4b", (response) => lines(response, good));
    expect(await call({ temperature: 0.5, seed: 1, maxOutputTokens: 9 })).toEqual({
      text: "yes",
      reasoning: "hm",
      finish: "stop",
      inputTokens: 11,
      outputTokens: 2,
    });
    expect(chats()[0].body).toEqual({
      model: "qwen3:4b",
      messages,
      stream: true,
      truncate: false,
      shift: false,
      options: { num_ctx: 8192, num_predict: 9, temperature: 0.5, seed: 1 },
    });
  });

  test.each([
    ["gpt-oss:20b", "high", "high"],
    ["gpt-oss:20b", "off", "low"],
    ["qwen3", "low", "low"],
    ["qwen3", "off", false],
  ])("%s, thinking %s", async (name, thinking, think) => {
    const { call, chats } = await ollama(name, (response) => lines(response, good), { thinking });
    await call();
    expect(chats()[0].body.think).toBe(think);
  });

  test.each([
    ["an error line", (response) => lines(response, [good[1], { error: "runner crashed" }])],
    ["an unknown ending", (response) => lines(response, [{ ...done, done_reason: "unload" }])],
    ["no final line", (response) => lines(response, [good[1]])],
    ["a malformed tool call", failing(500, { error: "error parsing tool call: raw" })],
    ["a full queue", failing(503, { error: "server busy" })],
  ])("%s is sampled again", async (_name, first) => {
    const { call, chats } = await ollama("m", (response, count) =>
      count === 1 ? first(response) : lines(response, good),
    );
    expect((await call()).text).toBe("yes");
    expect(chats()).toHaveLength(2);
  });

  test("thinking is shown, and goes back with the tools' results", async () => {
    const calling = { message: { tool_calls: [{ function: { name: "ticket", arguments: {} } }] } };
    const { call, chats } = await ollama("m", (response) =>
      lines(response, [good[0], calling, { ...done, prompt_eval_cached_count: 7 }]),
    );
    const onThinking = vi.fn();
    const reply = await call({}, { onThinking });
    await call({ messages: after(reply) });
    expect(reply.cachedInputTokens).toBe(7);
    expect(onThinking.mock.calls).toEqual([["hm"]]);
    expect(chats()[1].body.messages[2].thinking).toBe("hm");
  });

  test("an empty reply under a schema is charged, and asked for again without it", async () => {
    const { call, chats } = await ollama("m", (response, count) =>
      lines(response, count === 1 ? [done] : good),
    );
    const onFailedTry = vi.fn();
    expect((await call({ schema }, { onFailedTry })).text).toBe("yes");
    expect(chats().map(({ body }) => body.format)).toEqual([schema, undefined]);
    expect(onFailedTry.mock.calls).toEqual([[{ text: "", inputTokens: 11, outputTokens: 2 }]]);
  });

  test.each([
    [["vision"], [true, false, false]],
    [["tools"], [false, false, false]],
  ])("with %j, the server is asked once what the model takes", async (capabilities, taken) => {
    const { url, requests } = await ollama("m", undefined, {}, { capabilities });
    const model = ollamaModel("m", url, {});
    expect(await takes(model)).toEqual(taken);
    expect(await model.takesTools()).toBe(capabilities[0] === "tools");
    await model.contextWindow();
    expect(requests).toHaveLength(1);
  });

  test("a missing model is not taken for one without vision, and is asked about again", async () => {
    const { url } = await serve((_request, response, count) =>
      sendJson(response, count === 1 ? 404 : 200, { capabilities: ["vision"] }),
    );
    const model = ollamaModel("m", url, {});
    await expect(model.takesAttachment(picture)).rejects.toThrow("ollama pull m");
    expect(await model.takesAttachment(picture)).toBe(true);
  });

  test("a picture goes as base64", async () => {
    const shown = { capabilities: ["vision"] };
    const { call, chats } = await ollama("m", (response) => lines(response, good), {}, shown);
    await call({ messages: [{ ...messages[1], attachments: [picture] }] });
    expect(chats()[0].body.messages).toEqual([{ ...messages[1], images: ["AQID"] }]);
  });

  test.each([
    ["m", {}, {}, 16_384],
    ["m:120b-cloud", {}, {}, 131_072],
    ["m", { remote_host: "https://cloud.example" }, {}, 131_072],
    ["m:cloud", {}, { contextWindow: 50_000 }, 50_000],
    ["m:cloud", { model_info: {} }, {}, undefined],
  ])("the window of %s, with %j and %j", async (name, shown, options, window) => {
    const model_info = { "m.context_length": 131_072 };
    const { model } = await ollama(name, undefined, options, { model_info, ...shown });
    expect(await model.contextWindow()).toBe(window);
  });

  test("only a model on one's own server is known to be free", () => {
    const priceOn = (host) => ollamaModel("m", ollamaUrl(host), {}).price;
    expect(["", "ollama.com"].map(priceOn)).toEqual([{ input: 0, output: 0 }, undefined]);
  });

  test.each([
    ["", "http://127.0.0.1:11434"],
    [":8080", "http://127.0.0.1:8080"],
    ["0.0.0.0", "http://127.0.0.1:11434"],
    ["ollama.com", "https://ollama.com"],
    ["::1", "http://[::1]:11434"],
    ["[::1]", "http://[::1]:11434"],
    ["[::]:8080", "http://[::1]:8080"],
    [' "box:8080" ', "http://box:8080"],
    ["box/ollama", "http://box:11434/ollama"],
    ["https://box/v1/", "https://box"],
  ])("OLLAMA_HOST=%s", (host, url) => expect(ollamaUrl(host)).toBe(url));

  test("time in the server's queue is no part of the timeout", async () => {
    let turn = Promise.resolve();
    const { call, chats } = await ollama("m", (response) => {
      turn = turn
        .then(() => new Promise((resolve) => setTimeout(resolve, 400)))
        .then(() => lines(response, good));
    });
    await Promise.all(Array.from({ length: 6 }, () => call({}, { timeoutSeconds: 1.5 })));
    expect(chats()).toHaveLength(6);
  });

  test("a task that cannot fit is never sent", async () => {
    const { url, chats } = await ollama("m", (response) => lines(response, good));
    const result = await solve("word ".repeat(20_000), {
      model: "ollama:m",
      baseUrl: url,
      critic: alwaysPass(),
    });
    expect(result).toMatchObject({ errorCode: "context-overflow", output: null });
    expect(chats()).toEqual([]);
  });
});
