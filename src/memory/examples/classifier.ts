// Memory's own answer: a kernel ridge regression on a task's nearest examples (local learning, Bottou
// and Vapnik 1992). Nothing is trained ahead, so each new example counts at once.
import { solverOf } from "../../measure/linear.js";

/** More give no better answers on Banking77, and the time grows with their square. */
export const NEIGHBOURS = 64;
const RIDGE = 0.1;

const kernel = (likeness: number): number => Math.exp(2 * (likeness - 1));

/**
 * Each output's score, the highest first. They add up to about 1 near the examples, and to less far
 * from them. `likeness` is a cosine.
 */
export function classify<Point>(
  task: Point,
  neighbours: readonly { point: Point; output: string }[],
  likeness: (a: Point, b: Point) => number,
): [output: string, score: number][] {
  const { length } = neighbours;
  const points = neighbours.map(({ point }) => point);
  const matrix = new Float64Array(length * length);
  for (const [row, point] of points.entries()) {
    for (let column = 0; column < row; column++)
      matrix[row * length + column] = kernel(likeness(point, points[column] as Point));
    matrix[row * length + row] = 1 + RIDGE;
  }
  const weights = solverOf(matrix, length)(points.map((point) => kernel(likeness(task, point))));
  const scores = new Map<string, number>();
  for (const [at, { output }] of neighbours.entries())
    scores.set(output, (scores.get(output) ?? 0) + (weights[at] as number));
  return [...scores].sort(([, a], [, b]) => b - a);
}
