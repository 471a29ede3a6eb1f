// A stored run keeps its outputs, and loses the verdicts that a changed check or later reviews outdate.
import { ASSESSMENT } from "./assessment.js";
import { isRecord } from "./codec.js";
import type { RunEvent } from "./events.js";
import { openRequest } from "./review.js";

/** Whether a run was last judged by another version of its critic. */
export function isJudgedByAnother(
  events: readonly RunEvent[],
  version: string | undefined,
): boolean {
  const start = events.findLast(({ key }) => key === "start");
  const stored = start?.type === "run-start" ? start.criticVersion : undefined;
  return stored !== undefined && version !== undefined && stored !== version;
}

/** The keys of its verdicts, and of the stages within them that a check decided. A model's or a person's stand. */
export function outdatedKeys(events: readonly RunEvent[]): string[] {
  const isByCheck = (event: RunEvent): boolean =>
    event.type === "effect" && isRecord(event.value) && event.value.basis === "check";
  const outdated = events.filter(
    (event) =>
      /^\d+\/critic/.test(event.key) &&
      !event.parentId &&
      (event.type === "verdict" || isByCheck(event)),
  );
  return [...new Set(outdated.map(({ key }) => key))];
}

/**
 * Set if the run waits because of a doubt that later reviews may have settled. `keys` are those of
 * the steps to do again. An audit waits whatever comes.
 */
export function openDoubt(
  past: readonly RunEvent[],
): { trial: number; keys: string[] } | undefined {
  const request = openRequest(past);
  if (!request?.value.doubt || request.parentId) return undefined;
  const key = `${request.trial}/critic/${ASSESSMENT}`;
  const assessed = past.findLast((event) => event.key === key);
  const isOpen = assessed?.type === "effect" && Object(assessed.value).route !== "audit";
  return isOpen ? { trial: request.trial, keys: [key, request.key] } : undefined;
}
