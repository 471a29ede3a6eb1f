// A task as its schema and its template make it.

import type { Brief } from "../core/brief.js";
import { isRecord, parseJson } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import { asText } from "../core/text.js";
import { listIssues } from "../core/verdict.js";
import { validatorFor } from "../critics/schema.js";
import type { SolveOptions } from "./options.js";

const GAP = /\{\{\s*([^{}]+?)\s*\}\}/g;

export const namesIn = (template: string): string[] => [
  ...new Set(Array.from(template.matchAll(GAP), ([, name = ""]) => name)),
];

/** Where a record is wanted, text is its JSON or, if it has only one member, that member. */
function asRecord(task: unknown, names: readonly string[]): unknown {
  if (typeof task !== "string" || names.length === 0) return task;
  const parsed = parseJson(task);
  if (isRecord(parsed) && names.some((name) => name in parsed)) return parsed;
  return names.length === 1 ? { [names[0] as string]: task } : task;
}

export async function taskFrom(
  given: unknown,
  { inputSchema, template }: Pick<SolveOptions, "inputSchema" | "template">,
): Promise<Pick<Brief<unknown>, "task" | "inputs" | "template">> {
  const validator = inputSchema && (await validatorFor(inputSchema));
  const gaps = template === undefined ? [] : namesIn(template);
  let inputs = asRecord(given, validator ? Object.keys(validator.json?.properties ?? {}) : gaps);
  if (validator) {
    const validation = await validator.validate(inputs);
    if ("issues" in validation)
      throw usageError(
        `The task does not match its input schema:\n${listIssues(validation.issues)}`,
      );
    inputs = validation.value;
  }
  if (template === undefined) return { task: inputs };
  if (gaps.length === 0)
    throw usageError("The template has no {{name}}, so every task would be the same.");
  const record = isRecord(inputs) ? inputs : {};
  const missing = gaps.find((name) => !Object.hasOwn(record, name));
  if (missing !== undefined && !Object.hasOwn(validator?.json?.properties ?? {}, missing))
    throw usageError(
      `The template names {{${missing}}}, and the task has no such input. Give it as JSON, with: ${gaps.join(", ")}.`,
    );
  return { task: template.replace(GAP, (_, name) => asText(record[name] ?? "")), inputs, template };
}
