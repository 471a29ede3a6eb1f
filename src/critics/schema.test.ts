import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../core/codec.js";
import { toJson } from "../core/text.js";
import { readTyped } from "../roles/typed-output.js";
import { validatorFor } from "./schema.js";

const ID = 1834567890123456789n;

test.each([
  [{ minimum: 0, exclusiveMinimum: true }, 1, 0],
  [{ multipleOf: 0.01 }, 4.35, 4.355],
  [{ nullable: true, enum: ["a"] }, null, "b"],
  [{ properties: { a: { required: true } } }, { a: 1 }, {}],
  [{ items: [{ type: "string" }], additionalItems: false }, ["a"], ["a", 1]],
  [{ $ref: "#n", $defs: { x: { $anchor: "n", type: "integer" } } }, 1, 1.5],
  [{ $ref: "#/components/schemas/id", components: { schemas: { id: { const: 1 } } } }, 1, 2],
  [{ $dynamicAnchor: "t", type: "array", items: { $dynamicRef: "#t" } }, [[]], [[1]]],
  [{ pattern: String.raw`^[\w-.]+\@\p{L}{2}}$` }, "a-b@éa}", "a b@éa}"],
  [
    { format: "uuid4" },
    "9b2f0c1e-1111-4111-8111-111111111111",
    "9b2f0c1e-1111-1111-8111-111111111111",
  ],
  [{ format: "file-path", type: "string", unheardOf: 1 }, "a/b", 1],
  [{ enum: [ID] }, ID, ID + 1n],
  [{ maximum: ID, type: "integer" }, ID, ID + 1n],
  [{ uniqueItems: true }, [ID, ID + 1n], [ID, ID]],
  [{ required: ["constructor"] }, { constructor: 1 }, {}],
])("schema %# takes one value and refuses another", async (schema, right, wrong) => {
  const { validate, notices } = await validatorFor(schema);
  expect([await validate(right), notices]).toEqual([{ value: right }, []]);
  expect(await validate(wrong)).toHaveProperty("issues.0.problem");
});

test("a misspelt rule gets a notice, and a broken or remote one an error", async () => {
  expect((await validatorFor({ minlength: 1, requird: [], format: "datetime" })).notices).toEqual(
    ["minLength", "required", "date-time"].map((name) => expect.stringContaining(`mean "${name}"`)),
  );
  await expect(validatorFor({ items: { minimum: "1" } })).rejects.toThrow("/items/minimum must be");
  await expect(validatorFor({ $ref: "https://schema.invalid/a" })).rejects.toThrow(
    "Nothing is fetched",
  );
});

test("each fault is named once", async () => {
  const { validate } = await validatorFor({
    properties: { a: { type: "string" } },
    additionalProperties: false,
  });
  expect((await validate({ a: 1, b: 2 })).issues.map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/^a: .*"string"/),
    expect.stringMatching(/"b" is not allowed/),
  ]);
});

test("any integer keeps its digits through reading and writing", () => {
  const property = fc.property(fc.bigInt(), fc.string(), (integer, text) => {
    const json = `{"a":[${integer}],"b":${JSON.stringify(`${text} ${integer}`)}}`;
    expect(toJson(parseJson(json))).toBe(json);
  });
  fc.assert(property, { seed: 4 });
});

test.each([
  [String.raw`{"a": "\frac{1}{2}"}`, undefined],
  [String.raw`Here: {"a": "C:\Users\ada",}`, undefined],
  [String.raw`As \alpha shows: {"a": "x\n\tb \\frac"}`, { a: "x\n\tb \\frac" }],
  ['{"a": 1,234}', undefined],
  ["[1, 2]\n\nSee source [2].\n[2] A report", [1, 2]],
  ["It is not in source [2].", undefined],
  ["The list is [7].", [7]],
  [`${"[".repeat(9000)}${"]".repeat(9000)}`, undefined],
])("reply %# is read as it was meant, or not at all", async (reply, value) => {
  const { output, failure } = await readTyped(reply, await validatorFor({}));
  expect(failure ? undefined : output).toEqual(value);
});
