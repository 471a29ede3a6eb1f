import { expect, test } from "vitest";
import { z } from "zod";
import { grammarFor } from "./grammar.js";

test.each([
  ["an email", z.email(), ["a@b.org"], [1]],
  ["a UUID", z.uuid(), ["123e4567-e89b-42d3-a456-426614174000"], [null]],
  ["a date", z.iso.date(), ["2026-03-01"], ["soon"]],
  ["anything", z.any(), ["a", 1.5, null, [1, [2]], { a: { b: true } }], []],
  ["a nullable object", z.object({ a: z.int() }).nullable(), [null, { a: 1 }], [{ b: 1 }]],
  [
    "an optional field",
    z.object({ a: z.int().optional() }),
    [{}, { a: 1 }],
    [[], { b: 1 }, { a: "x" }],
  ],
  [
    "optional fields beside a required one",
    z.object({ a: z.int().optional(), b: z.string(), c: z.boolean().optional() }),
    [{ b: "x" }, { b: "", c: true, a: 1 }],
    [{ a: 1 }, { b: "x", type: "object" }],
  ],
  [
    "odd names and values",
    z.object({ 'a "b"\\': z.enum(["ü\n", "日本"]) }),
    [{ 'a "b"\\': "ü\n" }, { 'a "b"\\': "日本" }],
    [{ a: "日本" }],
  ],
  ["a text of some length", z.string().min(2).max(3), ["ab", 'a"\n'], ["a", "abcd"]],
  ["a very long text", z.string().max(100_000), ["", "a"], [1]],
  [
    "a list that is not empty",
    z.array(z.number()).min(2),
    [
      [1, -2.5e-7],
      [1, 2, 3],
    ],
    [[], [1]],
  ],
  ["a time", z.iso.datetime(), ["2026-03-01T09:30:00Z"], ["2026-03-01"]],
  ["a map", z.record(z.string(), z.int()), [{ a: 1, b: 2 }], ["a"]],
  [
    "a list of choices",
    z.array(z.enum(["a", "b"])).max(2),
    [[], ["a", "b"]],
    [["c"], ["a", "a", "a"]],
  ],
  ["a tuple", z.tuple([z.url(), z.int()]), [["http://a.org", 1]], [[1, 1]]],
])(
  "the grammar for %s allows what is valid, and keeps its shape",
  async (_, field, valid, invalid) => {
    const grammar = await grammarFor(z.toJSONSchema(z.object({ field })));
    const allows = (field) => grammar._testText(JSON.stringify({ field }));
    expect([...valid, ...invalid].filter(allows)).toEqual(valid);
  },
);
