import { difference, type Estimate, proportion } from "../measure/statistics.js";
import type { Experiment } from "../store/lesson-store.js";

/** The runs needed with a lesson, and again without it, before its effect is reported. */
export const MIN_RUNS = 10;

export interface Arm {
  runs: number;
  /** Those whose first trial passed. */
  passes: number;
  rate: Estimate;
}

/** What a lesson does to first trials, from the runs that showed or withheld it by a random draw. */
export interface Effect {
  finding: "helps" | "harms" | "unclear" | "too-thin";
  shown: Arm;
  withheld: Arm;
  /** The rate when shown, less the rate when withheld; null while the data is too thin. */
  difference: Estimate | null;
}

function armOf({ runs, passes } = { runs: 0, passes: 0 }): Arm {
  return { runs, passes, rate: proportion(passes, runs) };
}

export function effectOf(experiment?: Experiment): Effect {
  const [shown, withheld] = [armOf(experiment?.shown), armOf(experiment?.withheld)];
  if (Math.min(shown.runs, withheld.runs) < MIN_RUNS)
    return { finding: "too-thin", shown, withheld, difference: null };
  const gain = difference(shown.rate, withheld.rate);
  const finding = gain.low > 0 ? "helps" : gain.high < 0 ? "harms" : "unclear";
  return { finding, shown, withheld, difference: gain };
}
