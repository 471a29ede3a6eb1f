import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord, parseJson, refuseDeep } from "../core/codec.js";
import { defineCritic } from "../core/critic-traits.js";
import { usageError } from "../core/errors.js";
import type { JsonSchema } from "../core/model.js";
import type { Critic } from "../core/roles.js";
import { type Issue, listIssues } from "../core/verdict.js";
import type { AnyCritic } from "./basic.js";
import { issueAt, type Validator } from "./validator.js";

const MAX_ISSUES = 20;

/** A Standard Schema (Zod, Valibot, ArkType and others), or a JSON Schema. */
export type Schema = StandardSchemaV1 | JsonSchema;

export type { Validator };

const validators = new WeakMap<object, Promise<Validator>>();

/** Rejects with a usage error if the schema is no schema. */
export function validatorFor(schema: Schema): Promise<Validator> {
  if (!isRecord(schema) && typeof schema !== "function") {
    return Promise.reject(usageError("A schema is a JSON Schema object or a Standard Schema."));
  }
  const validator =
    validators.get(schema) ??
    ("~standard" in schema
      ? Promise.resolve(fromStandard(schema as never))
      : import("./json-schema/validator.js").then(({ fromJsonSchema }) => fromJsonSchema(schema)));
  validators.set(schema, validator);
  return validator;
}

export function describeMismatch(issues: readonly Issue[]): string {
  return `The output does not match the schema:\n${listIssues(issues.slice(0, MAX_ISSUES))}`;
}

/** Passes when the output matches. Text that does not match as it is, is read as JSON. */
export function matchesSchema<Task = unknown, Output = unknown>(
  schema: Schema,
): Critic<Task, Output> {
  const critic: AnyCritic = async ({ output }, context) => {
    const { validate, notices = [] } = await validatorFor(schema);
    if (context.trial === 1) for (const notice of notices) context.notice(notice);
    let validation = await validate(output);
    if ("issues" in validation && typeof output === "string") {
      const parsed = parseJson(output);
      if (parsed !== undefined) validation = await validate(parsed);
    }
    if ("value" in validation) return { passed: true, formOnly: true };
    const issues = validation.issues.slice(0, MAX_ISSUES);
    return { passed: false, feedback: describeMismatch(issues), issues };
  };
  const identity = "~standard" in Object(schema) ? fromStandard(schema as never).json : schema;
  refuseDeep(identity, "The schema");
  return defineCritic(critic, { basis: "check", identity: ["schema", identity] });
}

function fromStandard({ "~standard": standard }: StandardSchemaV1): Validator {
  let json: JsonSchema | undefined;
  try {
    const { jsonSchema } = standard as Partial<StandardJSONSchemaV1.Props>;
    json = jsonSchema?.input({ target: "draft-2020-12" });
  } catch {
    // It holds a type that JSON Schema cannot express; validation still works.
  }
  return {
    json,
    async validate(value) {
      const result = await standard.validate(value);
      if (!result.issues) return { value: result.value };
      const issues = result.issues.map(({ path = [], message }) =>
        issueAt(
          path.map((part) => String(typeof part === "object" ? part.key : part)).join("."),
          message,
        ),
      );
      return { issues };
    },
  };
}
