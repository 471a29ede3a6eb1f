// Prices of models that are newer than the generated table. A test names the rows that it has gained.
// Anthropic's are the list prices that Claude Code 2.1.358 charges. The others are from LiteLLM
// 1.115.1, which cites the providers' pages.
import type { Row } from "./price-table.js";

// biome-ignore format: one row a line
export const NEWER_PRICES: ReadonlyMap<string, readonly Row[]> = new Map<string, Row[]>([
  ["openai", [
    ["gpt-6.1-terra gpt-6.1-terra-DATE",{input:1,output:5,cachedInput:0.05,cacheWrite:1.25,longPrompt:{above:272000,input:2,output:7.5,cachedInput:0.1,cacheWrite:2.5}}],
    ["gpt-6.2-sol gpt-6.2-sol-DATE",{input:2,output:10,cachedInput:0.1,cacheWrite:2.5,longPrompt:{above:272000,input:4,output:15,cachedInput:0.2,cacheWrite:5}}],
    ["gpt-6.2-astra gpt-6.2-astra-DATE gpt-6.3-astra gpt-6.3-astra-DATE",{input:8,output:40,cachedInput:0.4,cacheWrite:10,longPrompt:{above:272000,input:16,output:60,cachedInput:0.8,cacheWrite:20}}],
  ]],
  ["anthropic", [
    ["claude-sonnet-5-6 claude-sonnet-5-6-DATE",{input:2,output:10,cachedInput:0.1,cacheWrite:2.5}],
    ["claude-opus-5-6 claude-opus-5-6-DATE",{input:4,output:20,cachedInput:0.2,cacheWrite:5}],
    ["claude-fable-5-2 claude-fable-5-2-DATE claude-mythos-5-2 claude-mythos-5-2-DATE",{input:8,output:40,cachedInput:0.2,cacheWrite:10}],
  ]],
  ["google", [
    ["gemini-4-hydrogen",{input:1.5,output:7.5,cachedInput:0.075}],
    ["gemini-4-neon",{input:3,output:15,cachedInput:0.15}],
    ["gemini-4-carbon",{input:4,output:20,cachedInput:0.2}],
  ]],
]);
