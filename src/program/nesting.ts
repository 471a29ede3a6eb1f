// A program that is called within another's role becomes part of that run, with no `parent` passed by hand.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Context } from "../core/roles.js";

interface Caller {
  context: Context;
  /** How often each program has been called, as each nested run needs a name of its own. */
  calls: Map<string, number>;
}

const callers = new AsyncLocalStorage<Caller>();

/** A role, during whose calls `placeWithinCaller` knows its context. Its own properties are kept. */
export function asCaller<Role extends (input: never, context: Context) => unknown>(
  role: Role,
): Role {
  const within = (input: never, context: Context): unknown =>
    callers.run({ context, calls: new Map() }, role, input, context);
  return Object.assign(within, role);
}

/** Empty outside a program's role, and once that role's run has ended. */
export function placeWithinCaller(name: string): { parent?: Context; runId?: string } {
  const caller = callers.getStore();
  if (!caller || caller.context.signal.aborted) return {};
  const count = (caller.calls.get(name) ?? 0) + 1;
  caller.calls.set(name, count);
  return { parent: caller.context, runId: count === 1 ? name : `${name}-${count}` };
}
