// Fills a procedure's gaps with the words of another task, and says how well the two tasks agree.
import { STOP_WORDS, stemOf } from "../search/terms.js";
import { wordsIn } from "./command.js";
import { type Procedure, rewrite, type Span, type Step, spellingOf, stepsOf } from "./procedure.js";

/** A task is read up to here. */
const MAX_WORDS = 200;

export interface Fit {
  procedure: Procedure;
  task: string;
  /** The new task's words for each gap. */
  fills: readonly (readonly string[])[];
  /** The words of the new task that the procedure does not account for. */
  extra: readonly string[];
  /** The words of its own task that the new one lacks. */
  missing: readonly string[];
}

export const isExact = ({ extra, missing }: Fit): boolean => extra.length + missing.length === 0;

/** The two tasks differ in so much that the fills are guesses. */
export function isFar({ extra, missing, procedure }: Fit): boolean {
  const substance = procedure.words.filter((word) => !STOP_WORDS.has(word)).length;
  return extra.length + missing.length > Math.max(5, substance / 2);
}

const sizeOf = ({ start, end }: Span): number => end - start;
const isWithin = (spans: readonly Span[], at: number): boolean =>
  spans.some(({ start, end }) => at >= start && at < end);

function runsOf(words: readonly string[], belongs: (word: string) => boolean): Span[] {
  const runs: Span[] = [];
  for (const [at, word] of words.entries()) {
    const last = runs.at(-1);
    if (!belongs(word)) continue;
    if (last?.end === at) last.end++;
    else runs.push({ start: at, end: at + 1 });
  }
  return runs;
}

/** Gaps with no word between them share a run: each takes its own size, and the last the rest. */
function splitFor(runs: readonly Span[], gaps: readonly Span[]): Span[] {
  const spans = runs.map((run) => ({ ...run }));
  for (const [at, gap] of gaps.entries()) {
    const span = spans[at];
    if (!span || gaps[at + 1]?.start !== gap.end || sizeOf(span) < 2) continue;
    const middle = Math.min(span.start + sizeOf(gap), span.end - 1);
    spans.splice(at, 1, { ...span, end: middle }, { ...span, start: middle });
  }
  return spans;
}

/** One run for each gap, in order, with the most worth together. Of equals, the earlier. */
function align(
  gaps: readonly Span[],
  runs: readonly Span[],
  worth: (gap: Span, run: Span) => number,
): Span[] | undefined {
  type Best = { total: number; taken: Span[] } | undefined;
  let row: Best[] = Array.from({ length: runs.length + 1 }, () => ({ total: 0, taken: [] }));
  for (const gap of gaps) {
    const next: Best[] = [undefined];
    for (const [at, run] of runs.entries()) {
      const [before, without] = [row[at], next[at]];
      const total = before ? before.total + worth(gap, run) : Number.NEGATIVE_INFINITY;
      const isBetter = before && (!without || total > without.total);
      next.push(isBetter ? { total, taken: [...before.taken, run] } : without);
    }
    row = next;
  }
  return row.at(-1)?.taken;
}

/** Undefined if the task has too few words for the gaps, or none in common with the procedure. */
export function fitTo(task: string, procedure: Procedure): Fit | undefined {
  const { gaps, words: old } = procedure;
  const words = wordsIn(task).slice(0, MAX_WORDS);
  const frame = old
    .slice(0, MAX_WORDS)
    .filter((word, at) => !STOP_WORDS.has(word) && !isWithin(gaps, at));
  const verbs = procedure.stages.flatMap(({ step }) => step.verb.split(" ").map(stemOf));
  const known = new Set([...frame.map(stemOf), ...verbs]);
  const textOf = (all: readonly string[], { start, end }: Span): string =>
    all.slice(start, end).map(stemOf).join(" ");
  // A word may stand both in a gap and outside it.
  const inGaps = new Set(gaps.flatMap((gap) => textOf(old, gap).split(" ")));
  const isOwn = (word: string): boolean =>
    !STOP_WORDS.has(word) && (!known.has(stemOf(word)) || inGaps.has(stemOf(word)));
  const runs = splitFor(runsOf(words, isOwn), gaps);
  const taken = align(
    gaps,
    runs,
    (gap, run) =>
      2 * Number(textOf(old, gap) === textOf(words, run)) +
      Number(old[gap.start - 1] === words[run.start - 1]) -
      // A task's first word is mostly its verb.
      2 * Number(run.start === 0 && gap.start > 0),
  );
  const stems = new Set(words.flatMap((word) => (STOP_WORDS.has(word) ? [] : stemOf(word))));
  if (!taken || ![...known, ...inGaps].some((stem) => stems.has(stem))) return undefined;

  const fills = taken.map(({ start, end }) => words.slice(start, end));
  // A fill that is longer than its gap may have a word that describes the thing, and does not name it.
  const named = new Set(
    fills.flatMap((fill, at) => fill.slice(-sizeOf(gaps[at] as Span)).map(stemOf)),
  );
  return {
    procedure,
    task,
    fills,
    extra: [...new Set(words)].filter((word) => isOwn(word) && !named.has(stemOf(word))),
    missing: [...new Set(frame)].filter((word) => !stems.has(stemOf(word))),
  };
}

/**
 * Those that account for more of the task come first. Among those that account for all of it, so do
 * those that ask for less beside it. Otherwise a word that is missing may be what an extra one means.
 */
export function byFit(a: Fit, b: Fit): number {
  if (a.extra.length + b.extra.length > 0) return a.extra.length - b.extra.length;
  return a.missing.length - b.missing.length;
}

/** A gap's fill at the gap's own size. */
export function shortFill({ fills, procedure }: Fit, gap: number): string {
  return (fills[gap] ?? []).slice(-sizeOf(procedure.gaps[gap] as Span)).join(" ");
}

/** The procedure's own task, with the new task's things in it. */
export function restated(fit: Fit): string {
  const { words, gaps } = fit.procedure;
  return words
    .flatMap((word, at) => {
      const gap = gaps.findIndex(({ start }) => start === at);
      return gap >= 0 ? shortFill(fit, gap) : isWithin(gaps, at) ? [] : word;
    })
    .join(" ");
}

/** With the words of the new task as that spells them, and by default without labels. */
export function filledStep(step: Step, { fills, task }: Fit, text = step.kind): string {
  return rewrite(text, step, ({ gap }) => {
    const words = fills[gap] ?? [];
    const span = spellingOf(words, task);
    return span ? task.slice(span.start, span.end) : words.join(" ");
  });
}

export const filledSteps = (fit: Fit): string[] =>
  stepsOf(fit.procedure).map((step) => filledStep(step, fit));

/** Equal for fits that would take the same steps, wherever they would look for them. */
export function outlineOf(fit: Fit): string {
  return fit.procedure.stages
    .map(({ step }) => {
      const things = step.slots.map(({ gap }) => shortFill(fit, gap));
      return things.length > 0 ? `${step.verb} ${things.join(" → ")}` : step.kind;
    })
    .join(", ");
}
