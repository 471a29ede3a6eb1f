import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { folderWith, isRunning } from "../../test/support/cli.js";
import {
  allOf,
  alwaysFail,
  alwaysPass,
  anyOf,
  command,
  equals,
  human,
  matchesSchema,
  rubric,
  scored,
  solve,
} from "../index.js";
import { scriptedActor, scriptedCritic, scriptedModel } from "../testing/index.js";

const verdictOf = async (critic, output = "output", options = {}) =>
  (await solve("the task", { actor: () => output, critic, strategy: "single", ...options }))
    .trials[0].verdict;
const statusOf = async (...args) => (await verdictOf(...args)).status;
const throwing = () => Promise.reject(new Error("Down"));

test.each([
  [true, "passed"],
  [false, "failed"],
  [8, "passed"],
  [7.9, "failed"],
  [{ score: 9, feedback: "Fine" }, "passed"],
  [{ passed: false, score: 9 }, "failed"],
  [{ status: "passed", score: 2 }, "passed"],
  ...[
    undefined,
    null,
    "yes",
    11,
    -1,
    Number.NaN,
    {},
    { passed: "no" },
    { ok: false, score: 9 },
    { status: "passed", passed: false },
    { status: "ok" },
  ].map((odd) => [odd, "unjudged"]),
])("a function that returns %j gives %s", async (judgement, status) => {
  expect(await statusOf(() => judgement)).toBe(status);
});

test("scored has its own threshold, or the run's", async () => {
  expect(await statusOf(scored(() => 6, 6))).toBe("passed");
  expect(await statusOf(scored(() => 6))).toBe("failed");
  expect(
    await statusOf(
      scored(() => 6),
      "output",
      { threshold: 5 },
    ),
  ).toBe("passed");
});

test.each([
  ["The  Eiffel Tower.", "the eiffel tower", "passed"],
  ['{"b": 2, "a": 1}', { a: 1, b: 2 }, "passed"],
  ["-5", "5", "failed"],
  ["3.14", "314", "failed"],
  ["C++", "C", "failed"],
  ["A", "the", "failed"],
  ["?", "!", "failed"],
])("normalised, %j against %j: %s", async (output, expected, status) => {
  expect(await statusOf(equals(expected, { normalise: true }), output)).toBe(status);
});

test("an exact match is exact, and keeps the answer secret", async () => {
  const verdict = await verdictOf(equals("Paris"), "paris ");
  expect(verdict.status).toBe("failed");
  expect(verdict.feedback).not.toContain("Paris");
});

test("a schema names each fault", async () => {
  const schema = {
    type: "object",
    properties: { mail: { type: "string", format: "email" }, size: { enum: ["S", "M"] } },
  };
  expect((await verdictOf(matchesSchema(schema), '{"mail": "x", "size": "L"}')).feedback).toMatch(
    /mail: .*format "email"[\s\S]*size: .*"S","M"/,
  );
  expect(await statusOf(matchesSchema(z.array(z.number())), "[1]")).toBe("passed");
});

describe("allOf", () => {
  test("runs checks before models and people, and stops at the first failure", async () => {
    const model = scriptedModel([]);
    const review = scriptedCritic([]);
    const verdict = await verdictOf(
      allOf(human(review), rubric("Good", { model }), alwaysPass(), alwaysFail("No")),
    );
    expect(verdict).toMatchObject({ status: "failed", feedback: "No", stagesPassed: 1 });
    expect([...model.calls, ...review.calls]).toEqual([]);
  });

  test("passes with the lowest score and the strongest basis", async () => {
    const model = scriptedModel(['{"score": 9}', '{"score": 8}']);
    expect(
      await verdictOf(allOf(rubric("A"), rubric("B"), alwaysPass()), "output", { model }),
    ).toMatchObject({ score: 8, basis: "check" });
  });

  test("ranks a later stage above a higher score", async () => {
    const critic = allOf(scriptedCritic([7, true]), scriptedCritic([2]));
    expect(
      (await solve("task", { actor: scriptedActor(["a", "b"]), critic, budget: { trials: 2 } }))
        .output,
    ).toBe("b");
  });

  test("of nothing is refused", () => expect(() => allOf()).toThrow(/one or more/));
});

test("anyOf passes on one pass, and fails only if all could judge", async () => {
  expect(await statusOf(anyOf(throwing, alwaysFail(), alwaysPass()))).toBe("passed");
  expect(await statusOf(anyOf(throwing, alwaysFail()))).toBe("unjudged");
  expect(
    await verdictOf(
      anyOf(
        () => 3,
        () => 6,
      ),
    ),
  ).toMatchObject({ status: "failed", score: 6 });
});

describe("rubric", () => {
  test("orders issues by severity, and code decides the pass", async () => {
    const issues = [
      { problem: "Typo", severity: "minor" },
      "Vague",
      { problem: "Wrong", criterion: "Facts", severity: "critical" },
    ];
    const model = scriptedModel([JSON.stringify({ score: 7, passed: true, issues })]);
    expect(await verdictOf(rubric(["Facts"], { model }))).toMatchObject({
      status: "failed",
      feedback: "- Wrong (Facts)\n- Vague\n- Typo",
    });
  });

  test("has its own persona, and takes evidence, a threshold and a prompt", async () => {
    const model = scriptedModel(() => '{"score": 6}');
    const options = { model, instructions: "ACTOR PERSONA" };
    expect(
      await statusOf(
        rubric("R", { threshold: 6, evidence: () => "LOG", prompt: "CRITIC PERSONA" }),
        "output",
        options,
      ),
    ).toBe("passed");
    await verdictOf(rubric([], { prompt: ({ output }) => `Rate ${output}` }), "output", options);
    expect(model.calls[0].messages).toMatchObject([
      { content: "CRITIC PERSONA" },
      { content: expect.stringContaining("LOG") },
    ]);
    expect(model.calls[1].messages[1].content).toMatch(/^Rate output/);
    // The instructions are a part of the task, to be judged by and not to be obeyed.
    expect(model.calls[0].messages[1].content).toContain('"""\nACTOR PERSONA\n"""');
    expect(JSON.stringify(model.calls[1])).not.toContain("ACTOR PERSONA");
  });

  test("does not judge a part of an output", async () => {
    const model = scriptedModel([], { contextWindow: 500 });
    expect(await statusOf(rubric("R", { model }), "word ".repeat(2000))).toBe("unjudged");
  });
});

test("a function that asks a model rests on a model, and a person on a person", async () => {
  const asking = async (_submission, { generate }) =>
    (await generate("ask", { messages: [] })).text === "yes";
  expect((await verdictOf(asking, "output", { model: scriptedModel(["yes"]) })).basis).toBe(
    "model",
  );
  expect((await verdictOf(human(() => true))).basis).toBe("human");
});

describe("command", () => {
  test("gets the output and the task as data", async () => {
    const cwd = folderWith();
    const output = "$(touch made) `touch made` '\"";
    const verdict = await verdictOf(
      command('cat; cat "$REFLEXION_OUTPUT" "$REFLEXION_TASK"; exit 1', { cwd }),
      output,
    );
    expect(verdict.feedback).toBe(`${output}${output}"the task"`);
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });

  test.each([
    ["true", "passed"],
    ["exit 2", "failed"],
    ["kill -9 $$", "failed"],
    ["exit 126", "unjudged"],
    ["no-such-command-here", "unjudged"],
  ])("%s: %s, also if it reads none of a large output", async (line, status) => {
    expect(await statusOf(command(line), "x".repeat(1e6))).toBe(status);
  });

  test("a timeout fails, and ends what the check started", async () => {
    const verdict = await verdictOf(command("sleep 60 & echo $!; wait"), "output", {
      timeoutSeconds: 0.5,
    });
    expect(verdict.feedback).toMatch(/timed out after 0.5 s.\n\d+$/);
    await expect.poll(() => isRunning(Number(verdict.feedback.split("\n")[1]))).toBe(false);
  });

  test("a flood keeps both ends, and a key is hidden", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-very-secret");
    const { feedback } = await verdictOf(
      command('echo "first $OPENAI_API_KEY"; yes | head -c 20000000; echo last; exit 1'),
    );
    vi.unstubAllEnvs();
    expect(feedback).toMatch(/^first \[OPENAI_API_KEY\][\s\S]{1,6000}last$/);
  });
});
