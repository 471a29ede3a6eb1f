import fc from "fast-check";
import { expect, test } from "vitest";
import { comparable, isEqual } from "./equality.js";
import { fingerprint } from "./hash.js";

const ID = 1834567890123456789n;
const sameKey = (a, b) => fingerprint(comparable(a)) === fingerprint(comparable(b));

test.each([
  [" New  York.\n", "new york"],
  ["SELECT count(*) FROM t WHERE a=1", "select COUNT( * )\nfrom t where a = 1"],
  ["東京。", "東京"],
  ["Cafe\u0301", "café"],
  ["True.", true],
  ["42.", 42],
  ['"Paris"', "paris"],
  ['```json\n{"b": [2.0], "a": "Al."}\n```', { a: "al", b: [2], c: undefined }],
  [`{"id": ${ID}}`, { id: ID }],
  [`${ID}`, ID],
  [5n, 5],
  ["[-0, 1e2]", [0, 100]],
  ["[0.123456789012345678910]", "[0.12345678901234567891]"],
  [{ at: new Date(0) }, { at: "1970-01-01T00:00:00.000Z" }],
])("pair %# is equal", (a, b) => {
  expect([isEqual(a, b), isEqual(b, a), sameKey(a, b)]).toEqual([true, true, true]);
});

test.each([
  ["A", "A-"],
  ["€5", "$5"],
  ["a != 1", "a = 1"],
  ["a * b", "a / b"],
  ["The Who", "Who"],
  ["we're", "were"],
  ["x²", "x2"],
  ["1 2", "12"],
  ["1, 234", "1,234"],
  ["1,234", "1234"],
  ["1.10", "1.1"],
  ["007", "7"],
  ["git add .", "git add"],
  [".", ""],
  ["Yes?", "Yes"],
  [{ a: "5" }, { a: 5 }],
  [{ a: 1 }, { A: 1 }],
  [{ a: null }, {}],
  ["[1, 2]", [2, 1]],
  [`[${ID}]`, `[${ID + 1n}]`],
  ["[0.12345678901234567891]", "[0.12345678901234567892]"],
  ["[123456789.123456789]", "[123456789.123456788]"],
  ["[1e999]", "[2e999]"],
  ["[1e-999]", [0]],
])("pair %# differs", (a, b) => {
  expect([isEqual(a, b), isEqual(b, a), sameKey(a, b)]).toEqual([false, false, false]);
});

test("beside a number, text is read as one", () => {
  expect([isEqual("12.50", 12.5), isEqual(12.5, "12.51")]).toEqual([true, false]);
});

test("any JSON equals its text", () => {
  const property = fc.property(fc.jsonValue(), (value) =>
    isEqual(value, JSON.stringify(value, null, 2)),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
