// All that the page can change.
import { isRecord } from "../core/codec.js";
import { usageError } from "../core/errors.js";
import {
  ANYTHING,
  COUNT,
  checkFields,
  FLAG,
  oneOf,
  RUN_ID,
  type Rule,
  WORDS,
} from "../core/rules.js";
import type { Store } from "../store/store.js";
import type { Desk } from "./desk.js";
import { retire } from "./memory.js";
import type { Actions } from "./protocol.js";

const IDS: Rule = ["a list of ids", (ids) => Array.isArray(ids) && ids.every(RUN_ID[1])];
const WHO = { reviewer: RUN_ID, runId: RUN_ID };

/** For each, the fields that it must have, and those that it may. */
const FIELDS: Record<keyof Actions, [Record<string, Rule>, Record<string, Rule>?]> = {
  take: [
    { reviewer: RUN_ID, holding: IDS, skipped: IDS },
    { scope: RUN_ID, program: RUN_ID, isLeaving: FLAG },
  ],
  decide: [WHO, { accept: FLAG, reject: WORDS, correct: ANYTHING, trial: COUNT, call: WORDS }],
  undo: [WHO],
  retire: [{ kind: oneOf(["lessons", "examples"]), scope: RUN_ID, id: RUN_ID }],
};

export const isAction = (name: string): name is keyof Actions => Object.hasOwn(FIELDS, name);

export function act(
  name: keyof Actions,
  given: unknown,
  { store, desk, memoryFile }: { store: Store; desk: Desk; memoryFile?: string },
): Promise<unknown> {
  const [needed, optional] = FIELDS[name];
  if (!isRecord(given) || Object.keys(needed).some((field) => given[field] === undefined))
    throw usageError(`Send a JSON object with ${Object.keys(needed).join(", ")}.`);
  checkFields(given, { ...needed, ...optional }, "", "field");
  if (
    name === "decide" &&
    [given.accept || undefined, given.reject, given.correct].filter((each) => each !== undefined)
      .length !== 1
  )
    throw usageError("A decision is one of accept, reject and correct.");
  return name === "retire"
    ? retire(store, given as never, memoryFile)
    : desk[name](store, given as never);
}
