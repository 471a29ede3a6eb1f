import type { EventOf, RunEvent } from "../core/events.js";
import type { Journal } from "../core/journal.js";
import type { Context } from "../core/roles.js";
import { DEFAULT_SCOPE } from "../core/scope.js";

export interface RunEffects {
  /** Those of this scope in the outermost run and all runs within it, oldest first, from before a resume too. */
  all(): EventOf<"effect">[];
  /** Whether it was done within the context that was given. */
  isOwn(effect: EventOf<"effect">): boolean;
}

const NAME = "run-effects";

interface Log {
  effects: EventOf<"effect">[];
  /** By run id, as nested runs may each have their own. */
  scopes: Map<string, string | undefined>;
  /** Of the outermost run, and so of each that names none. */
  scope: string;
}

const logs = new WeakMap<Journal, Log>();

function logOf(journal: Journal): Log {
  const known = logs.get(journal);
  if (known) return known;
  const start = journal.recorded("start");
  const scope = (start?.type === "run-start" && start.scope) || DEFAULT_SCOPE;
  const log: Log = { effects: [], scopes: new Map(), scope };
  const add = (event: RunEvent | undefined): void => {
    if (event?.type === "run-start") log.scopes.set(event.runId, event.scope);
    if (event?.type === "effect" && !event.replayed) log.effects.push(event);
  };
  for (const key of journal.keysFrom("", "")) add(journal.recorded(key));
  journal.listen(add);
  logs.set(journal, log);
  return log;
}

/** What a run has done so far. Traces would not tell: a trial that gives up or is killed leaves none. */
export function runEffects(context: Context): RunEffects {
  const { parent, path } = context.nest(NAME);
  const { effects, scopes, scope: outermost } = logOf(parent.journal);
  const { runId, scope } = parent.settings;
  scopes.set(runId, scope);
  const prefix = path.slice(0, -`${NAME}/`.length);
  return {
    all: () => effects.filter((each) => (scopes.get(each.runId) ?? outermost) === scope),
    isOwn: ({ key }) => key.startsWith(prefix),
  };
}
