import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { afterEach, describe, expect, test, vi } from "vitest";
import { alwaysPass, detectModel, solve } from "../src/index.js";
import { modelResolver } from "../src/models/resolve.js";
import {
  chatServer,
  deadUrl,
  promptOf,
  score,
  sendChat,
  sendEvents,
  sendJson,
  serve,
} from "./support/server.js";

afterEach(() => vi.unstubAllEnvs());

const messages = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hello" },
];

/** Serves `handle`, and gives the way to call a model on it. */
async function provider(name, handle, options = {}) {
  vi.stubEnv("OPENAI_API_KEY", "sk-openai-secret");
  vi.stubEnv("ANTHROPIC_API_KEY", "sk-anthropic-secret");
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
      failing(401, { error: { message: "Bad key sk-openai-secret" } }),
      /Bad key \[OPENAI_API_KEY\]\. Check OPENAI_API_KEY/,
    ],
    [(response) => sendJson(response, 429, {}, { "retry-after": "172800" }), /wait of 172800 s/],
  ])("not retried: case %#", async (first, message) => {
    const { call, requests } = await provider("openai:m", once(first));
    await expect(call()).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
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
  test("unset fields are left out, and each provider gets its own cap and key", async () => {
    const reply = (_request, response) => sendChat(response, "fine");
    const [openai, compat] = [await provider("openai:m", reply), await provider("compat:m", reply)];
    await openai.call();
    await openai.call({ maxOutputTokens: 9 });
    await compat.call({ maxOutputTokens: 9 });
    expect(openai.requests[0].body).toEqual({
      model: "m",
      messages,
      stream: true,
      stream_options: { include_usage: true },
    });
    expect(openai.requests[1]).toMatchObject({
      body: { max_completion_tokens: 9 },
      headers: { authorization: "Bearer sk-openai-secret" },
    });
    expect(compat.requests[0].body.max_tokens).toBe(9);
    expect(compat.requests[0].headers.authorization).toBeUndefined();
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
    const { call, requests } = await provider("openai:m", (_request, response) =>
      sendChat(response, "{}"),
    );
    const schema = { type: "object", properties: { a: { type: "string" } } };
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
});

describe("Anthropic", () => {
  const events = (stop_reason) => [
    {
      type: "message_start",
      message: {
        usage: {
          input_tokens: 10,
          cache_creation_input_tokens: 200,
          cache_read_input_tokens: 3000,
          output_tokens: 1,
        },
      },
    },
    { type: "content_block_delta", delta: { type: "thinking_delta", thinking: "hm" } },
    { type: "content_block_delta", delta: { type: "text_delta", text: "yes" } },
    {
      type: "message_delta",
      delta: { stop_reason },
      usage: { output_tokens: 7, input_tokens: null },
    },
    { type: "message_stop" },
  ];

  test("the request lifts the system prompt and samples nothing; usage counts the cache", async () => {
    const { call, requests } = await provider("anthropic:m", (_request, response) =>
      sendEvents(response, events("end_turn")),
    );
    expect(await call()).toEqual({
      text: "yes",
      reasoning: "hm",
      finish: "stop",
      inputTokens: 3210,
      outputTokens: 7,
    });
    expect(requests[0]).toMatchObject({
      path: "/v1/messages",
      headers: { "x-api-key": "sk-anthropic-secret", "anthropic-version": "2023-06-01" },
    });
    expect(requests[0].body).toEqual({
      model: "m",
      max_tokens: 8192,
      stream: true,
      system: "Be brief.",
      messages: [messages[1]],
    });
  });

  test.each([
    ["max_tokens", "length"],
    ["model_context_window_exceeded", "length"],
    ["pause_turn", "length"],
    ["refusal", "refusal"],
  ])("%s is no finished answer", async (reason, finish) => {
    const { call } = await provider("anthropic:m", (_request, response) =>
      sendEvents(response, events(reason)),
    );
    expect((await call()).finish).toBe(finish);
  });

  test("limits move into descriptions, and thinking stays below the cap", async () => {
    const { call, requests } = await provider(
      "anthropic:m",
      (_request, response) => sendEvents(response, events("end_turn")),
      { thinking: "high" },
    );
    await call({
      maxOutputTokens: 2000,
      schema: { type: "object", properties: { minimum: { type: "number", maximum: 10 } } },
    });
    expect(requests[0].body.thinking.budget_tokens).toBe(1999);
    expect(requests[0].body.output_config.format.schema.properties).toEqual({
      minimum: { type: "number", description: "maximum: 10" },
    });
  });

  test("a refused temperature is dropped, and an overload after a 200 is retried", async () => {
    const { call, requests } = await provider("anthropic:m", ({ body }, response, count) => {
      if ("temperature" in body)
        sendJson(response, 400, {
          type: "error",
          error: { type: "invalid_request_error", message: "`temperature` is deprecated" },
        });
      else
        sendEvents(
          response,
          count === 2
            ? [{ type: "error", error: { type: "overloaded_error", message: "Busy" } }]
            : events("end_turn"),
        );
    });
    expect((await call({ temperature: 0.5 })).text).toBe("yes");
    expect(requests).toHaveLength(3);
  });
});

describe("Ollama", () => {
  const done = { done: true, done_reason: "stop", prompt_eval_count: 11, eval_count: 2 };
  const good = [{ message: { thinking: "hm" } }, { message: { content: "yes" } }, done];
  const lines = (response, chunks) =>
    response.end(chunks.map((chunk) => `${JSON.stringify(chunk)}\n`).join(""));
  async function ollama(name, chat, options) {
    const chats = () => server.requests.filter(({ path }) => path === "/api/chat");
    const server = await provider(
      `ollama:${name}`,
      ({ path }, response) =>
        path === "/api/show"
          ? sendJson(response, 200, { model_info: { "qwen3.context_length": 8192 } })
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
    ["qwen3", "high", true],
    ["qwen3", "off", false],
  ])("%s, thinking %s", async (name, thinking, think) => {
    const { call, chats } = await ollama(name, (response) => lines(response, good), { thinking });
    await call();
    expect(chats()[0].body.think).toBe(think);
  });

  test.each([
    ["an error line", (response) => lines(response, [good[1], { error: "runner crashed" }])],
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

describe("an AI SDK model", () => {
  const sdkModel = (server, name) =>
    createOpenAICompatible({
      name: "gateway",
      baseURL: `${server.url}/v1`,
      supportsStructuredOutputs: true,
    })(name);

  test("plays every role, with retries and usage", async () => {
    const server = await chatServer({
      actor: [{ status: 429, headers: { "retry-after-ms": "5" } }, "red"],
      critic: [score(9)],
    });
    const result = await solve("A colour", {
      model: sdkModel(server, "actor"),
      criticModel: sdkModel(server, "critic"),
    });
    expect(result).toMatchObject({
      status: "passed",
      output: "red",
      usage: { calls: 2, inputTokens: 200, outputTokens: 40 },
    });
    expect(server.callsTo("critic")[0].body.response_format.type).toBe("json_schema");
  });

  test("cannot pass when cut off", async () => {
    const server = await chatServer({ actor: [{ content: "re", finish: "length" }] });
    const result = await solve("A colour", {
      model: sdkModel(server, "actor"),
      critic: alwaysPass(),
      strategy: "single",
    });
    expect(result.status).toBe("failed");
  });
});

test("with no model named: Ollama's chat model, then a key, then in process", async () => {
  const { url } = await serve((_request, response) =>
    sendJson(response, 200, { models: [{ name: "nomic-embed-text" }, { name: "llama3" }] }),
  );
  vi.stubEnv("OLLAMA_HOST", url.replace("http://", ""));
  vi.stubEnv("OPENAI_API_KEY", "");
  vi.stubEnv("ANTHROPIC_API_KEY", "key");
  expect((await detectModel()).model).toBe("ollama:llama3");
  vi.stubEnv("OLLAMA_HOST", await deadUrl());
  expect((await detectModel()).model).toMatch(/^anthropic:/);
  vi.stubEnv("ANTHROPIC_API_KEY", "");
  expect((await detectModel()).model).toBe("local:default");
});
