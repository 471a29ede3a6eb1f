import fc from "fast-check";
import { expect, test } from "vitest";
import { AgentOutput } from "./agent-output.js";
import { AgentUsage } from "./agent-usage.js";

const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\n");
const pi = { role: "assistant", usage: { input: 2, cacheRead: 3, output: 1 }, content: [] };
const PRICE = { input: 1e6, output: 2e6, cachedInput: 0 };

/** Claude Code's result after this many like turns of one session. */
const claude = (turns, session_id = "a") => ({
  type: "result",
  session_id,
  total_cost_usd: 4 * turns,
  usage: { input_tokens: 1, output_tokens: 1 },
  modelUsage: {
    main: { inputTokens: turns, cacheReadInputTokens: 3 * turns, outputTokens: turns },
    subagent: { inputTokens: 0, cacheCreationInputTokens: turns, outputTokens: 0 },
  },
});

function read(parts, usage = new AgentUsage(PRICE)) {
  const reader = new AgentOutput(usage, () => {});
  for (const part of [parts].flat()) reader.push(part);
  reader.end();
  return { ...usage.take(), error: reader.error };
}

test.each([
  ["Claude Code, with its subagents", lines(claude(2))],
  ["Claude Code, as a running total", lines(claude(1), claude(2), claude(2))],
  ["Claude Code, in two sessions", lines(claude(1), claude(1, "b"))],
  ["Claude Code, which then crashes", lines(claude(1), claude(0), claude(2), claude(0))],
  [
    "Claude Code, without its models",
    lines({
      type: "result",
      usage: { input_tokens: 4, cache_read_input_tokens: 6, output_tokens: 2 },
    }),
  ],
  [
    "Cursor",
    lines({
      type: "result",
      usage: { inputTokens: 3, cacheReadTokens: 6, cacheWriteTokens: 1, outputTokens: 2 },
    }),
  ],
  [
    "Codex",
    lines({
      type: "turn.completed",
      usage: { input_tokens: 10, cached_input_tokens: 6, output_tokens: 2 },
    }),
  ],
  [
    "Gemini CLI, with its thoughts",
    lines({
      type: "result",
      stats: { total_tokens: 12, input_tokens: 10, cached: 6, output_tokens: 1, models: { m: {} } },
    }),
  ],
  [
    "Gemini CLI, as one object",
    JSON.stringify(
      {
        stats: {
          models: { m: { tokens: { prompt: 9, tool: 1, cached: 6, candidates: 1, thoughts: 1 } } },
        },
      },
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
    expect(read([`Loading\n${output.slice(0, cut)}`, output.slice(cut)])).toMatchObject({
      usage: { inputTokens: 10, cachedInputTokens: 6, outputTokens: 2, usd: 8 },
      isWhole: true,
    });
  });
  fc.assert(property, { seed: 3, numRuns: 30 });
});

test("a session that a later run resumes is not counted again", () => {
  const usage = new AgentUsage(undefined);
  expect([1, 3].map((turns) => read(lines(claude(turns)), usage).usage.usd)).toEqual([4, 8]);
});

test("a total of many prompts is not priced as one long prompt", () => {
  const price = { input: 1, output: 1, longPrompt: { above: 10, input: 5, output: 5 } };
  const event = { type: "turn.completed", usage: { input_tokens: 1e6, output_tokens: 0 } };
  expect(read(lines(event), new AgentUsage(price)).usage.usd).toBe(1);
});

test.each([
  { type: "result" },
  { type: "result", usage: { prompt_tokens: 9, completion_tokens: 1 } },
  { type: "result", usage: { input_tokens: 9, outputs: 1 } },
  { type: "result", usage: { input_tokens: "many", output_tokens: -1 } },
  { type: "result", stats: { tokens: 9 } },
  { type: "turn.completed", usage: null },
  { stats: { models: { m: null } } },
  { type: "finished", tokens: 9 },
  claude(0),
])("%j is no usage, and not a usage of zero", (event) => {
  expect(read(lines(event))).toMatchObject({ usage: undefined, isWhole: false });
});

test.each([
  [{ type: "result", total_cost_usd: 4, usage: { tokens: 9 } }],
  [claude(1), { type: "result", usage: { tokens: 9 } }],
])("what can be read counts, and is not taken for all: %j", (...events) => {
  expect(read(lines(...events))).toMatchObject({ usage: { usd: 4 }, isWhole: false });
});

const failed = { type: "result", subtype: "error_during_execution", is_error: true };

test.each([
  ["Log in", [{ ...failed, subtype: "success", result: "Log in" }]],
  ["No key\nNo network", [{ ...failed, errors: ["No key", { message: "No network" }] }]],
  ["error_during_execution", [{ ...failed, errors: [] }]],
  [
    "Empty reply",
    [
      { type: "error", message: "Empty reply" },
      { type: "result", status: "error" },
    ],
  ],
  [
    undefined,
    [
      { type: "error", message: "Trying again" },
      { type: "result", status: "success" },
    ],
  ],
])("the cause of failure is %j", (cause, events) => {
  expect(read(lines(...events)).error).toBe(cause);
});
