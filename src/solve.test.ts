import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { estimateTokens } from "./core/text.js";
import { alwaysFail, alwaysPass, attempt, equals, giveUp, solve, stream } from "./index.js";
import { scriptedActor, scriptedCritic, scriptedModel } from "./testing/index.js";

const counting = () => scriptedActor((_input, index) => `try ${index + 1}`);
const failing = ({ output }) => ({ passed: false, feedback: `${output} is wrong` });
const reflector = ({ trial }) => `insight ${trial.number}`;
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");

async function eventsOf(run) {
  const events = [];
  for await (const event of run) events.push(event);
  return events;
}

describe("strategies", () => {
  test.each([
    ["retry", [undefined, undefined, []]],
    ["last-attempt", ["try 1", "try 1 is wrong", []]],
    ["reflexion", [undefined, undefined, ["insight 1"]]],
    ["last-attempt-and-reflexion", ["try 1", "try 1 is wrong", ["insight 1"]]],
    ["auto", ["try 1", "try 1 is wrong", ["insight 1"]]],
  ])("%s shows what its name says", async (strategy, shown) => {
    const actor = counting();
    const result = await solve("task", { actor, critic: failing, reflector, strategy });
    const { lastAttempt, feedback, reflections } = actor.calls[1];
    expect([lastAttempt, feedback, reflections]).toEqual(shown);
    expect(result.trials[0].reflection).toBe(shown[2][0]);
  });

  test("single makes one trial", async () => {
    const result = await solve("task", { actor: counting(), critic: failing, strategy: "single" });
    expect(result).toMatchObject({ stopReason: "max-trials", trials: [{ output: "try 1" }] });
  });

  test("retry raises the temperature, and goes on past a repeat without judging it", async () => {
    const model = scriptedModel(["a", "a", "a", "b"]);
    const critic = scriptedCritic([false, true]);
    const result = await solve("task", { model, critic, strategy: "retry", budget: { trials: 4 } });
    expect(result.status).toBe("passed");
    expect(model.calls.map(({ temperature }) => temperature)).toEqual([undefined, 0.5, 0.8, 1]);
  });

  test("auto drops the draft when a failure comes back, whatever its timings", async () => {
    const actor = counting();
    const critic = scriptedCritic(
      [12, 15, 9].map((ms) => ({ passed: false, feedback: `1 failed in ${ms} ms` })),
    );
    await solve("task", { actor, critic, reflector });
    expect(actor.calls.map(({ lastAttempt }) => lastAttempt)).toEqual([
      undefined,
      "try 1",
      undefined,
    ]);
  });

  test("auto resamples on the feedback alone after an exact copy", async () => {
    const actor = scriptedActor(["a", "a", "b"]);
    await solve("task", { actor, critic: equals("b"), reflector: () => "insight" });
    expect(actor.calls[2]).toMatchObject({ reflections: [], feedback: expect.any(String) });
  });

  test("auto escalates after a repeat", async () => {
    const escalateTo = scriptedModel(["right"], { id: "scripted:strong" });
    const result = await solve("task", {
      model: scriptedModel(["wrong", "wrong"]),
      escalateTo,
      reflector,
      critic: equals("right"),
    });
    expect(result).toMatchObject({ status: "passed", bestTrial: 3 });
  });

  test("a user's own decides, under the cap on trials and the stall", async () => {
    const strategy = ({ trials }) =>
      trials.at(-1).verdict.score < 2 ? { stop: "gave-up", message: "Hopeless" } : { show: [] };
    const run = (actor, scores) =>
      solve("task", { actor, critic: scriptedCritic(scores), strategy });
    expect(await run(counting(), [5, 1])).toMatchObject({
      stopReason: "gave-up",
      message: "Hopeless",
      score: 5,
    });
    expect((await run(counting(), [5, 5, 5])).stopReason).toBe("max-trials");
    expect((await run(() => "same", [5])).stopReason).toBe("stalled");
  });
});

describe("repeats", () => {
  const repeats = async (actor) =>
    (await solve("task", { actor, critic: alwaysFail(), strategy: "retry", budget: { trials: 2 } }))
      .trials[1].repeatOf === 1;
  class Sealed {
    #value = Math.random();
    read = () => this.#value;
  }

  test("are told by content and state", async () => {
    expect(
      await repeats(
        scriptedActor([
          { a: 1, b: 2 },
          { b: 2, a: 1 },
        ]),
      ),
    ).toBe(true);
    expect(await repeats(scriptedActor([new Map([[1, 1]]), new Map([[1, 2]])]))).toBe(false);
    expect(
      await repeats(scriptedActor([attempt("x", { state: 1 }), attempt("x", { state: 2 })])),
    ).toBe(false);
  });

  test("are not claimed of what cannot be compared, or of an object that changed", async () => {
    const shared = { count: 0 };
    expect(await repeats(() => new Sealed())).toBe(false);
    expect(await repeats(() => {})).toBe(false);
    expect(await repeats(() => Object.assign(shared, { count: shared.count + 1 }))).toBe(false);
  });
});

describe("the reflection window", () => {
  test("slides", async () => {
    const actor = counting();
    await solve("task", { actor, critic: failing, reflector, budget: { trials: 6 } });
    expect(actor.calls[5].reflections).toEqual(["insight 3", "insight 4", "insight 5"]);
  });

  test("is summarised to fit, and the task stays whole", async () => {
    const task = `Begin ${"detail ".repeat(150)}end`;
    const model = scriptedModel((_request, index) => `try ${index} ${"x".repeat(4000)}`, {
      contextWindow: 1500,
    });
    const reflectorModel = scriptedModel(
      (request, index) =>
        promptOf(request).includes("Summarise")
          ? "THE GIST"
          : `insight ${index} ${"y ".repeat(300)}`,
      { id: "scripted:reflector" },
    );
    const strategy = "last-attempt-and-reflexion";
    await solve(task, { model, reflectorModel, strategy, critic: failing, budget: { trials: 4 } });
    expect(promptOf(model.calls[3])).toContain("THE GIST");
    for (const request of model.calls) {
      expect(promptOf(request)).toContain(task);
      expect(estimateTokens(promptOf(request))).toBeLessThanOrEqual(1125);
    }
  });
});

describe("actors", () => {
  const answer = async (reply, options, task = "task") =>
    solve(task, {
      model: scriptedModel(() => reply),
      critic: alwaysPass(),
      strategy: "single",
      ...options,
    });

  test("instructions are the system prompt, and the task is not", async () => {
    const model = scriptedModel(["ok"]);
    await solve("THE TASK", {
      model,
      instructions: "You are terse.",
      documents: ["A FACT"],
      critic: alwaysPass(),
    });
    expect(model.calls[0].messages[0]).toEqual({ role: "system", content: "You are terse." });
    expect(model.calls[0].messages[1].content).toMatch(/A FACT[\s\S]*THE TASK/);
  });

  test("step-by-step reasoning stays out of the output and its deltas", async () => {
    const run = stream("6 × 7", {
      model: scriptedModel(["Six sevens.\n<answer>42</answer> Done."]),
      stepByStep: true,
      critic: equals("42"),
    });
    const deltas = (await eventsOf(run)).filter(({ type }) => type === "output-delta");
    expect(deltas.map(({ text }) => text).join("")).toBe("42");
    expect((await run.result).trials).toMatchObject([{ output: "42", trace: "Six sevens." }]);
  });

  test("a lone code fence is taken off, unless the whole reply is asked for", async () => {
    expect((await answer("```sql\nSELECT 1\n```")).output).toBe("SELECT 1");
    expect(
      (await answer("```sql\nSELECT 1\n```", { wholeReply: true }, "Show it in a code block"))
        .output,
    ).toMatch(/^```/);
    expect((await answer("```a\n1\n```\nand\n```b\n2\n```")).output).toMatch(/^```/);
  });

  test("an empty reply or a refusal is asked for again, and never passes", async () => {
    for (const reply of [" \n", { text: "No.", finish: "refusal" }]) {
      expect(await answer(reply)).toMatchObject({
        status: "unjudged",
        errorCode: "unreadable",
        usage: { calls: 3 },
      });
    }
  });

  test("giving up keeps the best trial", async () => {
    const critic = alwaysFail();
    const expected = { stopReason: "gave-up", message: "No such year.", output: "a" };
    expect(
      await solve("task", { actor: scriptedActor(["a", giveUp("No such year.")]), critic }),
    ).toMatchObject(expected);
    expect(
      await solve("task", {
        model: scriptedModel(["a", "CANNOT BE DONE: No such year."]),
        reflector,
        critic,
      }),
    ).toMatchObject(expected);
  });

  test("a critique of a draft is one call", async () => {
    const model = scriptedModel(['{"score": 5, "issues": ["Flat"]}']);
    const result = await solve("Write a poem", { model, draft: "Roses", budget: { trials: 1 } });
    expect(result).toMatchObject({ status: "failed", output: "Roses", usage: { calls: 1 } });
  });

  test("a recorded trial starts a run at no cost", async () => {
    const [firstTrial] = (
      await solve("task", { actor: counting(), critic: failing, strategy: "single" })
    ).trials;
    const critic = scriptedCritic([true]);
    const result = await solve("task", {
      actor: ({ feedback }) => `after: ${feedback}`,
      critic,
      firstTrial,
    });
    expect(result.output).toBe("after: try 1 is wrong");
  });

  test("an actor's own reflection saves the reflector's call", async () => {
    const actor = scriptedActor([attempt("a", { reflection: "Mine" }), "b"]);
    await solve("task", { actor, critic: equals("b"), reflectorModel: scriptedModel([]) });
    expect(actor.calls[1].reflections).toEqual(["Mine"]);
  });

  test("a function that passes on a cut-off reply does not pass", async () => {
    const actor = async (_input, { generate }) =>
      (await generate("own", { messages: [{ role: "user", content: "Hi" }] })).text;
    expect((await answer({ text: "Hal", finish: "length" }, { actor })).status).toBe("failed");
  });

  test("one that ignores the signal does not hold up an abort", async () => {
    const controller = new AbortController();
    const actor = () => new Promise(() => controller.abort());
    const result = await solve("task", { actor, critic: alwaysPass(), signal: controller.signal });
    expect(result).toMatchObject({ status: "unjudged", stopReason: "aborted", output: null });
  });

  describe("with a schema", () => {
    const schema = z.object({
      due: z.string().transform((day) => new Date(day)),
      total: z.number().min(0),
    });

    test("a mismatch is feedback, reaches no critic, and ranks last", async () => {
      const model = scriptedModel([
        '{"due": "2026-01-01", "total": -1}',
        'Here [1]:\n```json\n{"due": "2026-01-01", "total": 3,}\n```',
      ]);
      const critic = scriptedCritic([false]);
      const result = await solve("task", {
        model,
        schema,
        critic,
        strategy: "last-attempt",
        budget: { trials: 2 },
      });
      expect(promptOf(model.calls[1])).toMatch(/total: Too small/);
      expect(result.output).toEqual({ due: new Date("2026-01-01"), total: 3 });
    });

    test("the schema alone is a check, also of a draft", async () => {
      const result = await solve("task", {
        schema,
        draft: '{"due": "2026-01-01", "total": 3}',
        strategy: "single",
      });
      expect(result).toMatchObject({ status: "passed", basis: "check", usage: { calls: 0 } });
    });

    test.each([
      ["prose", "I cannot tell."],
      ["the schema itself", '{"type":"object","properties":{"a":{"type":"number"}}}'],
      ["an unclosed object", '{"b": {"a": 1}, "a": '],
      ["an unfilled template", '{"b": [...]}'],
    ])("%s fails", async (_name, reply) => {
      expect(
        (await answer(reply, { schema: { type: "object", properties: { a: { type: "number" } } } }))
          .status,
      ).toBe("failed");
    });
  });
});

test("a provisional pass stands while a better one is sought", async () => {
  const critic = scriptedCritic([
    { passed: true, provisional: true, basis: "examples" },
    false,
    false,
  ]);
  const result = await solve("task", { actor: counting(), critic });
  expect(result).toMatchObject({
    status: "passed",
    output: "try 1",
    basis: "examples",
    trials: { length: 3 },
  });
});

describe("a nested run", () => {
  const nesting = (options) => async (_input, context) =>
    (
      await solve("part", {
        parent: context,
        runId: "part",
        critic: failing,
        strategy: "retry",
        ...options,
      })
    ).output;
  const model = () => scriptedModel((_request, index) => `reply ${index}`);

  test("has its own trials, and shares its parent's usage and journal", async () => {
    const run = stream("whole", {
      model: model(),
      actor: nesting({ budget: { trials: 4 } }),
      critic: alwaysPass(),
      runId: "top",
    });
    const ends = (await eventsOf(run)).filter(({ type }) => type === "run-end");
    expect(
      ends.map(({ runId, parentId, result }) => [runId, parentId, result.usage.calls]),
    ).toEqual([
      ["top/1/actor/part", "top", 4],
      ["top", undefined, 4],
    ]);
  });

  test("stops its parent when their budget is spent, but not when only its own is", async () => {
    const options = { model: model(), critic: alwaysPass() };
    expect(
      await solve("whole", { ...options, actor: nesting(), budget: { tokens: 20 } }),
    ).toMatchObject({ stopReason: "budget", trials: [] });
    expect(
      await solve("whole", { ...options, actor: nesting({ budget: { tokens: 20 } }) }),
    ).toMatchObject({ status: "passed", usage: { calls: 2 } });
  });
});

test("a role that swallows a spent budget cannot pass", async () => {
  const critic = async (_submission, { generate }) =>
    generate("ask", { messages: [] }).then(
      () => false,
      () => true,
    );
  const result = await solve("task", {
    model: scriptedModel(["a"]),
    critic,
    budget: { tokens: 1 },
  });
  expect(result).toMatchObject({ status: "unjudged", stopReason: "budget", output: "a" });
});

describe("stream", () => {
  test("tells the run in order", async () => {
    const lessons = { recall: () => [{ id: "1", text: "Mind the gap" }] };
    const events = await eventsOf(
      stream("task", { model: scriptedModel(["a", "think", "b"]), critic: equals("b"), lessons }),
    );
    const trial = ["trial-start", "output-delta", "model-call", "attempt", "verdict"];
    expect(events.map(({ type }) => type)).toEqual([
      "run-start",
      "lessons-recalled",
      ...trial,
      "effect",
      "model-call",
      "reflection",
      "lessons-recalled",
      ...trial,
      "run-end",
    ]);
    expect(events[4]).toMatchObject({
      role: "actor",
      usage: { inputTokens: 10 },
      latencyMs: expect.any(Number),
    });
  });

  test("leaving it early aborts the run", async () => {
    const run = stream("task", { actor: () => new Promise(() => {}), critic: alwaysPass() });
    for await (const _ of run) break;
    expect((await run.result).stopReason).toBe("aborted");
  });
});

test.each([
  ["", { model: "ollama:m" }, /task is empty/],
  ["task", {}, /Pass a `model`/],
  ["task", { actor: () => "" }, /Nothing would judge/],
  ["task", { model: "gpt-4o" }, /PROVIDER:NAME/],
  ["task", { model: "ollama:m", maxTrials: 2 }, /no option `maxTrials`/],
  ["task", { model: "ollama:m", budget: { trials: Number.POSITIVE_INFINITY } }, /whole number/],
  ["task", { model: scriptedModel([]), budget: { usd: 1 } }, /price of scripted:model is unknown/],
  ["task", { model: "ollama:m", schema: { type: "strng" } }, /not valid JSON Schema/],
  ["task", { model: "ollama:m", schema: { required: "a" } }, /required must be a list/],
])("a mistake in the call is thrown: case %#", async (task, options, message) => {
  await expect(solve(task, options)).rejects.toThrow(message);
  await expect(eventsOf(stream(task, options))).rejects.toThrow(message);
});

test("whatever the roles do, the result is true and the run ends once", async () => {
  const judgement = fc.oneof(
    fc.integer({ min: 0, max: 11 }),
    fc.boolean(),
    fc.constant(new Error("Down")),
  );
  const strategy = fc.constantFrom(
    "auto",
    "single",
    "retry",
    "last-attempt",
    "reflexion",
    "last-attempt-and-reflexion",
  );
  const outputs = fc.array(fc.nat(4), { minLength: 6, maxLength: 6 });
  const property = fc.asyncProperty(
    outputs,
    fc.array(judgement, { minLength: 5, maxLength: 5 }),
    strategy,
    fc.integer({ min: 1, max: 6 }),
    async (made, truth, strategy, trials) => {
      const critic = scriptedCritic(({ output }) =>
        truth[output] instanceof Error ? Promise.reject(truth[output]) : truth[output],
      );
      const run = stream("task", {
        actor: scriptedActor(made),
        critic,
        reflector,
        strategy,
        budget: { trials },
      });
      const events = await eventsOf(run);
      const result = await run.result;
      const passes = (output) => [true, 8, 9, 10].includes(truth[output]);
      const scores = result.trials.flatMap(({ verdict }) => verdict.score ?? []);

      expect(events.filter(({ type }) => type === "run-end")).toEqual([events.at(-1)]);
      expect(result.trials.length).toBeLessThanOrEqual(trials);
      expect(result.status === "passed").toBe(result.trials.some(({ output }) => passes(output)));
      expect(result.status === "passed").toBe(passes(result.output));
      expect(result.score).toBe(scores.length > 0 ? Math.max(...scores) : null);
      expect(critic.calls).toHaveLength(new Set(result.trials.map(({ output }) => output)).size);
      expect(result.trials.at(-1).reflection).toBeUndefined();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
