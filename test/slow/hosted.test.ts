import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { react, tool } from "../../src/agents/index.js";
import { alwaysPass, detectModel, program, solve } from "../../src/index.js";
import { apiOf, hostedModel, speaksResponses } from "../../src/models/hosted.js";
import { lookUpModel } from "../../src/models/lookup.js";
import { HOSTED, HOSTED_NAMES } from "../../src/models/providers.js";
import { modelResolver, serverOf } from "../../src/models/resolve.js";
import { closed } from "../../src/models/schemas.js";
import { upgradeEvent } from "../../src/store/upgrade/events.js";
import { KEY_VARIABLES } from "../../src/system/secrets.js";
import { project } from "../support/cli.js";
import { hostedServer, KEY, SERVERS } from "../support/hosted-servers.js";
import { chatServer, deadUrl, score, sendEvents, sendJson, serve } from "../support/server.js";

// The wait before a retry is not what is tested here.
vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: async () => {},
}));

beforeEach(() => {
  for (const provider of HOSTED_NAMES) vi.stubEnv(KEY_VARIABLES[provider], KEY);
  vi.stubEnv("GOOGLE_GENERATIVE_AI_API_KEY", "");
});
afterEach(() => vi.unstubAllEnvs());

const messages = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hello" },
];
const USAGE = { inputTokens: 1000, cachedInputTokens: 600, outputTokens: 50 };
const PNG = { name: "a.png", mediaType: "image/png", data: new Uint8Array([137, 80, 78, 71]) };
const PDF = { name: "a.pdf", mediaType: "application/pdf", data: Buffer.from("%PDF-1.7") };
const showing = (attachment) => ({
  messages: [{ role: "user", content: "What is it?", attachments: [attachment] }],
});
const objectOf = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const TEXT = { type: "string" };
const echo = tool({
  description: "Echoes.",
  inputSchema: objectOf({ text: TEXT }),
  execute: ({ text }) => `<${text}>`.repeat(text === "long" ? 1000 : 1),
});
const agent = { actor: react({ tools: { echo } }), critic: () => true };
const callTo = (text) => ({ id: `call_${text}`, name: "echo", input: { text } });

/** The way to call a model, and what its calls report on the way. */
function caller(given, options = {}) {
  const model = modelResolver(options, [given])(given);
  const seen = { notices: [], failedTries: [], thinking: [] };
  const call = (request, controls) =>
    model.generate(
      { messages, ...request },
      {
        signal: new AbortController().signal,
        onNotice: (notice) => seen.notices.push(notice),
        onFailedTry: (partial) => seen.failedTries.push(partial),
        onThinking: (text) => seen.thinking.push(text),
        ...controls,
      },
    );
  return { call, ...seen };
}

/** `id` is a provider, for its default model, or a whole name. */
async function hosted(id, turns = [{ text: "yes" }], thinking = undefined) {
  const [provider, name = HOSTED[provider].defaultModel] = id.split(":");
  const server = await hostedServer(provider, turns);
  const options = { model: `${provider}:${name}`, baseUrl: server.baseUrl, thinking };
  const sent = () => server.requests.at(-1).body;
  return { ...server, ...caller(options.model, options), options, sent };
}

describe.each(HOSTED_NAMES)("%s", (provider) => {
  test("answers a chat, with its thinking and its cached tokens", async () => {
    const { call, sent, thinking, notices } = await hosted(provider, [
      { thought: "hm", text: "yes" },
    ]);
    const chat = [
      ...messages,
      { role: "assistant", content: "Hi" },
      { role: "user", content: "Well?" },
    ];
    expect(await call({ messages: chat })).toEqual({
      text: "yes",
      reasoning: "hm",
      finish: "stop",
      ...USAGE,
      cacheWriteTokens: provider === "anthropic" ? 100 : undefined,
    });
    for (const { content } of chat) expect(JSON.stringify(sent())).toContain(`"${content}"`);
    expect([thinking, notices]).toEqual([["hm"], []]);
  });

  test("enforces a schema with a union and a limit", async () => {
    const { call, sent, refused, notices } = await hosted(provider, [{ text: "{}" }]);
    const kinds = ["a", "b"].map((kind) => z.object({ kind: z.literal(kind) }));
    const schema = z.object({ size: z.number().max(9), of: z.discriminatedUnion("kind", kinds) });
    await call({ schema: z.toJSONSchema(schema, { io: "input" }) });
    expect([refused, notices]).toEqual([[], []]);
    expect(JSON.stringify(sent())).toContain(provider === "deepseek" ? "json_object" : '"anyOf"');
  });

  test.each([
    ["an optional field", objectOf({ a: TEXT }, [])],
    ["a map", objectOf({ a: { type: "object", additionalProperties: TEXT } })],
  ])("takes a schema with %s", async (_name, schema) => {
    const { call, sent, refused } = await hosted(provider, [{ text: "{}" }]);
    await call({ schema });
    expect([refused, sent().tools]).toEqual([[], undefined]);
  });

  test("chooses from an enum within its limits, and from the prompt's list beyond them", async () => {
    const { call, sent, refused } = await hosted(provider, [{ text: '{"choice":"Option 1"}' }]);
    const isEnforced = async (count) => {
      const options = Array.from({ length: count }, (_, at) => `option ${at}`);
      const reply = await call({ schema: { type: "string", enum: options } });
      expect([reply.text, reply.probability]).toEqual(['"option 1"', undefined]);
      return JSON.stringify(sent()).includes('"enum"');
    };
    const most = { deepseek: 0, google: 99 }[provider] ?? 1000;
    for (const count of [99, 100, 1000, 1001]) expect(await isEnforced(count)).toBe(count <= most);
    expect(refused).toEqual([]);
  });

  test("gets its thinking back over two tool steps", async () => {
    const turns = [
      { thought: "first", text: "\n", calls: [callTo("a"), callTo("b")] },
      { thought: "second", calls: [callTo("c")] },
      { text: "done" },
    ];
    const { options, sent, refused } = await hosted(provider, turns, "high");
    expect(await solve("go", { ...agent, ...options })).toMatchObject({ output: "done" });
    expect(refused).toEqual([]);
    expect(JSON.stringify(sent())).toMatch(/"first".*<a>.*<b>.*"second".*<c>/);
  });

  test("is sent a picture and a PDF, if it takes them", async () => {
    const { call, sent } = await hosted(provider);
    for (const file of provider === "deepseek" ? [PNG] : [PNG, PDF]) {
      await call(showing(file));
      expect(JSON.stringify(sent())).toContain(`${Buffer.from(file.data).toString("base64")}"`);
    }
    await call(showing({ ...PNG, data: "https://example.com/a.png" }));
    expect(JSON.stringify(sent())).toContain('"https://example.com/a.png"');
  });

  test("cannot pass when cut off", async () => {
    const { options } = await hosted(provider, [{ text: "ye", ending: SERVERS[provider].cutOff }]);
    const result = await solve("Say yes", { ...options, critic: alwaysPass(), strategy: "single" });
    expect(result).toMatchObject({ status: "failed", usage: { outputTokens: 50 } });
  });

  test.each([
    ["an unknown ending", { text: "ye", ending: "aborted" }, USAGE],
    ["an unknown ending after a call", { calls: [callTo("a")], ending: "aborted" }, USAGE],
    ["a stream that just ends", { text: "ye", calls: [callTo("a")], broken: true }, { text: "ye" }],
  ])("is charged for %s, and asked again", async (_name, turn, charged) => {
    const { call, failedTries } = await hosted(provider, [turn, { text: "yes" }]);
    expect((await call()).text).toBe("yes");
    expect(failedTries).toMatchObject([charged]);
  });

  test("a 503 and a dropped connection are retried; a bad key is named and not shown", async () => {
    const { call, options } = await hosted(provider, [
      (_response, fail) => fail(503, "Busy"),
      (response) => response.writeHead(200).write("data: {", () => response.destroy()),
      { text: "yes" },
    ]);
    expect((await call()).text).toBe("yes");
    const variable = KEY_VARIABLES[provider];
    vi.stubEnv(variable, "another-key");
    await expect(caller(options.model, options).call()).rejects.toThrow(
      new RegExp(`401.*\\[${variable}\\].*Check ${variable}`),
    );
  });
});

const adaptive = (effort) => ({ thinking: { type: "adaptive" }, output_config: { effort } });
const gemini = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });

test.each([
  ["openai", "off", { reasoning: { effort: "none" } }],
  ["openai:gpt-5.5-pro", "high", { reasoning: { effort: "high" } }],
  ["openai:gpt-6-astra", "off", { reasoning: { effort: "low" } }, /off is low/],
  ["openai:o3", "off", { reasoning: { effort: "low" } }, /sending thinking low/],
  ["anthropic", undefined, { max_tokens: 128_000 }],
  ["anthropic", "off", { thinking: { type: "disabled" } }],
  ["anthropic:claude-opus-4-8", "high", adaptive("high")],
  ["anthropic:claude-sonnet-5-5", "low", adaptive("low")],
  ["anthropic:claude-sonnet-5-5", "off", { thinking: { type: "between_tools" } }, /lowest/],
  ["anthropic:claude-opus-5-5", "off", adaptive("low"), /off is low/],
  ["anthropic:claude-haiku-4-5", "medium", { thinking: { type: "enabled", budget_tokens: 4096 } }],
  ["anthropic:glm", undefined, { max_tokens: 8192 }],
  ["google", "high", gemini({ thinkingLevel: "high", includeThoughts: true })],
  ["google", "off", gemini({ thinkingLevel: "low" }), /sending thinking low/],
  ["google:gemini-3.5-flash-lite", "off", gemini({ thinkingLevel: "minimal" })],
  ["google:gemini-2.5-flash", "off", gemini({ thinkingBudget: 0 })],
  ["deepseek", "off", { thinking: { type: "disabled" } }],
  ["deepseek", "low", { thinking: { type: "enabled" }, reasoning_effort: "low" }],
  ["openrouter", "off", { reasoning: { effort: "none" } }],
  ["openrouter:google/gemini-3.8-flash", "off", { reasoning: { effort: "low" } }, /thinking low/],
])("%s, thinking %s", async (id, thinking, body, notice) => {
  const { call, sent, notices, refused } = await hosted(id, undefined, thinking);
  await call();
  await call();
  expect(sent()).toMatchObject(body);
  expect(notices).toEqual(notice ? [expect.stringMatching(notice)] : []);
  expect(refused.length).toBeLessThan(2);
});

test.each(["openai", "anthropic", "deepseek"])(
  "%s drops temperatures with one notice",
  async (id) => {
    const { call, notices } = await hosted(id);
    await Promise.all([0.2, 0.7, 1.2].map((temperature) => call({ temperature })));
    expect(notices).toEqual([expect.stringContaining("temperature")]);
  },
);

test.each(["anthropic", "openrouter:anthropic/claude-haiku-5.5"])(
  "%s is asked to cache an agent's steps, and no single prompt",
  async (id) => {
    const { call, options, requests } = await hosted(id);
    await call();
    await solve("go", { ...agent, ...options });
    expect(requests.map(({ body }) => body.cache_control)).toEqual([
      undefined,
      { type: "ephemeral" },
    ]);
  },
);

test.each(["openai", "anthropic", "openrouter:anthropic/claude-haiku-5.5"])(
  "%s is asked to cache a program's long constant part, and nothing of a task",
  async (id) => {
    const { options, sent, refused } = await hosted(id);
    const marked = async (settings) => {
      const { run } = program({ name: "reply", critic: () => true, ...options, ...settings });
      await run("the task");
      const marks = [];
      JSON.stringify(sent(), (_key, part) => {
        if (part?.cache_control || part?.prompt_cache_breakpoint) marks.push(JSON.stringify(part));
        return part;
      });
      return marks;
    };
    const long = "Keep to the rules. ".repeat(400);
    expect(await marked({ instruction: "Be brief." })).toEqual([]);
    for (const settings of [{ instruction: long }, { instruction: "Go.", documents: [long] }]) {
      const marks = await marked(settings);
      expect(marks).toEqual([expect.stringContaining(long.trim())]);
      expect(marks[0]).not.toContain("the task");
    }
    expect(refused).toEqual([]);
  },
);

test.each([
  ["gpt-5.5", undefined],
  ["gpt-5.6", { mode: "explicit" }],
  ["gpt-6-luna", { mode: "explicit" }],
])("%s writes all of a prompt to a paid cache only for an agent", async (name, expected) => {
  const { call, options, requests } = await hosted(`openai:${name}`);
  await call();
  await solve("go", { ...agent, ...options });
  expect(requests.map(({ body }) => body.prompt_cache_options)).toEqual([expected, undefined]);
});

test("a refused schema is left out, and the next is enforced", async () => {
  const turns = [
    (_response, fail) => fail(400, "Invalid schema for response_format"),
    { text: "{}" },
  ];
  const { call, requests } = await hosted("openai", turns);
  for (const field of ["a", "a", "b"]) await call({ schema: objectOf({ [field]: TEXT }) });
  const strict = requests.map(({ body }) => body.text?.format.strict);
  expect(strict).toEqual([true, undefined, undefined, true]);
});

test("objects that describe one value between them are not closed", () => {
  const halves = [objectOf({ a: TEXT }), objectOf({ b: TEXT })];
  expect(closed(objectOf({ both: { allOf: halves } }), false)).toBeUndefined();
  expect(closed({ ...objectOf({ c: TEXT }), oneOf: halves }, false)).toBeUndefined();
});

test.each([
  ["deepseek:deepseek-flash", PNG, true],
  ["deepseek:deepseek-v4-pro", PNG, false],
  ["deepseek:deepseek-v4-flash-vision-exp", PNG, true],
  ["deepseek:deepseek-v4-flash-vision-exp", PDF, false],
  ["anthropic:claude-haiku-5-5", PDF, true],
  ["anthropic:claude-haiku-5-5", { mediaType: "image/tiff" }, false],
])("what %s takes, case %#", async (id, attachment, takes) => {
  const [provider, name] = id.split(":");
  const model = hostedModel(provider, name, await deadUrl());
  expect(await model.takesAttachment(attachment)).toBe(takes);
});

test("a file that the provider does not take is refused with the reason", async () => {
  const { call } = await hosted("anthropic");
  await expect(call(showing({ ...PDF, mediaType: "audio/wav" }))).rejects.toThrow(
    /takes no audio\/wav file, and cannot be shown a.pdf/,
  );
});

describe("Anthropic", () => {
  test.each([
    ["model_context_window_exceeded", "length"],
    ["pause_turn", "length"],
    ["refusal", "refusal"],
  ])("%s is no finished answer", async (ending, finish) => {
    const { call } = await hosted("anthropic", [{ text: "ye", ending }]);
    expect((await call()).finish).toBe(finish);
  });

  test("a reply whose schema was not enforced is never used", async () => {
    const { call } = await hosted("anthropic", [
      { text: "{}", ending: "schema_enforcement_failed" },
    ]);
    await expect(call()).rejects.toThrow(/schema_enforcement_failed.*4 tries/);
  });

  test("a budget for thinking stays within the cap", async () => {
    const { call, sent } = await hosted("anthropic:claude-haiku-4-5", undefined, "high");
    await call({ maxOutputTokens: 2000 });
    expect(sent()).toMatchObject({ max_tokens: 2000, thinking: { budget_tokens: 1999 } });
  });

  test("an overload after a 200 is retried", async () => {
    const overload = { type: "error", error: { type: "overloaded_error", message: "Busy" } };
    const turns = [(response) => sendEvents(response, [overload]), { text: "yes" }];
    expect((await (await hosted("anthropic", turns)).call()).text).toBe("yes");
  });

  test("blocks go back in their order", async () => {
    const turn = { thought: "a", text: "Looking.", afterthought: "b", calls: [callTo("a")] };
    const { options, sent } = await hosted("anthropic", [turn, { text: "done" }]);
    await solve("go", { ...agent, ...options });
    const types = sent().messages[1].content.map(({ type }) => type);
    expect(types).toEqual(["thinking", "text", "thinking", "tool_use"]);
  });

  test("an agent goes on after its history is shortened, and the next keeps its thinking", async () => {
    const step = (text) => ({ thought: `about ${text}`, calls: [callTo(text)] });
    const { options, sent, refused } = await hosted("anthropic", [
      step("long"),
      step("b"),
      (_response, fail) => fail(400, "prompt is too long: 9 tokens > 8 maximum"),
      { text: "done" },
      step("c"),
      { text: "done" },
    ]);
    expect(await solve("go", { ...agent, ...options })).toMatchObject({ output: "done" });
    expect(refused).toEqual([expect.stringContaining("bound to a different")]);
    await solve("go", { ...agent, ...options });
    expect(JSON.stringify(sent())).toContain("about c");
  });

  test.each([
    [[{ type: "thinking", thinking: "hm", signature: "sig" }]],
    [
      {
        reasoning: [
          { type: "reasoning", text: "hm", providerOptions: { anthropic: { signature: "sig" } } },
        ],
        calls: {},
      },
    ],
  ])("thinking that 493f240 stored goes back, case %#", async (stored) => {
    const { call, requests } = await hosted("anthropic");
    const reply = { text: "", toolCalls: [callTo("a")], echo: stored };
    const { echo } = upgradeEvent({ type: "model-call", reply }, {}).reply;
    await call({
      messages: [
        ...messages,
        { role: "assistant", content: "", toolCalls: [callTo("a")], echo },
        { role: "tool", content: "<a>", resultOf: callTo("a") },
      ],
    });
    expect(requests[0].body.messages[1].content).toEqual([
      { type: "thinking", thinking: "hm", signature: "sig" },
      { type: "tool_use", ...callTo("a") },
    ]);
  });
});

describe("base URLs", () => {
  test.each(["", "/", "/v1", "/v1/"])("ANTHROPIC_BASE_URL may end in %j", async (end) => {
    const { url } = await hostedServer("anthropic", [{ text: "yes" }]);
    vi.stubEnv("ANTHROPIC_BASE_URL", url + end);
    expect((await caller("anthropic:claude-haiku-5-5").call()).text).toBe("yes");
  });

  test("OpenAI itself gets the Responses API, and another server chat completions", async () => {
    vi.stubEnv("OPENAI_BASE_URL", "");
    expect([serverOf("openai"), "https://eu.api.openai.com/v1/"].every(speaksResponses)).toBe(true);
    const { url, requests } = await chatServer({ m: ["yes"] });
    vi.stubEnv("OPENAI_BASE_URL", `${url}/v1`);
    await caller("openai:m").call({ maxOutputTokens: 9 });
    expect(requests[0]).toMatchObject({
      path: "/v1/chat/completions",
      headers: { authorization: `Bearer ${KEY}` },
      body: { messages, max_completion_tokens: 9 },
    });
  });

  test("a query is kept, and OpenAI's tools keep their optional arguments", async () => {
    const { baseUrl, requests } = await hostedServer("openai", [{ text: "yes" }]);
    await solve("go", {
      ...agent,
      model: "openai:gpt-6-luna",
      baseUrl: `${baseUrl}?api-version=1`,
    });
    expect(requests[0]).toMatchObject({
      path: "/v1/responses?api-version=1",
      body: { tools: [{ strict: false }] },
    });
  });

  test("a redirect is reported, and does not get the key", async () => {
    const other = await serve((_request, response) => response.end());
    const redirect = (response) => response.writeHead(307, { location: other.url }).end();
    await expect((await hosted("anthropic", [redirect])).call()).rejects.toThrow(other.url);
    expect(other.requests).toEqual([]);
  });

  test("that nothing listens is said at once", async () => {
    const onRetry = vi.fn();
    const { call } = caller("deepseek:m", { baseUrl: await deadUrl() });
    await expect(call({}, { onRetry })).rejects.toThrow(/ECONNREFUSED.*DEEPSEEK_BASE_URL/);
    expect(onRetry).not.toHaveBeenCalled();
  });

  test("keep-alive lines count as data", async () => {
    const { url } = await serve((_request, response) => response.end(": keep-alive\n\n"));
    const alive = vi.fn();
    await (await apiOf("deepseek", "m", url).fetch(alive)(url)).text();
    expect(alive).toHaveBeenCalled();
  });
});

describe("an AI SDK model", () => {
  const gateway = (server, name) =>
    createOpenAICompatible({
      name: "gateway",
      baseURL: `${server.url}/v1`,
      supportsStructuredOutputs: true,
    })(name);
  const streaming = (specificationVersion, ...parts) => ({
    specificationVersion,
    provider: "other",
    modelId: "m",
    doStream: vi.fn(async () => ({ stream: [{ type: "text-delta", delta: "yes" }, ...parts] })),
  });

  test("plays every role, with retries and usage", async () => {
    const server = await chatServer({ actor: [{ status: 500 }, "red"], critic: [score(9)] });
    const result = await solve("A colour", {
      model: gateway(server, "actor"),
      criticModel: gateway(server, "critic"),
    });
    expect(result).toMatchObject({
      status: "passed",
      output: "red",
      usage: { calls: 2, inputTokens: 200, outputTokens: 40 },
    });
    const { schema } = server.callsTo("critic")[0].body.response_format.json_schema;
    expect(schema.additionalProperties).toBe(false);
  });

  test.each([
    ["eos", "stop"],
    ["length", "length"],
    ["model_length", "length"],
  ])("an ending of %s is %s", async (finish, expected) => {
    const server = await chatServer({ m: [{ content: "yes", finish }] });
    expect((await caller(gateway(server, "m")).call()).finish).toBe(expected);
  });

  test("of a known provider is told how much to think, in each run", async () => {
    const { url, requests } = await hostedServer("anthropic", [{ text: "yes" }]);
    const model = createAnthropic({ baseURL: `${url}/v1` })("claude-opus-4-8");
    for (const thinking of ["low", "high"]) await caller(model, { thinking }).call();
    expect(requests.map(({ body }) => body)).toMatchObject([adaptive("low"), adaptive("high")]);
  });

  test("of another provider gets a notice in its place", async () => {
    const { call, notices } = caller(gateway(await chatServer({ m: ["yes"] }), "m"), {
      thinking: "low",
    });
    await call();
    await call();
    expect(notices).toEqual([expect.stringContaining("cannot be given `thinking`")]);
  });

  test("of specification 4 gets `reasoning`, and files in its form", async () => {
    const model = streaming("v4", { type: "finish", finishReason: { unified: "stop" } });
    await caller(model, { thinking: "off" }).call(showing(PNG));
    expect(model.doStream.mock.calls[0][0]).toMatchObject({
      reasoning: "none",
      prompt: [
        { content: [{ type: "file", data: { type: "data", data: PNG.data } }, { type: "text" }] },
      ],
    });
  });

  test("of specification 2 ends as `unknown`, which is clean only by the server's own word", async () => {
    const ending = (finish_reason) =>
      streaming(
        "v2",
        { type: "raw", rawValue: { choices: [{ finish_reason }] } },
        {
          type: "finish",
          finishReason: "unknown",
          usage: { inputTokens: 9, cachedInputTokens: 4 },
        },
      );
    expect(await caller(ending("eos")).call()).toMatchObject({
      finish: "stop",
      cachedInputTokens: 4,
    });
    await expect(caller(ending("aborted")).call()).rejects.toThrow(/"aborted"/);
  });
});

test("with no model named: Ollama's chat model, then each key, then in process", async () => {
  const { url } = await serve((_request, response) =>
    sendJson(response, 200, { models: [{ name: "nomic-embed-text" }, { name: "llama3" }] }),
  );
  vi.stubEnv("OLLAMA_HOST", url.replace("http://", ""));
  expect((await detectModel()).model).toBe("ollama:llama3");
  vi.stubEnv("OLLAMA_HOST", await deadUrl());
  for (const provider of ["openai", "anthropic", "google", "deepseek", "openrouter"]) {
    expect((await detectModel()).model).toBe(`${provider}:${HOSTED[provider].defaultModel}`);
    vi.stubEnv(KEY_VARIABLES[provider], "");
  }
  expect((await detectModel()).model).toBe("local:default");
  vi.stubEnv("GOOGLE_GENERATIVE_AI_API_KEY", KEY);
  expect((await detectModel()).why).toBe("GOOGLE_GENERATIVE_AI_API_KEY is set");
});

describe("doctor", () => {
  const catalogue = (provider, pages) =>
    serve(({ path, headers }, response) => {
      if (!SERVERS[provider].hasKey(headers)) sendJson(response, 401, {});
      else sendJson(response, pages[path] ? 200 : 404, pages[path] ?? {});
    });

  test.each([
    ["openai", "/v1", "m", { "/v1/models/m": { shutdown_date: null }, "/v1/models": { data: [] } }],
    ["anthropic", "", "m", { "/v1/models/m": {}, "/v1/models": { data: [] } }],
    ["google", "", "m", { "/v1beta/models/m": {}, "/v1beta/models": { models: [] } }],
    ["deepseek", "", "m", { "/models": { data: [{ id: "m" }] } }],
    ["openrouter", "", "a/m:nitro", { "/models/a/m/endpoints": {}, "/models": { data: [] } }],
  ])("asks %s whether it has the model", async (provider, base, name, pages) => {
    const baseUrl = (await catalogue(provider, pages)).url + base;
    expect(await lookUpModel(provider, name, baseUrl)).toBeUndefined();
    await expect(lookUpModel(provider, "gone", baseUrl)).rejects.toThrow(/no model gone.*--model/);
    vi.stubEnv(KEY_VARIABLES[provider], "another-key");
    await expect(lookUpModel(provider, name, baseUrl)).rejects.toThrow(KEY_VARIABLES[provider]);
  });

  test("tells of a coming shutdown, and of a server that cannot say", async () => {
    const { url } = await catalogue("openai", { "/v1/models/m": { shutdown_date: "2999-01-01" } });
    expect(await lookUpModel("openai", "m", `${url}/v1`)).toMatch(
      /will shut it down on 2999-01-01/,
    );
    expect(await lookUpModel("openai", "other", `${url}/v1`)).toMatch(/not confirmed/);
  });

  test("fails on a model that is shut down", async () => {
    const { url } = await catalogue("openai", { "/models/old": { shutdown_date: "2020-01-01" } });
    const env = { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: url, OLLAMA_HOST: await deadUrl() };
    const { code, json } = await project({}, env).reflexion([
      "doctor",
      "--model",
      "openai:old",
      "--json",
    ]);
    expect(code).toBe(1);
    expect(json().findings).toEqual(
      expect.arrayContaining([
        { name: "Model", status: "problem", detail: expect.stringContaining("down on 2020-01-01") },
        { name: "OpenAI", status: "ok", detail: "OPENAI_API_KEY is set" },
        { name: "Google", status: "absent", detail: "Set GEMINI_API_KEY to use google: models." },
      ]),
    );
  });
});
