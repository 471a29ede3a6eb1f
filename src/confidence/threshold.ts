// The lowest confidence at which outputs may pass: Learn then Test (Angelopoulos et al. 2021), with a
// bet for each test (Waudby-Smith and Ramdas 2024). docs/confidence.md has the reasoning.
import { sum } from "../measure/statistics.js";

/** The chance that a threshold is as good as promised. */
export const LEVEL = 0.9;
/** The wealth is split among these stakes. The boldest wins soonest, and an error costs it most. */
const STAKES = [0.95, 0.6, 0.35];
const MAX_BANDS = 10;

export interface Evidence {
  /** As any output with its signals now gets it. */
  confidence: number;
  /** By a fit that has not seen its verdict. */
  leftOut: number;
  isRight: boolean;
}

export interface Threshold {
  /** Null if the reviews support none. */
  threshold: number | null;
  /** The fewest further reviews that could support one. */
  needed: number;
}

/** `wealth` has the logarithm of each stake's. */
const hasWon = (wealth: readonly number[]): boolean =>
  sum(wealth.map(Math.exp)) / wealth.length >= 1 / (1 - LEVEL);

/** It grows on average only if fewer than `maxError` are wrong. `weight` is at most 1. */
function bet(wealth: number[], maxError: number, isRight: boolean, weight = 1): void {
  const gain = isRight ? maxError / (1 - maxError) : -1;
  for (const [at, stake] of STAKES.entries())
    (wealth[at] as number) += Math.log1p(stake * weight * gain);
}

function rightsToWin(from: readonly number[], maxError: number): number {
  const wealth = [...from];
  let count = 0;
  for (; !hasWon(wealth); count++) bet(wealth, maxError, true);
  return count;
}

/**
 * Doubtful outputs are reviewed far more often than sure ones. So in each band of confidence, the
 * reviews together weigh as much as that band's share of the recent tasks.
 */
function weigher(
  reviews: readonly Evidence[],
  recent: readonly number[],
  leastBand: number,
): (confidence: number) => number {
  const sorted = reviews.map(({ confidence }) => confidence).sort((a, b) => a - b);
  const bands = Math.max(1, Math.min(MAX_BANDS, Math.floor(sorted.length / leastBand)));
  const edges = Array.from(
    { length: bands - 1 },
    (_, at) => sorted[Math.floor(((at + 1) * sorted.length) / bands)] as number,
  ).filter((edge) => edge > (sorted[0] as number));
  const bandOf = (confidence: number): number => edges.filter((edge) => edge <= confidence).length;
  const countsOf = (confidences: readonly number[]): number[] => {
    const counts = new Array<number>(bands).fill(0);
    for (const confidence of confidences) (counts[bandOf(confidence)] as number)++;
    return counts;
  };
  const [reviewed, seen] = [countsOf(sorted), countsOf(recent)];
  const weights = reviewed.map((count, band) => count && ((seen[band] as number) + 1) / count);
  const most = Math.max(...weights);
  return (confidence) => (weights[bandOf(confidence)] as number) / most;
}

/** `recent` has the confidence of each of the latest tasks, reviewed or not. */
export function thresholdFor(
  reviews: readonly Evidence[],
  recent: readonly number[],
  maxError: number,
): Threshold {
  const wealth = STAKES.map(() => 0);
  const fromNothing = rightsToWin(wealth, maxError);
  const weightOf = weigher(reviews, recent, fromNothing);
  const surestFirst = reviews.toSorted((a, b) => b.leftOut - a.leftOut);
  let threshold: number | null = null;
  let richest = [...wealth];
  for (const [at, { confidence, leftOut, isRight }] of surestFirst.entries()) {
    bet(wealth, maxError, isRight, weightOf(confidence));
    if (surestFirst[at + 1]?.leftOut === leftOut) continue;
    if (hasWon(wealth)) threshold = leftOut;
    if (sum(wealth.map(Math.exp)) > sum(richest.map(Math.exp))) richest = [...wealth];
  }
  return { threshold, needed: threshold === null ? rightsToWin(richest, maxError) : 0 };
}
