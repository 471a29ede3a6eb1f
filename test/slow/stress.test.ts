// What goes wrong in production, each over real HTTP and with default settings.
import { afterEach, describe, expect, test, vi } from "vitest";
import { allOf, rubric, solve, stream } from "../../src/index.js";
import { replyCases } from "../support/cases.js";
import { chatServer, HANG, promptOf, score } from "../support/server.js";

const numbered = (_prompt, index) => `answer ${index + 1}`;

async function run(scripts, options = {}) {
  const server = await chatServer({ actor: numbered, reflector: ["Be exact."], ...scripts });
  return { server, result: await solve("Name a colour", { ...server.options, ...options }) };
}

afterEach(() => vi.useRealTimers());

test("scores of 4, 6 and 9 take 8 calls, and each reflection reaches the actor", async () => {
  const { server, result } = await run({
    critic: [score(4, "Vague"), score(6, "Dull"), score(9)],
    reflector: ["First insight", "Second insight"],
  });
  expect(result).toMatchObject({ status: "passed", output: "answer 3", score: 9, basis: "model" });
  expect(result.usage).toEqual({ calls: 8, inputTokens: 800, outputTokens: 160, usd: null });
  expect(promptOf(server.callsTo("actor")[2])).toMatch(
    /answer 2[\s\S]*First insight[\s\S]*Second insight[\s\S]*Dull/,
  );
  expect(promptOf(server.callsTo("reflector")[1])).toMatch(
    /Name a colour[\s\S]*answer 2[\s\S]*First insight[\s\S]*Dull/,
  );
  expect(promptOf(server.callsTo("critic")[1])).toMatch(/Name a colour[\s\S]*Vague[\s\S]*answer 2/);
});

describe("an untidy critic", () => {
  test.each([
    ["prose", "Looks fine to me.", "no JSON"],
    ["cut off", { content: '{"score": 9, "iss', finish: "length" }, "cut off"],
    ["45 of 10", score(45), "45 is not from 0 to 10"],
  ])("is asked again with the reason: %s", async (_name, bad, reason) => {
    const { server, result } = await run({ critic: [bad, score(9)] });
    expect(result).toMatchObject({ status: "passed", output: "answer 1" });
    expect(promptOf(server.callsTo("critic")[1])).toContain(reason);
  });

  test("that is never readable leaves the answer unjudged after three asks", async () => {
    const { server, result } = await run({ critic: ["Looks fine to me."] });
    expect(result).toMatchObject({
      status: "unjudged",
      stopReason: "error",
      output: "answer 1",
      score: null,
    });
    expect(server.requests).toHaveLength(4);
  });

  test.each(replyCases("critic"))("$id: $kind", async ({ reply, expect: expected }) => {
    const { result } = await run(
      { critic: [{ ...reply, finish: reply.finish_reason }] },
      { strategy: "single" },
    );
    expect(result.score).toBe(expected.unreadable ? null : expected.score);
    // After an empty reply, the schema is left out once before the critic is asked again.
    const withoutSchema = reply.content === "" && reply.finish_reason === "stop" ? 1 : 0;
    expect(result.usage.calls).toBe(expected.unreadable ? 4 + withoutSchema : 2);
  });
});

test("a cut-off answer never passes, and is not paid to be judged", async () => {
  const { server, result } = await run({
    actor: (_prompt, index) => ({ content: `half ${index}`, finish: "length" }),
    critic: [score(10)],
  });
  expect(result).toMatchObject({ status: "failed", score: 0 });
  expect(server.callsTo("critic")).toEqual([]);
});

test("a 429 is retried after the wait that it names", async () => {
  const { server, result } = await run({
    actor: [{ status: 429, headers: { "retry-after": "1" } }, "red"],
    critic: [score(9)],
  });
  expect(result.status).toBe("passed");
  expect(server.requests[1].at - server.requests[0].at).toBeGreaterThanOrEqual(990);
});

test("a 500 is retried", async () => {
  const { result } = await run({ actor: [{ status: 500 }, "red"], critic: [score(9)] });
  expect(result).toMatchObject({ status: "passed", usage: { calls: 2 } });
});

test("a server that never answers is given up on, with no timeout set", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const { server, result } = await run({
    critic: () => {
      vi.advanceTimersByTime(120_000);
      return HANG;
    },
  });
  expect(result).toMatchObject({ stopReason: "error", output: "answer 1" });
  expect(result.message).toMatch(/silent for 120 s.*--timeout/);
  expect(server.callsTo("critic")).toHaveLength(2);
});

test("a call that hangs is retried after the timeout", async () => {
  const { result } = await run({ actor: [HANG, "red"], critic: [score(9)] }, { timeoutSeconds: 1 });
  expect(result).toMatchObject({ status: "passed", output: "red" });
});

test("a reflector's 400 keeps the answer that scored 7", async () => {
  const { result } = await run({ critic: [score(7)], reflector: [{ status: 400 }] });
  expect(result).toMatchObject({
    status: "failed",
    stopReason: "error",
    output: "answer 1",
    score: 7,
  });
});

test("of scores 7, 5 and 3 the 7 is returned, and the last trial is not reflected on", async () => {
  const { server, result } = await run({ critic: [score(7), score(5), score(3)] });
  expect(result).toMatchObject({ stopReason: "max-trials", output: "answer 1", score: 7 });
  expect(server.callsTo("reflector")).toHaveLength(2);
});

test("the same answer every round is judged and reflected on once", async () => {
  const { server, result } = await run(
    { actor: ["red"], critic: [score(4)] },
    { budget: { trials: 9 } },
  );
  expect(result.stopReason).toBe("stalled");
  expect(server.requests.map(({ body }) => body.model)).toEqual([
    "actor",
    "critic",
    "reflector",
    "actor",
    "actor",
  ]);
});

describe("a budget covers all roles", () => {
  test.each([
    [{ budget: { tokens: 300 } }, 3],
    [{ budget: { tokens: 240 } }, 2],
    [{ budget: { usd: 0.0024 }, price: { input: 3, output: 15 } }, 4],
  ])("%j", async (options, calls) => {
    const { server, result } = await run({ critic: [score(4)] }, options);
    expect(result).toMatchObject({
      stopReason: "budget",
      status: "failed",
      output: "answer 1",
      usage: { calls },
    });
    expect(server.requests).toHaveLength(calls);
  });

  test("and seconds end a call that is under way", async () => {
    const { result } = await run(
      { critic: [score(4)], reflector: [HANG] },
      { budget: { seconds: 1.5 } },
    );
    expect(result).toMatchObject({ stopReason: "budget", output: "answer 1" });
  });

  test("also where the server reports no usage", async () => {
    const { result } = await run(
      { actor: [{ content: "word ".repeat(400), usage: null }], critic: [score(9)] },
      { budget: { tokens: 300 } },
    );
    expect(result).toMatchObject({ stopReason: "budget", usage: { calls: 1, estimated: true } });
  });
});

test.each(["actor", "critic", "reflector"])(
  "an abort in the %s's call returns the best so far",
  async (role) => {
    const controller = new AbortController();
    const scripts = { actor: numbered, critic: () => score(5), reflector: () => "Again." };
    const abortOnSecond = (prompt, index) => {
      if (index === 0) return scripts[role](prompt, index);
      controller.abort();
      return HANG;
    };
    const { result } = await run(
      { ...scripts, [role]: abortOnSecond },
      { signal: controller.signal },
    );
    expect(result).toMatchObject({
      stopReason: "aborted",
      status: "failed",
      output: "answer 1",
      score: 5,
    });
  },
);

test("100 concurrent runs that share their roles and a signal leak nothing into one another", async () => {
  const marks = (text) => [...new Set(text.match(/mark-\d+/g))];
  const later = (text) => new Promise((resolve) => setTimeout(resolve, text.length % 13, text));
  const server = await chatServer({
    actor: (prompt) => later(`${prompt.includes("insight") ? "good" : "poor"} ${marks(prompt)}`),
    critic: (prompt) =>
      later(prompt.includes("good mark") ? score(9) : score(3, `fault ${marks(prompt)}`)),
    reflector: (prompt) => later(`insight ${marks(prompt)}`),
  });
  const shared = {
    ...server.options,
    critic: allOf(() => true, rubric("Good")),
    signal: new AbortController().signal,
  };
  await Promise.all(
    Array.from({ length: 100 }, async (_, index) => {
      const run = stream(`Task mark-${index}`, shared);
      const events = [];
      for await (const event of run) events.push(event);
      const whole = events.filter(({ type }) => type !== "output-delta");
      expect(marks(JSON.stringify(whole))).toEqual([`mark-${index}`]);
      expect(await run.result).toMatchObject({ output: `good mark-${index}`, usage: { calls: 5 } });
    }),
  );
  for (const request of server.requests) expect(marks(promptOf(request))).toHaveLength(1);
});
