// A JSON Schema as a grammar in GBNF. The runtime's own converter demands every property that is listed.
import type { LlamaGrammar } from "node-llama-cpp";
import { isRecord } from "../../core/codec.js";
import type { JsonSchema } from "../../core/model.js";
import { loadRuntime } from "./runtime.js";

const COMMON = String.raw`
ws ::= " "? | "\n" [ \t]{0,24}
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,30})
number ::= integer ("." [0-9]{1,30})? ([eE] [-+]? [0-9]{1,3})?
boolean ::= "true" | "false"
null ::= "null"
value ::= string | number | boolean | null | array | object
array ::= "[" ws (value ("," ws value)* ws)? "]"
object ::= "{" ws (string ":" ws value ("," ws string ":" ws value)* ws)? "}"
date ::= [0-9]{4} "-" [01] [0-9] "-" [0-3] [0-9]
time ::= [0-2] [0-9] ":" [0-5] [0-9] ":" [0-5] [0-9] ("." [0-9]{1,9})? ("Z" | [-+] [0-2] [0-9] ":" [0-5] [0-9])
date-time ::= date "T" time`;
const FORMATS = ["date", "time", "date-time"];
const OPENERS = ["patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
/** The runtime refuses a much longer repetition. */
const MAX_REPEATS = 500;

const literal = (value: unknown): string => JSON.stringify(JSON.stringify(value));

function repeats(least: unknown, most: unknown, less = 0): string {
  const count = (limit: unknown): number | undefined =>
    Number(limit) <= MAX_REPEATS ? Math.max(0, Number(limit) - less) : undefined;
  return `{${count(least) ?? 0},${count(most) ?? ""}}`;
}

/** What it cannot say is allowed more widely, so a reply must still be validated. */
function toGbnf(root: JsonSchema): string {
  const names = new Map<string, string>();
  const ruleFor = (schema: unknown): string => {
    const body = isRecord(schema) ? bodyOf(schema) : "value";
    if (!names.has(body)) names.set(body, `r${names.size}`);
    return names.get(body) as string;
  };

  function bodyOf(schema: JsonSchema): string {
    const { type, format, minLength, maxLength, minItems, maxItems, items, prefixItems } = schema;
    const values = "const" in schema ? [schema.const] : schema.enum;
    if (Array.isArray(values) && values.length > 0) return values.map(literal).join(" | ");
    if (Array.isArray(type))
      return type.map((one) => ruleFor({ ...schema, type: one })).join(" | ");
    const choices = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(choices) && !type) return choices.map(ruleFor).join(" | ");
    if (type === "object" || (!type && schema.properties)) return objectOf(schema);
    if (type === "string")
      return `"\\"" ${FORMATS.includes(`${format}`) ? format : `char${repeats(minLength, maxLength)}`} "\\""`;
    if (type !== "array") return `${type ?? "value"}`;
    if (maxItems === 0) return '"[]"';
    const first = (Array.isArray(prefixItems) ? prefixItems : [items]).map(ruleFor);
    const rest = `("," ws ${ruleFor(items)})${repeats(minItems, maxItems, first.length)}`;
    return `"[" ws (${first.join(' "," ws ')} ${rest} ws)${minItems || prefixItems ? "" : "?"} "]"`;
  }

  /** The required properties come in their order, and then the others in any. */
  function objectOf(schema: JsonSchema): string {
    const properties = isRecord(schema.properties) ? schema.properties : {};
    const required: unknown[] = [schema.required ?? []].flat();
    const all = Object.keys(properties);
    const isOpen = schema.additionalProperties || OPENERS.some((keyword) => schema[keyword]);
    if (isOpen || all.length === 0 || required.some((name) => !all.includes(`${name}`)))
      return "object";
    const membersOf = (isRequired: boolean): string[] =>
      all
        .filter((name) => required.includes(name) === isRequired)
        .map((name) => `${literal(name)} ":" ws ${ruleFor(properties[name])}`);
    const [fixed, optional] = [membersOf(true), membersOf(false)];
    const any = `(${optional.join(" | ")})`;
    const rest =
      optional.length > 0
        ? `("," ws ${any})${repeats(0, optional.length, fixed.length > 0 ? 0 : 1)}`
        : "";
    return fixed.length > 0
      ? `"{" ws ${fixed.join(' "," ws ')} ${rest} ws "}"`
      : `"{" ws (${any} ${rest} ws)? "}"`;
  }

  const start = `root ::= ${ruleFor(root)}`;
  return [start, ...Array.from(names, ([body, name]) => `${name} ::= ${body}`), COMMON].join("\n");
}

/** Keeps a reply to the schema's shape. */
export async function grammarFor(schema: JsonSchema): Promise<LlamaGrammar | undefined> {
  const { llama } = await loadRuntime();
  return llama
    .createGrammar({ grammar: toGbnf(schema) })
    .catch(() => (schema.type === "object" ? llama.getGrammarFor("json") : undefined));
}
