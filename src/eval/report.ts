// What `eval` says of its scored rows.
import type { Usage } from "../core/budget.js";
import { comparable } from "../core/equality.js";
import { hash } from "../core/hash.js";
import type { Result } from "../core/result.js";
import { difference, type Estimate, mcNemar, proportion, sum } from "../measure/statistics.js";
import { type FieldScore, WHOLE } from "../tasks/score.js";
import type { Baseline } from "./options.js";

const LISTED = 10;
/** The chance of failing a program that is no worse than its baseline is below this. */
const SIGNIFICANCE = 0.05;

export interface Count {
  total: number;
  right: number;
  share: Estimate;
}

export interface ScoredRow {
  id: string | number;
  /** A hash of its inputs, by which a later `eval` finds it among other rows. */
  key: string;
  right: boolean;
  /** The verdict of the program's own critics. */
  status: Result["status"];
  runId: string;
  task: unknown;
  output: unknown;
  answer?: unknown;
  wrongFields: FieldScore[];
  /** A person's, on the row's draft. The row is then `right` if the critics agree. */
  verdict?: boolean;
}

export interface EvalReport extends Count {
  evalId: string;
  /** Unset for an actor of your own. */
  model?: string;
  /** False below `min`, or clearly below the baseline. */
  passed: boolean;
  /** The outcome in words. */
  message: string;
  /** Over all rows, where to leave out a field that the answer leaves out is right; and over those whose answer fills it. */
  fields: Record<string, Count & { filled: Count }>;
  /** Of all the fields that the answers fill. */
  filled: Count;
  /** The rows that the program's own critics passed, and those of them that are wrong. */
  passes: number;
  wrongPasses: number;
  /** The rows that were shown their own task as an example. They flatter the score. */
  remembered: number;
  /** What the examples answer with no model, if the outputs come from a set. */
  memoryAlone?: Count;
  /** Set if rows have a draft and a person's verdict on it. */
  judging?: {
    /** The drafts that people accepted, and those of them that the critics failed. */
    accepted: number;
    wrongFails: number;
    /** The baseline: always giving people's commoner verdict. */
    constant: Count;
  };
  /** The commonest first. */
  confusions: { field: string; answer: unknown; output: unknown; count: number }[];
  /** The ids of the rows with the most wrong fields. */
  worst: (string | number)[];
  baseline?: BaselineComparison;
  usage: Usage;
  rows: ScoredRow[];
}

export interface BaselineComparison extends Count {
  isBelow: boolean;
  /** The ids of the rows that it had right and that are now wrong, and the other way round. */
  worse: (string | number)[];
  better: (string | number)[];
}

export const countOf = (right: number, total: number): Count => ({
  total,
  right,
  share: proportion(right, total),
});

/** `scores` has those of each row that has an answer. */
export function fieldCounts(
  scores: readonly FieldScore[][],
): Pick<EvalReport, "fields" | "filled"> {
  const byName = new Map<string, FieldScore[]>();
  for (const score of scores.flat())
    if (score.name !== WHOLE && !byName.get(score.name)?.push(score))
      byName.set(score.name, [score]);
  const filledIn = (some: FieldScore[]): Count =>
    countOf(
      some.filter(({ right }) => right).length,
      some.filter(({ answer }) => answer !== undefined).length,
    );
  const fields = Array.from(byName, ([name, some]) => {
    const wrong = some.filter(({ right }) => !right).length;
    return [name, { ...countOf(scores.length - wrong, scores.length), filled: filledIn(some) }];
  });
  return { fields: Object.fromEntries(fields), filled: filledIn([...byName.values()].flat()) };
}

export function judgingIn(rows: readonly ScoredRow[]): Pick<EvalReport, "judging"> {
  const { length: total } = rows.filter(({ verdict }) => verdict !== undefined);
  const good = rows.filter(({ verdict }) => verdict);
  const constant = countOf(Math.max(good.length, total - good.length), total);
  const wrongFails = good.filter(({ right }) => !right).length;
  return total > 0 ? { judging: { accepted: good.length, wrongFails, constant } } : {};
}

export function mistakesIn(rows: readonly ScoredRow[]): Pick<EvalReport, "confusions" | "worst"> {
  const confusions = new Map<string, EvalReport["confusions"][number]>();
  for (const { name: field, answer = null, output = null } of rows.flatMap(
    ({ wrongFields }) => wrongFields,
  )) {
    const key = hash([field, comparable(answer), comparable(output)]);
    confusions.set(key, { field, answer, output, count: (confusions.get(key)?.count ?? 0) + 1 });
  }
  const wrong = rows
    .filter(({ right }) => !right)
    .sort((a, b) => b.wrongFields.length - a.wrongFields.length);
  return {
    confusions: [...confusions.values()].sort((a, b) => b.count - a.count).slice(0, LISTED),
    worst: wrong.slice(0, LISTED).map(({ id }) => id),
  };
}

/** By McNemar's one-sided test on the rows that both have, or by the interval of the difference if they share under half. */
export function againstBaseline(
  rows: readonly ScoredRow[],
  baseline: Baseline,
): BaselineComparison {
  const before = new Map(baseline.rows?.map(({ key, right }) => [key, right]));
  const changed = (to: boolean): (string | number)[] =>
    rows.flatMap(({ id, key, right }) => (right === to && before.get(key) === !to ? id : []));
  const [worse, better] = [changed(false), changed(true)];
  const old = countOf(baseline.right, baseline.total);
  const now = proportion(sum(rows.map(({ right }) => Number(right))), rows.length);
  const isBelow =
    2 * rows.filter(({ key }) => before.has(key)).length >= rows.length
      ? worse.length > better.length && mcNemar(worse.length, better.length) / 2 < SIGNIFICANCE
      : difference(now, old.share).high < 0;
  return { ...old, isBelow, worse, better };
}
