import { expect, test } from "vitest";
import { isRepeating } from "./repetition.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");

test.each([
  ["one sentence", `It began well. ${"Then he went home again. ".repeat(70)}`],
  [
    "two sums in no order",
    times(60, (n) => (n % 7 < 3 ? "$27 + $51 = $78 " : "$78 - $5 million = $73 ")) +
      "$27 + $51 = $78 ".repeat(30),
  ],
  ["blank lines", `{"a":${"\n".repeat(1600)}`],
])("%s over and over is repetition", (_name, text) => {
  expect(isRepeating(text)).toBe(true);
  expect(isRepeating(text, { maxOutputTokens: 4000 })).toBe(false);
});

test.each([
  ["a short refrain", "la ".repeat(200)],
  ["counting", times(600, (n) => `${n}, `)],
  ["records", times(60, (n) => `{"id": ${n}, "kind": "item", "total": ${(n * 37) % 101}},\n`)],
  ["assertions", times(60, (n) => `    assert double(${n}) == ${2 * n}\n`)],
])("%s is not", (_name, text) => {
  expect(isRepeating(text)).toBe(false);
});
