// A stored run whose check has changed keeps its outputs, and loses that check's verdicts on them.
import { isRecord } from "./codec.js";
import type { RunEvent } from "./events.js";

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
