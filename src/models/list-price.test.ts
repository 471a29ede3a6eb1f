import { calcPrice } from "@pydantic/genai-prices";
import { afterEach, expect, test, vi } from "vitest";
import { PROVIDERS, rowsOf } from "../../scripts/price-rows.js";
import { costOf } from "../core/budget.js";
import { listPrice } from "./list-price.js";
import { NEWER_PRICES } from "./newer-prices.js";
import { isPrice } from "./options.js";
import { PRICE_TABLE } from "./price-table.js";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each(PROVIDERS)("the table for %s is the library's; if not, npm run prices", (provider) => {
  expect(PRICE_TABLE.get(provider)).toEqual(rowsOf(provider));
});

test.each([
  ["2026-12-26", 1000],
  ["2027-01-01", 100_000],
  ["2027-01-01", 100_001],
  ["2027-01-01", 300_000],
])("on %s, a prompt of %i tokens costs what the library says", (day, inputTokens) => {
  const timestamp = new Date(`${day}T02:00:00Z`); // a peak hour of DeepSeek's
  vi.setSystemTime(timestamp);
  const counts = { inputTokens, cachedInputTokens: 600, outputTokens: 50 };
  const usage = { input_tokens: inputTokens, cache_read_tokens: 600, output_tokens: 50 };
  for (const [providerId, rows] of PRICE_TABLE) {
    for (const listed of rows.flatMap(([names]) => names.split(" "))) {
      const name = listed.replace("DATE", "20261103");
      const { total_price } = calcPrice(usage, name, { providerId, timestamp });
      const error = Math.abs(costOf(counts, listPrice(`${providerId}:${name}`)) - total_price);
      expect(error, name).toBeLessThanOrEqual(total_price * 1e-5);
    }
  }
});

test("the newer prices are those that the table lacks; if not, delete them", () => {
  const idsIn = (table) =>
    [...table].flatMap(([provider, rows]) =>
      rows.flatMap(([names]) => names.split(" ").map((name) => `${provider}:${name}`)),
    );
  const listed = new Set(idsIn(PRICE_TABLE));
  expect(idsIn(NEWER_PRICES).filter((id) => listed.has(id))).toEqual([]);
});

test.each([
  ["anthropic:claude-haiku-4-5-20251001", { input: 1, cachedInput: 0.1, cacheWrite: 1.25 }],
  ["openai:gpt-6-luna-2026-11-03", { input: 0.1, output: 0.5 }],
  ["anthropic:claude-sonnet-5-6", { input: 2, output: 10 }],
  ["openai:gpt-6.1-terra-2026-11-03", { input: 1, longPrompt: { above: 272_000, input: 2 } }],
  ["google:models/gemini-2.5-flash", { input: 0.3 }],
  ["openrouter:openai/gpt-6-luna", { input: 0.1 }],
  ["ollama:qwen3", { input: 0, output: 0 }],
  ["local:default", { input: 0, output: 0 }],
])("%s has a price", (id, price) => expect(listPrice(id)).toMatchObject(price));

test.each([
  "openai:gpt-60",
  "openai:constructor",
  "anthropic:claude-opus-4-10",
  "google:gemini-3.8-flash-ultra",
  "openrouter:google/lyria-3-pro-preview",
  "compat:gpt-6-luna",
  "ollama:gpt-oss:120b-cloud",
  "mine",
])("%s has none", (id) => expect(listPrice(id)).toBeUndefined());

test("a price that varies by the hour is the highest", () => {
  vi.setSystemTime("2026-12-26T20:00:00Z");
  expect(listPrice("deepseek:deepseek-flash")).toMatchObject({ input: 0.3, output: 1.2 });
});

test("Ollama's cloud is not free", () => {
  expect(listPrice("ollama:gpt-oss:120b", "https://ollama.com")).toBeUndefined();
  vi.stubEnv("OLLAMA_HOST", "ollama.com");
  expect(listPrice("ollama:gpt-oss:120b")).toBeUndefined();
});

test.each([
  [{ cachedInput: 0, cacheWrite: 2 }, true],
  [{ cachedInput: -1 }, false],
  [{ cacheWrite: "2" }, false],
  [{ cacheWrite: null }, false],
  [{ longPrompt: { above: 10, input: 2, output: 2 } }, true],
  [{ longPrompt: { input: 2, output: 2 } }, false],
  [{ longPrompt: { above: 10, input: 2 } }, false],
  [{ longPrompt: null }, false],
])("a price with %j is valid: %s", (more, isValid) => {
  expect(isPrice({ input: 1, output: 1, ...more })).toBe(isValid);
});
