// The keywords and formats of JSON Schema, and what each may hold.
import { isRecord } from "../../core/codec.js";
import type { Rule } from "../../core/rules.js";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Each holds a schema, or a list of them. */
export const APPLICATORS = words(`items prefixItems additionalItems unevaluatedItems contains
  additionalProperties unevaluatedProperties propertyNames not if then else allOf anyOf oneOf`);
/** Each holds schemas by name. */
export const SCHEMA_MAPS = words("properties patternProperties dependentSchemas dependencies");
/** Each holds data, in which a `$ref` or an `id` means nothing. */
export const DATA = words("const enum default example examples");

const TYPES = words("null boolean object array number integer string");
const NUMBER: Rule = ["a number", (value) => ["number", "bigint"].includes(typeof value)];
const BOUND: Rule = ["a number", (value) => NUMBER[1](value) || typeof value === "boolean"];
const LIST: Rule = ["a list", Array.isArray];
const TEXT: Rule = ["text", (value) => typeof value === "string"];

/** The rules that hold no schema. */
export const ASSERTIONS: Record<string, Rule> = {
  type: [
    `one or more of ${TYPES.join(", ")}`,
    (value) => [value].flat().every((name) => TYPES.includes(name as string)),
  ],
  const: ["anything", () => true],
  enum: LIST,
  required: LIST,
  dependentRequired: ["an object", isRecord],
  uniqueItems: ["true or false", (value) => typeof value === "boolean"],
  pattern: TEXT,
  format: TEXT,
  exclusiveMinimum: BOUND,
  exclusiveMaximum: BOUND,
  ...Object.fromEntries(
    words(`minimum maximum multipleOf minLength maxLength minItems maxItems minContains
      maxContains minProperties maxProperties`).map((name) => [name, NUMBER]),
  ),
};

const CHECKED_FORMATS = words(`date time date-time duration uri uri-reference uri-template url email
  hostname ipv4 ipv6 regex uuid json-pointer relative-json-pointer json-pointer-uri-fragment`);
const uuid = (version: number): object => ({ format: "uuid", pattern: `^.{14}${version}` });
const BASE64 = { pattern: "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$" };
const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([zZ]|[+-]\d\d(:?\d\d)?)?`;

/** What each format asks for: those of the standard, of OpenAPI and of pydantic. */
export const FORMATS: Record<string, object> = {
  ...Object.fromEntries(CHECKED_FORMATS.map((format) => [format, { format }])),
  ...{ uuid1: uuid(1), uuid3: uuid(3), uuid4: uuid(4), uuid5: uuid(5), uuid7: uuid(7) },
  ...{ byte: BASE64, base64: BASE64 },
  int32: { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 },
  ipvanyaddress: { anyOf: [{ format: "ipv4" }, { format: "ipv6" }] },
  "iso-time": { pattern: `^${CLOCK}$` },
  "iso-date-time": { pattern: String.raw`^\d{4}-\d\d-\d\d[tT ]${CLOCK}$` },
};

export const RULE_NAMES = [
  ...APPLICATORS,
  ...SCHEMA_MAPS,
  ...Object.keys(ASSERTIONS),
  "$ref",
  "nullable",
];

/** The known name that an unknown one is a slip of the pen away from. */
export function meantName(name: string, known: readonly string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/(?!^)[-_ ]|\$/g, "");
  const given = bare(name);
  if (/^(_|x-)/.test(name) || HARMLESS.includes(name)) return undefined;
  return known.find((each) => {
    const meant = bare(each);
    if (given === meant) return true;
    let start = 0;
    while (given[start] === meant[start]) start++;
    const [a, b] = [given.slice(start), meant.slice(start)];
    const isSwap = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
    const isOneLetter = a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1);
    return meant.length >= 4 && (isSwap || isOneLetter);
  });
}

/** Real names that are close to a rule's. */
const HARMLESS = words("note when iri iri-reference idn-email uuid2 uuid6 uuid8");
