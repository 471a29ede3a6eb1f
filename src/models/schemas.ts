import { isRecord } from "../core/codec.js";
import type { JsonSchema } from "../core/model.js";

const ONE_SCHEMA = ["items", "additionalProperties", "not"];
const LISTS = ["anyOf", "oneOf", "allOf", "prefixItems"];
const MAPS = ["properties", "$defs", "definitions"];

/** Rebuilds a schema from its leaves up. Property names are never mistaken for keywords. */
function mapSchema(schema: JsonSchema, change: (node: JsonSchema) => JsonSchema): JsonSchema {
  const visit = (node: unknown): unknown => (isRecord(node) ? mapSchema(node, change) : node);
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (ONE_SCHEMA.includes(keyword)) return [keyword, visit(value)];
    if (LISTS.includes(keyword) && Array.isArray(value)) return [keyword, value.map(visit)];
    if (!MAPS.includes(keyword) || !isRecord(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([k, v]) => [k, visit(v)]))];
  });
  return change(Object.fromEntries(entries));
}

/**
 * The schema with its objects closed, as enforcing providers demand; undefined where that would
 * rule out answers that the user wants, as with a map or, if `allRequired`, an optional field.
 */
export function closed(schema: JsonSchema, allRequired: boolean): JsonSchema | undefined {
  let possible = true;
  const result = mapSchema(schema, ({ $schema: _, ...node }) => {
    if (node.type !== "object" && !node.properties) return node;
    const names = Object.keys(node.properties ?? {});
    const required = Array.isArray(node.required) ? node.required : [];
    if (names.length === 0 || node.additionalProperties || node.patternProperties) possible = false;
    if (required.some((name) => !names.includes(name))) possible = false;
    if (allRequired && names.some((name) => !required.includes(name))) possible = false;
    return { ...node, additionalProperties: false };
  });
  return possible ? result : undefined;
}

const LIMITS =
  /^((exclusiveM|m)(in|ax)imum|m(in|ax)(Length|Items|Properties)|multipleOf|uniqueItems|pattern)$/;

/** Moves the limits that Anthropic refuses into descriptions. We check them on the reply. */
export function withLimitsDescribed(schema: JsonSchema): JsonSchema {
  return mapSchema(schema, (node) => {
    const entries = Object.entries(node);
    const limits = entries.filter(([keyword]) => LIMITS.test(keyword));
    if (limits.length === 0) return node;
    const note = limits.map(([keyword, value]) => `${keyword}: ${value}`).join(", ");
    return {
      ...Object.fromEntries(entries.filter(([keyword]) => !LIMITS.test(keyword))),
      description: node.description ? `${node.description} (${note})` : note,
    };
  });
}
