import fc from "fast-check";
import { expect, test } from "vitest";
import { AgentOutput } from "./agent-output.js";

const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\n");
const pi = { role: "assistant", usage: { input: 3, cacheRead: 2, output: 1 }, content: [] };

test.each([
  [
    "Claude Code",
    lines({
      type: "result",
      usage: { input_tokens: 4, cache_read_input_tokens: 6, output_tokens: 2 },
    }),
  ],
  ["Codex", lines({ type: "turn.completed", usage: { input_tokens: 10, output_tokens: 2 } })],
  [
    "Gemini CLI",
    JSON.stringify(
      { stats: { models: { m: { tokens: { prompt: 10, candidates: 2 } } } } },
      null,
      2,
    ),
  ],
  [
    "pi",
    lines(...["message_end", "turn_end", "message_end"].map((type) => ({ type, message: pi }))),
  ],
])("the usage of %s is read once, however its output is cut", (_name, output) => {
  const property = fc.property(fc.nat(output.length), (cut) => {
    const reader = new AgentOutput(undefined, () => {});
    for (const part of [`Loading\n${output.slice(0, cut)}`, output.slice(cut)]) reader.push(part);
    reader.end();
    expect(reader.usage).toMatchObject({ inputTokens: 10, outputTokens: 2 });
  });
  fc.assert(property, { seed: 3, numRuns: 30 });
});

test("an error is seen although the agent calls its run a success", () => {
  const reader = new AgentOutput(undefined, () => {});
  reader.push(
    `${lines({ type: "result", subtype: "success", is_error: true, result: "Log in" })}\n`,
  );
  expect(reader.error).toBe("Log in");
});
