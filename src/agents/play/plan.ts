import type { Command } from "../../procedures/command.js";
import type { Survey } from "./survey.js";

/** How a trial is to go. A reflection chooses the next one. */
export interface Plan {
  /** The example whose procedure is followed. */
  procedure?: string;
  /** Stages of it to leave out. Unset until it has been held against the task. */
  skipped?: readonly number[];
  /** A word of the task that no stage deals with. A step for it is sought before the last stage. */
  errand?: { word: string; searched?: readonly string[] };
  /** A step that is on offer still waits for those that led up to it. */
  isThorough?: boolean;
  /** Without a procedure: steps of an earlier trial, to take again before anything else. */
  redo?: readonly string[];
  /** Commands not to give, at a place or anywhere, as long as there is another. */
  avoid?: readonly { text: string; place?: string }[];
  /** Commands that wait until something else has been done. */
  postpone?: readonly string[];
  /** Only search, or act on what the task names. */
  keepsToTask?: boolean;
}

export function isAvoided({ avoid = [] }: Plan, command: Command, survey: Survey): boolean {
  return avoid.some(
    ({ text, place = survey.place }) => text === command.text && place === survey.place,
  );
}
