import type { EventOf, RunEvent } from "../core/events.js";
import type { Result } from "../core/result.js";
import { type Owner, ownerOf } from "../core/scope.js";
import type { StoredRun } from "./store.js";

export interface FinishedRun {
  start: EventOf<"run-start">;
  result: Result<unknown>;
  owner: Owner;
  events: readonly RunEvent[];
}

export const startOf = (run: StoredRun | undefined): EventOf<"run-start"> | undefined =>
  run?.events.findLast(
    (event): event is EventOf<"run-start"> => event.type === "run-start" && !event.parentId,
  );

/** What a stored run was asked, and its result; undefined while it has none. */
export function finishedRun(run: StoredRun | undefined): FinishedRun | undefined {
  const own = run?.events.filter(({ parentId }) => !parentId) ?? [];
  const start = startOf(run);
  const end = own.findLast((event) => event.type === "run-end");
  if (!run || !start || !end || run.status === "running" || run.status === "killed")
    return undefined;
  return {
    start,
    result: end.result,
    owner: ownerOf({ ...start, scope: run.scope }),
    events: run.events,
  };
}
