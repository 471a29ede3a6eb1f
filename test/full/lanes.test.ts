// What a local model keeps of its prompts, and its calls side by side.
import {
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { lazyLocalModel } from "../../src/models/local/lazy.js";
import { locate } from "../../src/models/local/locate.js";
import { prefixFolder } from "../../src/models/local/prefix-folder.js";
import { cacheFolder } from "../../src/system/cache-folder.js";
import { folderWith, project } from "../support/cli.js";
import { TINY } from "../support/real-models.js";

const RULES = "Answer in one short and plain sentence. ".repeat(20);
const CAPITALS = { France: "Paris", Italy: "Rome", Japan: "Tokyo", Spain: "Madrid" };
const QUESTIONS = Object.keys(CAPITALS).map((country) => `What is the capital of ${country}?`);

await locate(TINY, { signal: new AbortController().signal });
const models = cacheFolder("models");
beforeEach(() => {
  vi.stubEnv("XDG_CACHE_HOME", folderWith());
  mkdirSync(cacheFolder());
  symlinkSync(models, cacheFolder("models"));
});
afterEach(() => vi.unstubAllEnvs());

const filesOf = (scope) =>
  readdirSync(prefixFolder(scope)).map((name) => join(prefixFolder(scope), name));

/** A run's way to call the model. A window that no other test has gives a model that has read nothing. */
function run(contextWindow) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const call = (content, { system, maxOutputTokens = 12, ...controls } = {}) =>
    lazyLocalModel(TINY, { contextWindow }).generate(
      {
        messages: [
          ...(system ? [{ role: "system", content: system }] : []),
          { role: "user", content },
        ],
        constantLength: system?.length,
        temperature: 0,
        maxOutputTokens,
      },
      { signal: controller.signal, ...controls },
    );
  return { call, end: () => controller.abort() };
}

test("a later command does not read the instructions again, until its scope is forgotten", async () => {
  const { reflexion } = project({}, { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME });
  const ask = async (question) => {
    const { json } = await reflexion([
      ["run", question, "--instructions", RULES, "--check", "true", "--scope", "acme", "--json"],
      [
        "--model",
        `local:${TINY}`,
        "--seed",
        "1",
        "--temperature",
        "0",
        "--max-output-tokens",
        "40",
      ],
    ]);
    return json();
  };
  expect((await ask(QUESTIONS[0])).usage.cachedInputTokens).toBeUndefined();
  const { output, usage } = await ask(QUESTIONS[1]);
  expect(output).toContain("Rome");
  expect(usage.inputTokens - usage.cachedInputTokens).toBeLessThan(40);

  const modes = [prefixFolder("acme"), ...filesOf("acme")].map(
    (path) => statSync(path).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600]);
  await reflexion(["forget", "--scope", "acme"]);
  expect(readdirSync(cacheFolder("prefixes"))).toEqual([]);
});

test("what one scope has read serves no other", async () => {
  const { call } = run(1024);
  const cached = async (scope) => (await call("Hi", { system: RULES, scope })).cachedInputTokens;
  expect([await cached("a"), await cached("b")]).toEqual([undefined, undefined]);
  expect(await cached("a")).toBeGreaterThan(160);
});

test("a run comes back to its prompt after another role's, and leaves no file", async () => {
  const { call, end } = run(1025);
  const first = await call(`${RULES}${QUESTIONS[0]}`);
  await call("Something else");
  const again = await call(`${RULES}${QUESTIONS[0]}`);
  expect(again).toMatchObject({ text: first.text, cachedInputTokens: first.inputTokens - 1 });
  end();
  await vi.waitFor(() => expect(filesOf("default")).toEqual([]));
});

test("a damaged file is read again and replaced, and a folder that cannot be made gets one notice", async () => {
  const { text } = await run(1026).call(QUESTIONS[0], { system: RULES });
  const [file] = filesOf("default");
  const { size } = statSync(file);
  truncateSync(file, size >> 1);
  const { call } = run(1027);
  expect(await call(QUESTIONS[0], { system: RULES })).toMatchObject({
    text,
    cachedInputTokens: undefined,
  });
  expect(statSync(file).size).toBe(size);

  writeFileSync(prefixFolder("blocked"), "");
  const onNotice = vi.fn();
  for (const question of QUESTIONS)
    await call(question, { system: RULES, scope: "blocked", onNotice });
  expect(onNotice.mock.calls).toEqual([[expect.stringContaining("cannot be kept")]]);
});

test("calls are served side by side from one reading, and each gets its own reply", async () => {
  await run(2047).call("Hi", { system: RULES });
  const writers = [];
  const replies = await Promise.all(
    QUESTIONS.map((question, at) =>
      run(2048).call(question, { system: RULES, onText: () => writers.push(at) }),
    ),
  );
  for (const [at, capital] of Object.values(CAPITALS).entries()) {
    expect(replies[at].text).toContain(capital);
    expect(replies[at].cachedInputTokens).toBeGreaterThan(160);
  }
  expect(new Set(writers.slice(0, writers.lastIndexOf(writers[0]))).size).toBe(4);
});

test("a call that is stopped does not harm those beside it", async () => {
  const stopped = run(2048);
  const [story, ...others] = await Promise.allSettled([
    stopped.call("Tell a long story.", { maxOutputTokens: 200, onText: stopped.end }),
    ...QUESTIONS.map((question) => run(2048).call(question)),
  ]);
  expect(story.status).toBe("rejected");
  expect(others.map(({ value }) => value.text)).toEqual(
    Object.values(CAPITALS).map((capital) => expect.stringContaining(capital)),
  );
});

test("a reply that outgrows its share of the window gets all of it", async () => {
  const { call } = run(2048);
  await Promise.all(QUESTIONS.map((question) => call(question)));
  const onRetry = vi.fn();
  const reply = await lazyLocalModel(TINY, { contextWindow: 2048 }).generate(
    {
      messages: [{ role: "user", content: RULES }],
      schema: { const: "7".repeat(350) }, // a token for each digit
    },
    { signal: new AbortController().signal, onRetry },
  );
  expect([reply.finish, JSON.parse(reply.text)]).toEqual(["stop", "7".repeat(350)]);
  expect(onRetry).toHaveBeenCalledOnce();
});
