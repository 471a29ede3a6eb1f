import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { passAtK } from "../../src/bench/grade.js";
import { project } from "../support/cli.js";
import { chatServer, HANG } from "../support/server.js";

describe("code", () => {
  const files = { "add.test.ts": "\ufeffassert.equal(add(1, 2), 3);\r\n" };

  test("tells the language from the tests, and resumes without writing its self-tests again", async () => {
    const server = await chatServer({
      critic: ["assert.equal(add(2, 2), 4);"],
      actor: (_prompt, index) =>
        index === 0 && running.child.kill("SIGKILL")
          ? HANG
          : "```ts\nexport const add = (a: number, b: number) => a + b;\n```",
    });
    const { reflexion, read } = project(files);
    const running = reflexion([
      "code",
      "Add two numbers",
      "--tests",
      "add.test.ts",
      "--self-tests",
      "1",
      "--out",
      "add.ts",
      "--run-id",
      "r",
      server.flags,
    ]);
    await running;
    expect(await reflexion(["resume", "r"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/1 of 1 self-test passed[\s\S]*Tests were run in/),
    });
    expect(read("add.ts")).toBe("export const add = (a: number, b: number) => a + b;\n");
    expect(server.callsTo("critic")).toHaveLength(1);
  });

  test("with no toolchain is unjudged, with the remedy", async () => {
    const { code, json } = await project({ "t.rs": "assert!(f());" }, { PATH: "" }).reflexion([
      "code",
      "Write f",
      "--tests",
      "t.rs",
      "--model",
      "ollama:unused",
      "--json",
    ]);
    expect([code, json()]).toMatchObject([
      3,
      { status: "unjudged", message: expect.stringContaining("rustup") },
    ]);
  });

  test("runs unisolated only by a flag", async () => {
    const { reflexion } = project(
      { ...files, "add.ts": "const add = () => 3;" },
      { REFLEXION_SANDBOX: "none" },
    );
    const command = [
      "code",
      "Add",
      "--tests",
      "add.test.ts",
      "--draft",
      "add.ts",
      "--max-trials",
      "1",
      "--json",
    ];
    expect((await reflexion(command)).code).toBe(2);
    expect((await reflexion([command, "--sandbox", "none"])).json()).toMatchObject({
      status: "passed",
      sandbox: "none",
    });
  });
});

describe("grade", () => {
  const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
  const prompt =
    'def twice(x):\n    return 2 * x\n\ndef f(x: int) -> List[int]:\n    """Doubles."""\n';
  const check = "def check(candidate):\n    assert candidate(2) == [twice(2)]\n";
  const python = [
    { completion: "    return [twice(x)]" },
    { solution: "def f(x):\n    return [x]" },
  ];

  test.each([
    [
      "HumanEval",
      "0",
      gzipSync(lines([{ task_id: "0", prompt, entry_point: "f", test: check }])),
      python,
    ],
    [
      "LeetcodeHard",
      "a-slug",
      lines([
        {
          task_id: "a-slug",
          prompt,
          entry_point: "a-slug",
          test: "",
          visible_tests: ["assert f(2) == [4]"],
        },
      ]),
      python,
    ],
    [
      "MBPP",
      2,
      JSON.stringify(
        [
          {
            task_id: 2,
            prompt: "Write f.",
            test_imports: ["import os"],
            test_list: ["assert f() == os.sep"],
          },
        ],
        null,
        2,
      ),
      [{ solution: "f = lambda: '/'" }, { completion: "" }],
    ],
    [
      "MultiPL-E",
      "ts",
      lines([
        {
          name: "ts",
          language: "ts",
          prompt: "function f(x: number): number {\n",
          tests:
            "declare var require: any;\nconst assert = require('node:assert');\nfunction test() { assert.deepEqual(f(1), 2); }\ntest();",
        },
      ]),
      [{ completion: "  return x + 1;" }, { solution: "function f(x) { return x; }" }],
    ],
    [
      "HumanEvalPack",
      "JavaScript/0",
      lines([
        {
          task_id: "JavaScript/0",
          prompt: "const f = (x) => {\n",
          entry_point: "f",
          buggy_solution: "",
          test: "const testF = () => { console.assert(f(1) === 2) }\ntestF()",
        },
      ]),
      [{ completion: "  return x + 1;\n}" }, { completion: "  return x;\n}" }],
    ],
  ])("%s", async (format, id, dataset, samples) => {
    const { reflexion } = project({
      dataset,
      samples: `\ufeff${lines(samples.map((sample) => ({ task_id: id, ...sample }))).replace("\n", "\r\n\r\n")}`,
    });
    const { code, json, stderr } = await reflexion(["grade", "dataset", "samples", "--json"]);
    expect([code, json()]).toMatchObject([
      0,
      {
        format,
        total: 2,
        passed: 1,
        passAtK: { 1: 0.5, 2: 1 },
        results: [{ taskId: id, passed: true }, { passed: false }],
      },
    ]);
    expect(stderr.includes("hidden tests are not available")).toBe(format === "LeetcodeHard");
  });

  test.each([
    ['{"task_id": "0", "solution": ""}\n{"task_id"', /samples, line 2 is not a JSON object/],
    ['{"task_id": "9", "solution": ""}', /line 1 is for 9, which the dataset lacks/],
    ['{"task_id": "0"}', /line 1 has no "completion"/],
    ["", /samples is empty/],
  ])("names what is wrong with the samples %j", async (samples, message) => {
    const { reflexion } = project({
      dataset: lines([{ task_id: "0", prompt, entry_point: "f", test: check }]),
      samples,
    });
    expect(await reflexion(["grade", "dataset", "samples"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test("pass@k is the unbiased estimate", () => {
    expect(passAtK(10, 3, 5)).toBeCloseTo(1 - 21 / 252);
    expect([passAtK(10, 0, 5), passAtK(10, 6, 5)]).toEqual([0, 1]);
  });
});
