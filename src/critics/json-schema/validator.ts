// JSON Schema by an interpreter, which also runs where `eval` is barred.
import { type OutputUnit, validate } from "@cfworker/json-schema";
import {
  isNestedTooDeep,
  leavesOf,
  refuseDeep,
  replaceBigInts,
  TOO_DEEP,
} from "../../core/codec.js";
import { usageError } from "../../core/errors.js";
import type { JsonSchema } from "../../core/model.js";
import type { Issue } from "../../core/verdict.js";
import { issueAt, type Validator } from "../validator.js";
import { normalise } from "./normalise.js";

/** Their errors say only that an inner schema failed, whose own error follows. */
const CARRIERS = /^(\$ref|allOf|if|properties|patternProperties|items|prefixItems|false)$/;

/** A number for each long integer, near it and in the same order, so that comparisons come out exactly. */
function standIns(integers: readonly bigint[]): Map<bigint, number> {
  let last = Number.NEGATIVE_INFINITY;
  const sorted = [...new Set(integers)].sort((a, b) => (a < b ? -1 : 1));
  return new Map(
    sorted.map((integer) => {
      const near = Number(integer);
      last = near > last ? near : last + Math.abs(last) * Number.EPSILON;
      return [integer, last];
    }),
  );
}

function toIssues(errors: readonly OutputUnit[], numbers: Map<bigint, number>): Issue[] {
  const digits = new Map([...numbers].map(([integer, number]) => [`${number}`, `${integer}`]));
  // A declared property that fails is also reported as one that is not declared.
  const failed = new Set(errors.filter(({ keyword }) => keyword === "properties").map(nameIn));
  const telling = errors.filter(
    (unit) =>
      !CARRIERS.test(unit.keyword) &&
      !(unit.keyword === "additionalProperties" && failed.has(nameIn(unit))),
  );
  return (telling.length > 0 ? telling : errors).map(({ instanceLocation, keyword, error }) =>
    issueAt(
      decodeURI(instanceLocation.slice(2)).replaceAll("/", "."),
      keyword === "additionalProperties"
        ? error.replace("does not match additional properties schema", "is not allowed like this")
        : error
            .replace(/^(String does not match) format "pattern (.*)"\.$/s, "$1 the pattern $2")
            .replace(/^Instance type/, "The type")
            .replace(/^Instance/, "It")
            .replace(/-?\d[\d.e+]{15,}\d/g, (text) => digits.get(text) ?? text),
    ),
  );
}

const nameIn = ({ instanceLocation, error }: OutputUnit): string =>
  instanceLocation + error.slice(0, error.lastIndexOf('"'));

function withinStack<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw usageError(
      "The schema's references lead in a circle, or are nested too deep. Correct its $refs.",
    );
  }
}

export function fromJsonSchema(json: JsonSchema): Validator {
  refuseDeep(json, "The schema");
  const { notices, patterns, ...rules } = withinStack(() => normalise(json));
  const integersIn = (value: unknown): bigint[] =>
    Array.from(leavesOf(value), ([, leaf]) => leaf).filter((leaf) => typeof leaf === "bigint");
  const ownIntegers = integersIn(rules);
  return {
    json,
    notices,
    async validate(value) {
      if (isNestedTooDeep(value)) return { issues: [issueAt("", `It ${TOO_DEEP}.`)] };
      for (const [path, leaf] of leavesOf(value)) {
        if (typeof leaf === "number" && !Number.isFinite(leaf))
          return { issues: [issueAt(path.slice(1), `${leaf} is no number that JSON can hold.`)] };
      }
      if (value === undefined) return { issues: [issueAt("", "There is no value.")] };
      const numbers = standIns([...ownIntegers, ...integersIn(value)]);
      const plain = <T>(data: T): T => replaceBigInts(data, (integer) => numbers.get(integer));
      const data = plain(value);
      const { valid, errors } = patterns.apply(data, () => {
        const { schema, lookup } = ownIntegers.length > 0 ? plain(rules) : rules;
        return withinStack(() =>
          validate(data, schema as never, "2020-12", lookup as never, false),
        );
      });
      return valid ? { value } : { issues: toIssues(errors, numbers) };
    },
  };
}
