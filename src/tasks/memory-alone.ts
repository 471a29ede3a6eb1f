// What memory answers to rows with no model: the baseline that a model has to beat.
import type { Asked } from "../core/brief.js";
import { leadOf } from "../core/examples.js";
import type { GuessingRun, Memory } from "../core/roles.js";
import { validatorFor } from "../critics/schema.js";
import { valuesOf } from "../roles/enum-output.js";
import type { BatchOptions } from "./options.js";
import type { Row } from "./row.js";
import { isRight } from "./score.js";

export interface MemoryAnswer {
  isRight: boolean;
  /** Over the next best output. */
  lead: number;
}

/** Undefined unless the outputs come from a set, and the memory has examples of them. */
export async function memoryAnswers(
  memory: Memory<unknown>,
  rows: readonly (Row & { asked: Asked<unknown> })[],
  { schema, compare, signal = new AbortController().signal, onNotice }: BatchOptions<unknown>,
  run: GuessingRun = {},
): Promise<{ answers: MemoryAnswer[]; by: string } | undefined> {
  const values = schema === undefined ? undefined : valuesOf(await validatorFor(schema));
  const labels = values && [...values.keys()];
  const notice = onNotice ?? (() => {});
  const caller = { notice, controls: { signal, onNotice: notice, onProgress: () => {} } };
  const answers: MemoryAnswer[] = [];
  let by: string | undefined;
  for (const row of rows) {
    const guess = await memory.guessing?.({ ...run, labels }).guess?.(row.asked, caller);
    const [label] = guess?.ranked[0] ?? [];
    if (!guess || label === undefined) return undefined;
    if (guess.neighbours.length > 0) by = guess.by;
    answers.push({ isRight: isRight(label, row, compare), lead: leadOf(guess, label) });
  }
  return by === undefined ? undefined : { answers, by };
}
