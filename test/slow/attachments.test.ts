import { statSync } from "node:fs";
import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openStore, rubric, solve } from "../../src/index.js";
import { reflexionMiddleware } from "../../src/integrations/ai-sdk/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { project } from "../support/cli.js";
import { filing, pdf } from "../support/documents.js";
import { PNG, picture } from "../support/pictures.js";
import { chatServer, score } from "../support/server.js";

const BASE64 = PNG.toString("base64");
const URL_OF_PNG = `data:image/png;base64,${BASE64}`;
const seeing = (script) => scriptedModel(script, { takesAttachments: true });
const filesIn = ({ messages }) =>
  messages.flatMap(({ attachments = [] }) =>
    attachments.map(({ mediaType, data }) => [mediaType, Buffer.from(data).toString("base64")]),
  );
const wordsIn = ({ messages }) => messages.map(({ content }) => content).join("\n");
/** The replies of the actor, the critic and the reflector over two trials. */
const TWO_TRIALS = ["a dog", score(2, "Look again."), "Mistake: no dog.", "a dot", score(9)];

describe("a picture", () => {
  const chat = (part) => [{ role: "user", content: [{ type: "text", text: "What is it?" }, part] }];
  test.each([
    ["a document", "What is it?", { documents: [{ name: "a.png", data: PNG }] }],
    ["a data URL", "What is it?", { documents: [{ name: "a.png", data: URL_OF_PNG }] }],
    ["a field of the task", { question: "What is it?", scan: { page: PNG } }],
    ["an AI SDK image", chat({ type: "image", image: PNG })],
    ["an AI SDK file", chat({ type: "file", data: BASE64, mediaType: "image/png" })],
    [
      "an AI SDK 7 file",
      chat({ type: "file", data: { type: "data", data: PNG }, mediaType: "image" }),
    ],
    ["an OpenAI part", chat({ type: "image_url", image_url: { url: URL_OF_PNG } })],
    [
      "an Anthropic block",
      chat({ type: "image", source: { type: "base64", media_type: "image/png", data: BASE64 } }),
    ],
  ])("as %s reaches every role, and never as text", async (_, task, options = {}) => {
    const model = seeing([...TWO_TRIALS, "Look closely."]);
    const store = await openStore(":memory:");
    expect(await solve(task, { model, store, ...options })).toMatchObject({
      status: "passed",
      output: "a dot",
    });
    expect(model.calls.slice(0, 5).map(filesIn)).toEqual(Array(5).fill([["image/png", BASE64]]));
    expect(model.calls.map(wordsIn).join()).not.toMatch(/iVBOR|137,\s*80/);
    expect((await store.runs.list())[0].title).not.toMatch(/iVBOR|137,\s*80/);
  });

  test("is refused, before any call, by a model that takes none", async () => {
    const model = scriptedModel([]);
    const result = await solve("What is it?", { model, documents: [{ name: "a.png", data: PNG }] });
    expect(result).toMatchObject({ status: "unjudged", errorCode: "usage", usage: { calls: 0 } });
    expect(result.message).toMatch(/scripted:model takes no pictures, and cannot be shown a.png/);
  });

  test("that the critic cannot see leaves the trial unjudged", async () => {
    const options = {
      model: seeing(["a dot"]),
      criticModel: scriptedModel([score(10)], { id: "blind:model" }),
    };
    const result = await solve("What is it?", {
      ...options,
      documents: [{ name: "a.png", data: PNG }],
    });
    expect(result).toMatchObject({
      status: "unjudged",
      message: expect.stringContaining("takes no pictures"),
    });
  });

  test("by its URL is handed on, and not fetched", async () => {
    const model = seeing(["a dot"]);
    const image = new URL("http://127.0.0.1:9/a.png");
    await solve(chat({ type: "image", image }), { model, critic: () => true });
    expect(model.calls[0].messages[0].attachments).toMatchObject([{ data: image.href }]);
  });

  test("that has changed is another run", async () => {
    const options = {
      store: await openStore(":memory:"),
      runId: "r",
      actor: () => "a",
      critic: () => true,
    };
    await solve("task", { ...options, documents: [{ name: "a.png", data: picture(10) }] });
    await expect(
      solve("task", { ...options, documents: [{ name: "a.png", data: picture(10) }] }),
    ).rejects.toThrow(/differs in: documents/);
  });
});

test("other bytes are refused, unless the caller's own actor is there to read them", async () => {
  const sound = Buffer.from("RIFF....WAVEfmt ");
  await expect(solve({ sound }, { model: seeing([]) })).rejects.toThrow(/task.sound is not a PNG/);
  await expect(
    solve("task", { model: seeing([]), documents: [{ name: "a.wav", data: sound }] }),
  ).rejects.toThrow(/a.wav is not a PNG/);
  const model = seeing([score(9)]);
  await solve({ sound }, { model, actor: ({ task }) => `${task.sound.length}` });
  expect(wordsIn(model.calls[0])).toContain('"sound": "[16 bytes]"');
});

describe("a PDF", () => {
  const documents = [{ name: "acme.pdf", data: filing("Acme", "143,313") }];

  test("goes as it is to a model that takes it, and as text, with one notice, to another", async () => {
    const [model, criticModel] = [
      seeing(["a", "Again.", "b"]),
      scriptedModel([score(2), score(9)], { id: "blind:model" }),
    ];
    const notices = [];
    await solve("Sales?", {
      model,
      criticModel,
      documents,
      onEvent: ({ message }) => message && notices.push(message),
    });
    expect(filesIn(model.calls[0])).toEqual([["application/pdf", expect.any(String)]]);
    expect(criticModel.calls.flatMap(filesIn)).toEqual([]);
    expect(criticModel.calls.map(wordsIn)).toEqual(
      Array(2).fill(expect.stringContaining("143,313")),
    );
    expect(notices).toEqual([expect.stringContaining("blind:model takes no PDF")]);
  });

  test.each([
    ["has no text", pdf([[]]), {}, /as with a scan/],
    ["is damaged", Buffer.from("%PDF-1.4\nnothing"), {}, /the text of a.pdf cannot be read/],
    [
      "does not fit the window",
      pdf(Array(200).fill([[50, 700, "many words ".repeat(8)]])),
      { contextWindow: 2000 },
      /window of scripted:model is 2000/,
    ],
  ])("that %s is never sent as less than it is", async (_, data, options, message) => {
    const model = scriptedModel([], options);
    expect(
      (await solve("Sales?", { model, documents: [{ name: "a.pdf", data }] })).message,
    ).toMatch(message);
    expect(model.calls).toEqual([]);
  });
});

describe("a chat", () => {
  const chat = [
    { role: "system", content: "You are terse." },
    { role: "user", content: "My name is Ada." },
    { role: "assistant", content: [{ type: "text", text: "Hello." }] },
    { role: "user", content: "What is my name?" },
  ];

  test("goes on as turns for the actor and its reflector, and is quoted for the critic", async () => {
    const model = scriptedModel(TWO_TRIALS);
    await solve(chat, { model, instructions: "Be kind." });
    const [actor, critic, reflector, again] = model.calls;
    for (const { messages } of [actor, reflector, again]) {
      expect(messages).toEqual([
        { role: "system", content: "Be kind.\n\nYou are terse." },
        { role: "user", content: "My name is Ada." },
        { role: "assistant", content: "Hello." },
        { role: "user", content: expect.stringContaining("What is my name?") },
      ]);
    }
    expect(critic.messages.at(-1).content).toMatch(
      /You are terse.*My name is Ada.*Hello.*What is my name/s,
    );
    expect(critic.messages[0].content).not.toContain("terse");
  });

  test("that ends on another turn than the user's is data", async () => {
    const model = scriptedModel(["Polite."]);
    await solve(chat.slice(0, 3), { model, critic: () => true });
    expect(model.calls[0].messages).toEqual([
      { role: "user", content: expect.stringContaining('"role": "system"') },
    ]);
  });

  test("and a picture come from files, and are there on resume, in runs show and in a report", async () => {
    const { reflexion, path } = project({
      "chat.json": JSON.stringify(chat),
      photo: picture(300_000),
    });
    const server = await chatServer({ actor: ["Bob", "Ada"], reflector: ["Read it again."] });
    const flags = [
      "--context",
      "photo",
      "--check",
      "grep -q Ada",
      "--run-id",
      "r",
      "--no-lessons",
      "--json",
    ];
    expect(
      (await reflexion(["run", "@chat.json", flags, server.flags, "--budget-tokens", "1"])).json()
        .stopReason,
    ).toBe("budget");
    expect((await reflexion(["resume", "r", "--budget-tokens", "99999"])).stdout).toBe("Ada\n");
    expect(
      server.requests.map(
        ({ body }) => JSON.stringify(body).split("data:image/png;base64,").length - 1,
      ),
    ).toEqual([1, 1, 1]);
    expect(server.callsTo("actor")[1].body.messages.map(({ role }) => role)).toEqual([
      "system",
      "user",
      "assistant",
      "user",
    ]);
    expect((await reflexion(["runs", "show", "r", "--prompts"])).stdout).toMatch(
      /user: My name is Ada.*\[Attached: photo\]/s,
    );
    expect((await reflexion(["report", "r"])).stdout).not.toContain("iVBOR");
    expect(statSync(path(".reflexion/store.db")).size).toBeLessThan(600_000);
  });
});

test("the middleware shows its critic and reflector the picture that the wrapped model got", async () => {
  const texts = ["a dog", "a dot"];
  const wrapped = new MockLanguageModelV3({
    doGenerate: async () => ({
      content: [{ type: "text", text: texts.shift() }],
      finishReason: { unified: "stop" },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    }),
  });
  const judge = seeing([score(2, "Look again."), "Mistake: no dog.", score(9)]);
  const middleware = reflexionMiddleware({
    criticModel: judge,
    reflectorModel: judge,
    critic: rubric(),
  });
  const { text } = await generateText({
    model: wrapLanguageModel({ model: wrapped, middleware }),
    messages: [
      {
        role: "user",
        content: [
          { type: "text", text: "What is it?" },
          { type: "image", image: PNG },
        ],
      },
    ],
  });
  expect(text).toBe("a dot");
  expect(judge.calls.map(filesIn)).toEqual(Array(3).fill([["image/png", BASE64]]));
  expect(wrapped.doGenerateCalls[1].prompt[0].content[1]).toMatchObject({
    type: "file",
    mediaType: "image/png",
  });
});

test("whatever holds long texts and bytes comes back from a store as it was", async () => {
  const store = await openStore(":memory:");
  const long = fc
    .string({ unit: "binary", minLength: 1, maxLength: 4 })
    .map((text) => `${text}\0\ud800`.repeat(700));
  const bytes = fc.constantFrom(10, 5000).map(picture);
  await fc.assert(
    fc.asyncProperty(
      fc.array(long, { minLength: 1, maxLength: 3 }),
      fc.string(),
      bytes,
      async (documents, glue, data) => {
        const output = {
          joined: [glue, ...documents, ...documents].join(glue),
          data,
          $type: "StoredText",
        };
        const { runId } = await solve("task", {
          store,
          documents,
          metadata: output,
          actor: () => output,
          critic: () => true,
        });
        const { events, metadata } = await store.runs.get(runId);
        expect([events.at(-1).result.output, metadata]).toEqual([output, output]);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test("a chat's file may have comments, and one that is no chat is read as text, with a notice", async () => {
  const server = await chatServer({ actor: ["Hello"] });
  const { reflexion } = project({
    "chat.json": '// exported\n[{ "role": "user", "content": "Hi" },]',
    "odd.json": '[{ "role": "Customer", "content": "Hi" }]',
  });
  const run = (file) => reflexion(["run", `@${file}`, "--check", "true", server.flags]);
  expect((await run("chat.json")).stderr).not.toContain("plain text");
  expect(JSON.stringify(server.requests[0].body)).not.toContain("exported");
  expect(await run("odd.json")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("odd.json is read as plain text"),
  });
});
