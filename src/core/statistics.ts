/** For 95% intervals. */
const Z = 1.959963984540054;

export interface Estimate {
  value: number;
  /** The ends of its 95% interval. */
  low: number;
  high: number;
}

/** A share, with Wilson's interval. */
export function proportion(hits: number, total: number): Estimate {
  if (total === 0) return { value: 0, low: 0, high: 1 };
  const value = hits / total;
  const centre = (hits + Z ** 2 / 2) / (total + Z ** 2);
  const spread = (Z * Math.sqrt(total * value * (1 - value) + Z ** 2 / 4)) / (total + Z ** 2);
  return { value, low: Math.max(0, centre - spread), high: Math.min(1, centre + spread) };
}

/** `a` less `b`, with Newcombe's interval. `correlation` is that of paired samples. */
export function difference(a: Estimate, b: Estimate, correlation = 0): Estimate {
  const value = a.value - b.value;
  const reach = (x: number, y: number): number =>
    Math.sqrt(Math.max(0, x ** 2 + y ** 2 - 2 * correlation * x * y));
  return {
    value,
    low: value - reach(a.value - a.low, b.high - b.value),
    high: value + reach(a.high - a.value, b.value - b.low),
  };
}

/** The share of `a` that is true less that of `b`, where both are outcomes of the same tasks. */
export function pairedDifference(a: readonly boolean[], b: readonly boolean[]): Estimate {
  const total = a.length;
  const count = (outcomes: readonly boolean[]): number => outcomes.filter(Boolean).length;
  const [hitsA, hitsB] = [count(a), count(b)];
  const excess = total * count(a.map((hit, index) => hit && b[index] === true)) - hitsA * hitsB;
  const corrected = excess > 0 ? Math.max(0, excess - total / 2) : excess;
  const scale = Math.sqrt(hitsA * (total - hitsA) * hitsB * (total - hitsB));
  return difference(
    proportion(hitsA, total),
    proportion(hitsB, total),
    scale ? corrected / scale : 0,
  );
}
