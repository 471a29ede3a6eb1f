import { usageError } from "../core/errors.js";
import { defaultStore, shownStore, storeExists } from "../store/location.js";
import { openStore } from "../store/open.js";
import type { Store, StoredRun } from "../store/store.js";
import type { Flags } from "./flags.js";

/** Unless `create` is set, a store that does not exist reads as empty and is not made. */
export async function withStore<T>(
  { store: location = defaultStore() }: Flags,
  work: (store: Store) => Promise<T>,
  create = false,
): Promise<T> {
  const store = await openStore(create || storeExists(location) ? location : ":memory:");
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export function noSuchRun(runId: string, flags: Flags): Error {
  const store = shownStore(flags.store ?? defaultStore());
  const where = flags.scope ? `the scope ${flags.scope} of ${store}` : store;
  return usageError(
    `There is no run ${runId} in ${where}. See \`reflexion runs list\`, or name another --store.`,
  );
}

export async function requireRun(store: Store, runId: string, flags: Flags): Promise<StoredRun> {
  const run = await store.runs.get(runId);
  if (run && (flags.scope ?? run.scope) === run.scope) return run;
  throw noSuchRun(runId, flags);
}
