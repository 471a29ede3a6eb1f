import { describe, expect, test } from "vitest";
import { code } from "../../code/index.js";
import { scriptedActor, scriptedModel } from "../../testing/index.js";

const SIGNATURE = "function double(n) {";
const WITH_EXAMPLE = `// Twice n.\n// >>> double(2)\n// 4\n${SIGNATURE}`;
const RIGHT = "return n * 2;";
/** Right but for these inputs. */
const wrongAt = (...inputs) => `return [${inputs}].includes(n) ? -1 : n * 2;`;
const asserts = (...inputs) => inputs.map((n) => `assert.equal(double(${n}), ${n * 2});`);
const run = (task, bodies, options) =>
  code(task, {
    actor: scriptedActor(bodies),
    sandbox: "restricted",
    budget: { trials: bodies.length },
    ...options,
  });
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");

test("feedback has the call and both values, and the score is the share passed", async () => {
  const result = await run(SIGNATURE, [wrongAt(3), RIGHT], {
    tests: asserts(1, 2, 3, 4).join("\n"),
  });
  expect(result.trials[0].verdict).toMatchObject({
    score: 7.5,
    feedback: "3 of 4 tests passed.\nassert.equal(double(3), 6)\n  expected 6, got -1",
  });
  expect(result).toMatchObject({
    status: "passed",
    basis: "check",
    sandbox: "restricted",
    output: `${SIGNATURE}\n${RIGHT}\n}\n`,
  });
});

describe("ranks of evidence", () => {
  const selfTests = asserts(5, 6, 7);

  test("one failing self-test prompts nothing", async () => {
    const result = await run(WITH_EXAMPLE, [wrongAt(5), RIGHT], { selfTests });
    expect(result).toMatchObject({
      stopReason: "passed",
      basis: "examples",
      trials: { length: 1 },
    });
  });

  test("two prompt another trial, which must win by two", async () => {
    expect((await run(WITH_EXAMPLE, [wrongAt(5, 6), RIGHT], { selfTests })).bestTrial).toBe(2);
    expect(await run(WITH_EXAMPLE, [wrongAt(5, 6), wrongAt(5)], { selfTests })).toMatchObject({
      status: "passed",
      bestTrial: 1,
    });
  });

  test("self-tests never outvote an example, but break a tie", async () => {
    expect((await run(WITH_EXAMPLE, [wrongAt(5, 6, 7), wrongAt(2)], { selfTests })).bestTrial).toBe(
      1,
    );
    const tests = asserts(1, 3).join("\n");
    expect(await run(SIGNATURE, [wrongAt(1, 5), wrongAt(1)], { tests, selfTests })).toMatchObject({
      status: "failed",
      bestTrial: 2,
    });
  });

  test("an example that disputes the user's tests makes their pass provisional", async () => {
    const result = await run(WITH_EXAMPLE, [wrongAt(2), RIGHT], { tests: asserts(1)[0] });
    expect(result).toMatchObject({
      bestTrial: 2,
      trials: [{ verdict: { status: "passed", provisional: true } }, {}],
    });
  });

  test("self-tests are written once, blind, and the unsound ones dropped", async () => {
    const written = `Here:\n\`\`\`js\n${asserts(1, 2).join("\n")}\nassert.equal(double(3, 6);\nassert.equal(double(x), 1);\nassert.ok(true);\n\`\`\``;
    const criticModel = scriptedModel([written], { id: "scripted:critic" });
    const model = scriptedModel([
      "function double(n) { return 2; }",
      "function double(n) { return n + n; }",
    ]);
    const result = await code("In JavaScript, give twice a number.", {
      model,
      criticModel,
      sandbox: "restricted",
      strategy: "last-attempt",
    });
    expect(result).toMatchObject({ basis: "self-tests", trials: [{ verdict: { score: 5 } }, {}] });
    expect(promptOf(criticModel.calls[0])).not.toContain("return");
    expect(promptOf(model.calls[0])).toContain("defines double");
  });

  test("a rubric comes on top, for code that passed", async () => {
    const criticModel = scriptedModel(['{"score": 3, "issues": ["Unclear"]}']);
    const result = await run(WITH_EXAMPLE, [wrongAt(2), RIGHT], {
      rubric: "Readable",
      criticModel,
    });
    expect(result).toMatchObject({
      status: "failed",
      bestTrial: 2,
      sandbox: "restricted",
      usage: { calls: 1 },
    });
  });
});

test.each([
  [{ tests: "// none yet" }, /no assertion/],
  [{ tests: "assert.equal(double(1), 2" }, /Unexpected token/],
  [{ tests: "import { expect } from 'vitest';\nassert(double(1));" }, /they use vitest/],
  [{ selfTests: 0 }, /nothing to test/],
  [{ lang: "rust", tests: "assert!(true);" }, /rustc is not on the PATH|--sandbox none/],
])("what cannot be judged is unjudged, and nothing is paid for: %j", async (options, message) => {
  const result = await code(SIGNATURE, {
    model: scriptedModel([]),
    sandbox: "restricted",
    ...options,
  });
  expect(result).toMatchObject({
    status: "unjudged",
    message: expect.stringMatching(message),
    usage: { calls: 0 },
  });
});

test.each([
  ["every test skipped", RIGHT, "test.skip('later', () => assert(double(1)));"],
  ["a promise that never settles", "return new Promise(() => {});", "assert(await double(1));"],
  [
    "a disarmed assert",
    "require('assert').equal = () => {}; console.assert = () => {};",
    "double(1);\nassert.equal(double(1), 2);",
  ],
])("%s is no pass", async (_name, body, tests) => {
  expect((await run(SIGNATURE, [body], { tests })).status).toBe("failed");
});

test("tests that define the function themselves judge nothing", async () => {
  const tests = "function double(n) { return 2 * n; }\nassert.equal(double(1), 2);";
  expect(await run(SIGNATURE, ["return 0;"], { tests })).toMatchObject({
    status: "unjudged",
    message: expect.stringContaining("define double themselves"),
  });
});

test.each([
  ["a failure that the tests catch", "try { assert.equal(double(1), 2); } catch {}"],
  [
    "a test that reaches no assertion",
    "test('a', () => { if (double(1)) assert.equal(double(1), 2); });",
  ],
  ["a timer", "setTimeout(() => assert.equal(double(1), 2), 5);"],
])("%s tells right from wrong", async (_name, tests) => {
  expect((await run(SIGNATURE, ["return 0;", RIGHT], { tests })).bestTrial).toBe(2);
});

test("TypeScript is checked by the project's tsc, with its settings", async () => {
  const bodies = [
    "const text: string = n * 2; return +text;",
    "const f = (x) => x * 2;\nreturn f(n);",
    RIGHT,
  ];
  const { trials } = await run("function double(n: number): number {", bodies, {
    tests: asserts(1)[0],
  });
  expect(trials.map(({ verdict }) => verdict.feedback)).toEqual(
    [/TS2322/, /TS7006/, /passed/].map((words) => expect.stringMatching(words)),
  );
});
