import { usageError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import type { RunClaim } from "./store.js";
import { ANY_PART } from "./upgrade/identity.js";

/** It says nothing of the other run. */
export function refuseAnotherScope({ runId, scope }: RunClaim, stored: string): void {
  if (scope !== stored) throw usageError(anotherScope(runId));
}

export const anotherScope = (runId: string): string =>
  `The id ${runId} is in use in another scope. Use a new id, such as one that starts with the scope's name.`;

export function refuseAnotherRun(claim: RunClaim, stored: RunClaim["identity"]): void {
  const names = new Set([...Object.keys(stored), ...Object.keys(claim.identity)]);
  const differing = [...names].filter((name) =>
    [claim.identity, claim.formerIdentity].every(
      (parts) => ![parts[name], ANY_PART].includes(stored[name]),
    ),
  );
  if (differing.length === 0) return;
  throw usageError(anotherRun(claim.runId, differing));
}

export const anotherRun = (runId: string, differing: readonly string[]): string =>
  `Run ${runId} exists, and differs in: ${differing.join(", ")}. Use a new run id, or repeat the original settings to resume it.`;

/** The journal as it is shown: of the events with one key, only the last, and no outdated end. */
export function withoutReplaced(events: readonly RunEvent[]): RunEvent[] {
  const latest = new Map<string, RunEvent>();
  for (const event of events) {
    for (const key of (event.type === "notice" && event.replaces) || []) latest.delete(key);
    if (event.type === "run-start") latest.delete(event.key.replace(/start$/, "end"));
    else latest.delete(event.key);
    // A later start has the limits that hold now, and keeps the place of the first.
    latest.set(event.key, event);
  }
  return [...latest.values()];
}
