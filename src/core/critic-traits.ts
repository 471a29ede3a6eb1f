import { usageError } from "./errors.js";
import type { Critic, CriticTraits } from "./roles.js";
import { ANYTHING, COUNT, checkFields, FLAG, FUNCTION, oneOf } from "./rules.js";
import { BASES } from "./verdict.js";

/**
 * Traits are kept as properties of the function. They are no
 * part of the type `Critic`, as TypeScript infers an output through `allOf` only for a plain function.
 */
export function traitsOf(critic: Critic<never, never>): CriticTraits {
  const { basis, identity, order, lead, version, waits, hasCheck } = critic as CriticTraits;
  return {
    basis,
    identity,
    order,
    lead,
    ...(version && { version }),
    ...(waits && { waits }),
    ...(hasCheck && { hasCheck }),
  };
}

/** A critic with these traits, and with those of `critic` that they leave out. `critic` is not changed. */
export function defineCritic<Task = unknown, Output = unknown>(
  critic: Critic<Task, Output>,
  traits: CriticTraits,
): Critic<Task, Output> {
  if (typeof critic !== "function") throw usageError("A critic is a function.");
  const rules = {
    basis: oneOf(BASES),
    identity: ANYTHING,
    lead: COUNT,
    version: FUNCTION,
    waits: FLAG,
    hasCheck: FLAG,
  };
  checkFields(traits, { ...rules, order: ["a number", Number.isFinite] }, "", "trait");
  const defined: Critic<Task, Output> = (submission, context) => critic(submission, context);
  return Object.assign(defined, traitsOf(critic), traits);
}

/** The identity of a critic that wraps the user's own, so that a change to either shows. */
export function wrapperIdentity(own: unknown, wrapped: Critic<never, never> | undefined): unknown {
  return wrapped ? { $wrapper: own, wrapped: traitsOf(wrapped).identity } : own;
}

/** Whether all its judging is done by a model or a person, and none by a program. */
export function onlyReads(critic: Critic<never, never>): boolean {
  const { basis, hasCheck } = traitsOf(critic);
  return !hasCheck && (basis === "model" || basis === "human");
}
