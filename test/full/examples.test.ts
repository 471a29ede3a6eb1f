import { expect, test } from "vitest";
import { ROOT, start } from "../support/cli.js";
import { CAPABLE, TINY } from "../support/real-models.js";

// Either verdict will do; an error or an unjudged trial will not.
test.each([
  ["extract", CAPABLE],
  ["langgraph", TINY],
  ["otel", TINY],
])("examples/%s.ts reaches a verdict on a real model", async (name, model) => {
  const env = { REFLEXION_MODEL: `local:${model}` };
  const outcome = await start("npx", ["tsx", `examples/${name}.ts`], { cwd: ROOT, env });
  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringMatching(/^(passed|failed): /) });
});

test("examples/mcp-client.ts has a draft failed, and recalls its lesson", async () => {
  const { code, stdout } = await start("npx", ["tsx", "examples/mcp-client.ts"], { cwd: ROOT });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/'failed'.*recall_lessons.*needs `do`/s),
  ]);
});

test("examples/program.ts scores, learns and scores again on a real model", async () => {
  const env = { REFLEXION_MODEL: `local:${TINY}` };
  const outcome = await start("npx", ["tsx", "examples/program.ts"], { cwd: ROOT, env });
  expect(outcome).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Before: \d of 6 right.*\nAfter: \d of 6 right/s),
  });
});
