// Rewrites a schema of any draft, or of OpenAPI, into the one form that the validator is given.
import { isRecord } from "../../core/codec.js";
import { usageError } from "../../core/errors.js";
import { toJson } from "../../core/text.js";
import {
  APPLICATORS,
  ASSERTIONS,
  FORMATS,
  meantName,
  RULE_NAMES,
  SCHEMA_MAPS,
} from "./keywords.js";
import { Patterns, strictPattern } from "./patterns.js";
import { References } from "./references.js";

type Schema = Record<string, unknown>;

export interface Normalised {
  schema: unknown;
  /** What each `$ref` in it stands for. */
  lookup: Record<string, unknown>;
  patterns: Patterns;
  notices: string[];
}

function invalid(place: string, problem: string): Error {
  return usageError(
    `The schema is not valid JSON Schema: ${place || "it"} ${problem}. Correct it.`,
  );
}

function patternAt(place: string, pattern: string): string {
  const strict = strictPattern(pattern);
  if (strict === undefined) throw invalid(place, `is no pattern that JavaScript reads: ${pattern}`);
  return strict;
}

/** What drafts 3 and 4 wrote in another way. */
function modernised(given: Schema): Schema {
  const schema = { ...given };
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[flag] === "boolean") schema[flag] = schema[flag] ? schema[bound] : undefined;
  }
  if (schema.type === "any") schema.type = undefined;
  const marked = Object.entries(isRecord(schema.properties) ? schema.properties : {}).flatMap(
    ([name, property]) => (isRecord(property) && property.required === true ? name : []),
  );
  if (typeof schema.required === "boolean") schema.required = undefined;
  if (marked.length > 0) schema.required = [schema.required ?? [], marked].flat();
  return schema;
}

export function normalise(root: Schema): Normalised {
  const references = new References(root);
  const lookup: Normalised["lookup"] = {};
  const patterns = new Patterns();
  const keys = new Map<unknown, string>();
  const notices = new Set<string>();
  const ignore = (what: string, name: string, known: readonly string[]): void => {
    const meant = meantName(name, known);
    if (meant) notices.add(`The schema's ${what} "${name}" is ignored. Did you mean "${meant}"?`);
  };

  function refer(reference: unknown, from: Schema, place: string): string {
    if (typeof reference !== "string") throw invalid(place, "must be text");
    const isMetaSchema = /^https?:\/\/json-schema\.org\/[^#]*schema#?$/.test(reference);
    const target =
      references.target(reference, from) ??
      (isMetaSchema ? { type: ["object", "boolean"] } : undefined);
    if (target === undefined) {
      const remedy = reference.startsWith("#")
        ? "Correct it"
        : "Nothing is fetched: copy that schema into $defs or, for --schema, save it beside this one and name its file";
      throw usageError(`The schema refers to ${reference}, which it does not hold. ${remedy}.`);
    }
    if (!keys.has(target)) {
      keys.set(target, `${keys.size}`);
      lookup[keys.get(target) as string] = convert(target, reference);
    }
    return keys.get(target) as string;
  }

  function convertRule(name: string, value: unknown, from: Schema, place: string): Schema {
    if (name === "$ref") return { $ref: refer(value, from, place) };
    // With one document there is one outermost schema, from which these are then resolved.
    if (name === "$dynamicRef" || name === "$recursiveRef") {
      const isInRoot = references.target(`${value}`) !== undefined;
      return { allOf: [{ $ref: refer(value, isInRoot ? root : from, place) }] };
    }
    if (APPLICATORS.includes(name)) {
      const mustBeList = /Of$|^prefixItems$/.test(name);
      if (name !== "items" && Array.isArray(value) !== mustBeList)
        throw invalid(place, mustBeList ? "must be a list" : "must be one schema");
      return {
        [name]: Array.isArray(value)
          ? value.map((item, index) => convert(item, `${place}/${index}`))
          : convert(value, place),
      };
    }
    if (SCHEMA_MAPS.includes(name)) {
      if (!isRecord(value)) throw invalid(place, "must be an object");
      const entries = Object.entries(value).map(([key, item]): [string, unknown] => [
        name === "patternProperties" ? patternAt(place, key) : key,
        name === "dependencies" && !isRecord(item) && typeof item !== "boolean"
          ? [item].flat()
          : convert(item, `${place}/${key}`),
      ]);
      return {
        [name]:
          name === "patternProperties" ? patterns.properties(entries) : Object.fromEntries(entries),
      };
    }
    const rule = Object.hasOwn(ASSERTIONS, name) ? ASSERTIONS[name] : undefined;
    if (!rule) {
      if (name !== "nullable") ignore("keyword", name, RULE_NAMES);
      return {};
    }
    if (!rule[1](value))
      throw invalid(place, `must be ${rule[0]}, not ${toJson(value).slice(0, 80)}`);
    if (name === "pattern") return patterns.rule(patternAt(place, `${value}`));
    if (name !== "format") return { [name]: value };
    if (Object.hasOwn(FORMATS, `${value}`)) return { allOf: [FORMATS[`${value}`]] };
    ignore("format", `${value}`, Object.keys(FORMATS));
    return {};
  }

  function convert(given: unknown, place: string): unknown {
    if (typeof given === "boolean") return given;
    if (!isRecord(given)) throw invalid(place, "must be a schema: an object, true or false");
    const schema: Schema = {};
    for (const [name, value] of Object.entries(modernised(given))) {
      if (value === undefined) continue;
      const { allOf, ...rules } = convertRule(name, value, given, `${place}/${name}`);
      Object.assign(schema, rules, allOf && { allOf: [schema.allOf ?? [], allOf].flat() });
    }
    return given.nullable === true ? { if: { type: "null" }, else: schema } : schema;
  }

  return { schema: convert(root, ""), lookup, patterns, notices: [...notices] };
}
