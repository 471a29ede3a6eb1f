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

const F = "```";
test.each([
  [`${F}json\n[1]\n${F}\nWith none, it is [].`, [1]],
  [`${F}\n[1,]\n${F}\nOr perhaps ["a"] or {"a": 1}.`, [1]],
  [`${F}json\n7\n${F}\nIt is not: [8]`, 7],
  [`${F}json\n[]\n${F}\nOne would read ["a"].`, []],
  [`${F}json\n[1]\n${F}\nSorry:\n${F}json\n[2]\n${F}\nNot: [3]`, [2]],
  [`${F}json\n[1, 2\n${F}\nWith none, it is [].`, undefined],
  [`${F}python\nprint([1] * 2)\n${F}\nIt gives [1, 1]`, [1, 1]],
  ['["a"]\nWith none, it is [].', ["a"]],
])("brackets in a remark do not replace the answer of %j", async (reply, value) => {
  const { output, failure } = await readTyped(reply, await validatorFor({}));
  expect(failure ? undefined : output).toEqual(value);
});

test("a fenced value that breaks the schema fails, whatever a remark holds", async () => {
  const validator = await validatorFor({ type: "array", items: { type: "string" } });
  const read = await readTyped(`${F}json\n[1]\n${F}\nOr ["a"].`, validator);
  expect(read).toMatchObject({ output: [1], failure: expect.stringContaining("string") });
});

const WORDS = String.raw`^(\w+\s?)*$`;
const TITLE = "The quick brown foxes jumped over several lazy sleeping dogs today";
test.each([
  [{ pattern: WORDS, format: "json-pointer" }, "", `/${TITLE}`],
  [{ propertyNames: { pattern: WORDS } }, { [TITLE]: 1 }, { [`${TITLE}.`]: 1 }],
  [
    { patternProperties: { [WORDS]: true }, additionalProperties: false },
    { [TITLE]: 1 },
    { [`${TITLE}.`]: 1 },
  ],
  [
    { patternProperties: { "^a": { minimum: 1 }, b$: { maximum: ID } } },
    { "a.b": 1, c: 0 },
    { "a.b": 0 },
  ],
  [{ format: "url" }, "https://bücher.example/a?b", `http://${"a".repeat(60)}_`],
])("schema %# with a pattern gives both verdicts", async (schema, right, wrong) => {
  const { validate } = await validatorFor(schema);
  expect(await validate(wrong)).toHaveProperty("issues.0.problem");
  expect(await validate(right)).toEqual({ value: right });
});

test("each of many keys is held to its own pattern's schema", async () => {
  const { validate } = await validatorFor({
    patternProperties: { "^n": { type: "number" }, "^s": { type: "string" } },
  });
  const value = Object.fromEntries(
    Array.from({ length: 120 }, (_, n) => [
      [`n.${n}`, n],
      [`s(${n}`, "a"],
    ]).flat(),
  );
  expect(await validate(value)).toEqual({ value });
  expect((await validate({ ...value, "n.119": "a" })).issues).toHaveLength(1);
});

test("deep nesting and circles are named", async () => {
  const json = `${'{"not":'.repeat(9000)}{}${"}".repeat(9000)}`;
  const any = await validatorFor({});
  await expect(validatorFor(JSON.parse(json))).rejects.toThrow(
    "The schema is nested more than 200",
  );
  expect((await any.validate(JSON.parse(json))).issues[0].problem).toContain(
    "nested more than 200",
  );
  expect((await readTyped(json, any)).failure).toContain("nested more than 200");
  await expect((await validatorFor({ $ref: "#" })).validate(1)).rejects.toThrow("in a circle");
});
