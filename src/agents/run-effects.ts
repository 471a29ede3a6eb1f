import type { EventOf, RunEvent } from "../core/events.js";
import type { Journal } from "../core/journal.js";
import type { Context } from "../core/roles.js";

export interface RunEffects {
  /** Of the outermost run and all runs within it, oldest first, from before a resume too. It grows. */
  all: readonly EventOf<"effect">[];
  /** Whether it was done within the context that was given. */
  isOwn(effect: EventOf<"effect">): boolean;
}

const NAME = "run-effects";
const byJournal = new WeakMap<Journal, EventOf<"effect">[]>();

/** What a run has done so far. Traces would not tell: a trial that gives up or is killed leaves none. */
export function runEffects(context: Context): RunEffects {
  const { parent, path } = context.nest(NAME);
  const { journal } = parent;
  const all = byJournal.get(journal) ?? [];
  if (!byJournal.has(journal)) {
    byJournal.set(journal, all);
    const add = (event: RunEvent | undefined): void => {
      if (event?.type === "effect" && !event.replayed) all.push(event);
    };
    for (const key of journal.keysFrom("", "")) add(journal.recorded(key));
    journal.listen(add);
  }
  const prefix = path.slice(0, -`${NAME}/`.length);
  return { all, isOwn: ({ key }) => key.startsWith(prefix) };
}
