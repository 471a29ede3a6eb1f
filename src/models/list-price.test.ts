import { calcPrice } from "@pydantic/genai-prices";
import { afterEach, expect, test, vi } from "vitest";
import { PROVIDERS, rowsOf } from "../../scripts/price-rows.js";
import { listPrice } from "./list-price.js";
import { isPrice } from "./options.js";
import { PRICE_TABLE } from "./price-table.js";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each(PROVIDERS)("the table for %s is the library's; if not, npm run prices", (provider) => {
  expect(PRICE_TABLE.get(provider)).toEqual(rowsOf(provider));
});

test.each(["2026-12-26", "2027-01-01"])("on %s, each name costs what the library says", (day) => {
  const timestamp = new Date(`${day}T02:00:00Z`); // a peak hour of DeepSeek's
  vi.setSystemTime(timestamp);
  const usage = { input_tokens: 1000, cache_read_tokens: 600, output_tokens: 50 };
  for (const [providerId, rows] of PRICE_TABLE) {
    for (const listed of rows.flatMap(([names]) => names.split(" "))) {
      const name = listed.replace("DATE", "20261103");
      const { input, output, cachedInput = input } = listPrice(`${providerId}:${name}`);
      const { total_price } = calcPrice(usage, name, { providerId, timestamp });
      expect(400 * input + 600 * cachedInput + 50 * output, name).toBeCloseTo(total_price * 1e6, 1);
    }
  }
});

test.each([
  ["anthropic:claude-haiku-4-5-20251001", { input: 1, cachedInput: 0.1, cacheWrite: 1.25 }],
  ["openai:gpt-6-luna-2026-11-03", { input: 0.1, output: 0.5 }],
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
])("a price with %j is valid: %s", (more, isValid) => {
  expect(isPrice({ input: 1, output: 1, ...more })).toBe(isValid);
});
