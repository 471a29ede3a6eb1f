/** One task, on average, if a run stops after this round. Round 1 is the first attempt. */
export interface Round {
  round: number;
  /** From 0 to 1: the chance that it is solved by then. */
  quality: number;
  /** Dollars spent by then. */
  cost: number;
  /** `quality` × the value of a solved task, less `cost`. */
  net: number;
}

export interface Economics {
  /** The round with the highest net value; of equals, the first. */
  peak: number;
  rounds: Round[];
}

export type Curve = readonly Pick<Round, "quality" | "cost">[];

export function netValue(curve: Curve, value: number): Economics {
  const rounds = curve.map(({ quality, cost }, index) => ({
    round: index + 1,
    quality,
    cost,
    net: quality * value - cost,
  }));
  const best = rounds.reduce((most, each) => (each.net > most.net + 1e-12 ? each : most));
  return { peak: best.round, rounds };
}

/** Each round after the first closes the share `closes` of the remaining gap, and each costs the same. */
export function assumedCurve(
  start: number,
  closes: number,
  roundCost: number,
  rounds: number,
): Curve {
  return Array.from({ length: rounds }, (_, index) => ({
    quality: 1 - (1 - start) * (1 - closes) ** index,
    cost: roundCost * (index + 1),
  }));
}
