// What the reviews so far allow.
import type { Assessment, Candidate, Ruling } from "../core/assessment.js";
import { findingsOf } from "./audit.js";
import { type Case, type Fit, fit } from "./fit.js";
import { type Evidence, type Threshold, thresholdFor } from "./threshold.js";

/** How far back a standing looks. */
export const KEPT = { reviews: 2000, tasks: 500 };

export interface Assessed
  extends Pick<Assessment, "candidates" | "route" | "maxError" | "auditShare"> {
  /** Rises with each assessment. */
  number: number;
  ruling?: Ruling;
}

/** One set-up's assessments, oldest first. */
export interface History {
  /** The latest that waited, and have been answered. */
  reviewed: readonly Assessed[];
  /** The latest of all. */
  recent: readonly Assessed[];
}

export interface Standing extends Threshold {
  /** Those that count: all since the last failing audit. */
  reviews: number;
  /** Whether audits have failed, so that the reviews before them no longer count. */
  hasChanged: boolean;
  auditShare: number;
  confidenceOf(candidate: Pick<Candidate, "from" | "signals">): number;
  /** Whether too few runs have had such an answer to know its worth. */
  isUntried(from: Candidate["from"]): boolean;
}

const TRIES = 100;

const outputOf = ({ candidates }: Assessed): Candidate => candidates.at(-1) as Candidate;

/** A review also says which of the run's earlier answers were right. */
function casesIn(review: Assessed): (Case & Pick<Candidate, "from">)[] {
  const { isRight, key: rightKey } = review.ruling as Ruling;
  return review.candidates.flatMap((candidate) => {
    const { from, key, signals } = candidate;
    if (key === outputOf(review).key) return { from, signals, isRight };
    return rightKey === undefined ? [] : { from, signals, isRight: key === rightKey };
  });
}

/**
 * People choose which passes to review unasked, so those are no sample. But if they alone are more
 * errors than all the recent passes were allowed, the promise is broken. Gives the first one's number, or 0.
 */
function firstOfTooMany({ recent }: History, maxError: number): number {
  const passes = recent.filter(({ route }) => route === "passed");
  const wrong = passes.filter(({ ruling }) => ruling?.isRight === false);
  return wrong.length > Math.max(2, maxError * passes.length) ? (wrong[0]?.number ?? 0) : 0;
}

export function standingOf(history: History, maxError: number): Standing {
  const audits = history.reviewed.flatMap(({ route, number, maxError, ruling, auditShare = 1 }) =>
    route === "audit" ? { number, maxError, auditShare, isRight: ruling?.isRight === true } : [],
  );
  const findings = findingsOf(audits);
  const change = Math.max(findings.change, firstOfTooMany(history, maxError));
  const isCurrent = ({ number }: Assessed): boolean => number >= change;
  const [reviewed, recent] = [history.reviewed.filter(isCurrent), history.recent.filter(isCurrent)];

  const cases = reviewed.flatMap(casesIn);
  const fits = new Map<Candidate["from"], Fit>();
  const fitFor = (kind: Candidate["from"]): Fit => {
    if (!fits.has(kind)) fits.set(kind, fit(cases.filter(({ from }) => from === kind)));
    return fits.get(kind) as Fit;
  };
  const confidenceOf: Standing["confidenceOf"] = ({ from, signals }) =>
    fitFor(from).chanceOf(signals);
  const evidence = reviewed.map((review): Evidence => {
    const [{ from, signals }, { isRight }] = [outputOf(review), review.ruling as Ruling];
    const leftOut = fitFor(from).leftOut({ signals, isRight });
    return { confidence: confidenceOf({ from, signals }), leftOut, isRight };
  });
  const tried = recent.flatMap(({ candidates }) => candidates.map(({ from }) => from));
  return {
    ...thresholdFor(evidence, recent.map(outputOf).map(confidenceOf), maxError),
    reviews: reviewed.length,
    hasChanged: change > 0,
    auditShare: findings.auditShare,
    confidenceOf,
    isUntried: (kind) =>
      Math.max(fitFor(kind).count, tried.filter((from) => from === kind).length) < TRIES,
  };
}
