// The chance that an answer is right, as a logistic regression of people's verdicts on its signals.
import type { Signals } from "../core/assessment.js";
import { solverOf } from "../measure/linear.js";

/** Weak, as a signal spans only -1 to 1 and may still decide alone. */
const RIDGE = 0.1;
const MAX_STEPS = 25;

export interface Case {
  signals: Signals;
  isRight: boolean;
}

export interface Fit {
  count: number;
  chanceOf(signals: Signals): number;
  /** The chance that a fit without this case would give it (Rad and Maleki 2020). */
  leftOut(known: Case): number;
}

const chanceAt = (odds: number): number => 1 / (1 + Math.exp(-odds));

function inner(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] as number) * (b[at] as number);
  return total;
}

/** A signal that no case has counts for nothing. With no cases, every chance is a half. */
export function fit(cases: readonly Case[]): Fit {
  const names = [...new Set(cases.flatMap(({ signals }) => Object.keys(signals)))];
  const sometimes = names.filter((name) => cases.some(({ signals }) => !(name in signals)));
  const size = 1 + names.length + sometimes.length;
  const termsOf = (signals: Signals): number[] => {
    const terms = [1];
    for (const name of names) terms.push(signals[name] ?? 0);
    for (const name of sometimes) terms.push(name in signals ? 0 : 1);
    return terms;
  };
  const rows = cases.map(({ signals, isRight }) => ({ terms: termsOf(signals), isRight }));
  const weights = new Float64Array(size);

  const newtonStep = (): { solve: ReturnType<typeof solverOf>; moved: number } => {
    const slope = weights.map((weight) => -RIDGE * weight);
    const curve = new Float64Array(size * size);
    for (let i = 0; i < size; i++) curve[i * size + i] = RIDGE;
    for (const { terms, isRight } of rows) {
      const chance = chanceAt(inner(weights, terms));
      for (let i = 0; i < size; i++) {
        const term = terms[i] as number;
        (slope[i] as number) += term * (Number(isRight) - chance);
        for (let j = 0; j <= i; j++)
          (curve[i * size + j] as number) += term * (terms[j] as number) * chance * (1 - chance);
      }
    }
    const solve = solverOf(curve, size);
    const step = solve(slope);
    for (let i = 0; i < size; i++) (weights[i] as number) += step[i] as number;
    return { solve, moved: inner(step, step) };
  };
  let last = newtonStep();
  for (let steps = 1; steps < MAX_STEPS && last.moved > 1e-6; steps++) last = newtonStep();

  return {
    count: cases.length,
    chanceOf: (signals) => chanceAt(inner(weights, termsOf(signals))),
    leftOut({ signals, isRight }) {
      const terms = termsOf(signals);
      const odds = inner(weights, terms);
      const [chance, pull] = [chanceAt(odds), inner(terms, last.solve(terms))];
      const rest = Math.max(0.01, 1 - pull * chance * (1 - chance));
      return chanceAt(odds - (pull * (Number(isRight) - chance)) / rest);
    },
  };
}
