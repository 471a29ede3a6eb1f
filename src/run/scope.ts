import { usageError } from "../core/errors.js";
import { DEFAULT_SCOPE } from "../core/scope.js";
import type { RunOptions } from "./options.js";

/** The scope that a call names: itself, by its memory, or by the run that it is nested in. These must agree. */
export function scopeNamedIn(
  { scope, lessons }: Pick<RunOptions<never>, "scope" | "lessons">,
  outer: string = DEFAULT_SCOPE,
): string | undefined {
  const ofMemory = typeof lessons === "object" ? lessons.scope : undefined;
  const names = [outer === DEFAULT_SCOPE ? undefined : outer, scope, ofMemory];
  const [name, other] = new Set(names.filter((each) => each !== undefined));
  if (other === undefined) return name;
  throw usageError(
    `A run has one scope, and this one is given ${name} and ${other}. Give its memory and its nested runs the same.`,
  );
}
