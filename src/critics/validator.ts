import type { JsonSchema } from "../core/model.js";
import type { Issue } from "../core/verdict.js";

type Validation = { value: unknown } | { issues: Issue[] };

export interface Validator {
  /** For prompts and providers; undefined if the library cannot say. */
  json: JsonSchema | undefined;
  validate(value: unknown): Promise<Validation>;
  /** For the user: what is ignored in the schema, and looks like a misspelt rule. */
  notices?: readonly string[];
}

export function issueAt(path: string, message: string): Issue {
  return { problem: path ? `${path}: ${message}` : message };
}
