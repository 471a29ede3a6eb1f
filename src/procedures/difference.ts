// What a procedure does that another task does not ask for, and what that task asks for beyond it.
import { NUMBER_WORDS, stemOf } from "../search/terms.js";
import { isNumber, wordsIn } from "./command.js";
import type { Fit } from "./fit.js";
import { objectSlotOf, type Stage } from "./procedure.js";

/** With more words that differ, the task is worded otherwise, and no one of them tells anything. */
const MOST_EXTRA = 3;
const MOST_TIMES = 100;

export interface Difference {
  /** The words of the new task that the procedure does not account for, other than a count. */
  extra: string[];
  /** The places of the stages that its own task asked for, by a word that the new task lacks. */
  unasked: number[];
  /** A word of the new task that stands for no word of the old, and so may ask for a step. */
  further?: string;
}

/** The word that asked for a stage: its verb, or one that describes its thing. */
function askingWord({ step, sort }: Stage, { procedure, missing }: Fit): string | undefined {
  const slot = objectSlotOf(step);
  if (sort !== "work" || !slot) return undefined;
  const describing = procedure.words[(procedure.gaps[slot.gap]?.start ?? 0) - 1];
  const verb = stemOf(step.verb.split(" ", 1)[0] as string);
  return missing.find((word) => stemOf(word) === verb || word === describing);
}

/** How many of a gap's things the new task asks for, if the old one did not say so. */
export function countIn({
  fills,
  extra,
}: Fit): { gap: number; word: string; times: number } | undefined {
  for (const [gap, [word = "", ...name]] of fills.entries()) {
    const times = isNumber(word) ? Number(word) : NUMBER_WORDS.indexOf(word);
    if (times > 0 && name.length > 0 && extra.includes(word))
      return { gap, word, times: Math.min(times, MOST_TIMES) };
  }
  return undefined;
}

export function differenceOf(fit: Fit): Difference {
  const { procedure, task, fills, missing } = fit;
  const count = countIn(fit);
  const extra = fit.extra.filter((word) => word !== count?.word);
  if (extra.length > MOST_EXTRA) return { extra, unasked: [] };
  const stems = new Set(wordsIn(task).map(stemOf));
  // The first stage gets the thing and the last ends the task, whatever a task calls them.
  const asking = procedure.stages.map((stage, at, { length }) =>
    at === 0 || at === length - 1 || stems.has(stemOf(stage.step.verb))
      ? undefined
      : askingWord(stage, fit),
  );
  const reworded = missing.filter((word) => !asking.includes(word));
  const describing = extra.findLast((word) => fills.some((fill) => fill.includes(word)));
  return {
    extra,
    unasked: asking.flatMap((word, at) => (word ? at : [])),
    further: extra.length > reworded.length ? (describing ?? extra[0]) : undefined,
  };
}
