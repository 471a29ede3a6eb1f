// How many would-be passes a person sees, and when what they find withdraws the promise.
import { sum } from "../measure/statistics.js";

/** The share in calm times, and the most when audits find errors. */
const SHARE = { least: 0.03, most: 0.25, whenSuspicious: 0.9 };
/** The audits should find this many errors before as many have gone out unseen as were allowed so far. */
const WARNINGS = 3;
/** The alarm is for errors whose odds are this many times those that are allowed. */
const WORSE = 3;
/** The odds of that at which more are audited, and at which the promise is withdrawn. */
const [SUSPICIOUS, ALARM] = [1.5, 20];

export interface Audit {
  number: number;
  isRight: boolean;
  maxError: number;
  /** Its chance of being drawn. */
  auditShare: number;
}

export interface Findings {
  /** The number of the first audit in the latest stretch that had far too many errors, or 0. */
  change: number;
  /** Of the next would-be passes. */
  auditShare: number;
}

/** The errors that the passes were allowed. Each audit stands for those that were not drawn with it. */
const allowanceOf = (audits: readonly Audit[]): number =>
  sum(audits.map(({ maxError, auditShare }) => maxError * (1 / auditShare - 1)));

/**
 * Page's CUSUM over the audits, oldest first. The share starts high and falls as the passes add up.
 * It rises with the odds that errors have grown, so that an alarm comes sooner.
 */
export function findingsOf(audits: readonly Audit[]): Findings {
  let [change, start, odds] = [0, 0, 1];
  for (const { number, isRight, maxError } of audits) {
    if (odds === 1) start = number;
    odds = Math.max(1, (odds * (isRight ? 1 : WORSE)) / (1 + (WORSE - 1) * maxError));
    if (odds >= ALARM) [change, odds] = [start, 1];
  }
  const allowance = allowanceOf(audits.filter(({ number }) => number >= change));
  const calm = Math.max(SHARE.least, Math.min(SHARE.most, WARNINGS / allowance));
  return {
    change,
    auditShare: Math.min(SHARE.whenSuspicious, calm * Math.max(1, odds / SUSPICIOUS)),
  };
}
