/**
 * Factors a symmetric, positive definite matrix, whose lower triangle is given row by row in a square
 * and is overwritten. The result solves `matrix · x = b`.
 */
export function solverOf(matrix: Float64Array, size: number): (b: ArrayLike<number>) => number[] {
  const at = (row: number, column: number): number => matrix[row * size + column] as number;
  for (let row = 0; row < size; row++)
    for (let column = 0; column <= row; column++) {
      let rest = at(row, column);
      for (let k = 0; k < column; k++) rest -= at(row, k) * at(column, k);
      matrix[row * size + column] =
        row === column ? Math.sqrt(Math.max(rest, 1e-9)) : rest / at(column, column);
    }
  return (b) => {
    const x = Array.from(b);
    for (let row = 0; row < size; row++) {
      for (let k = 0; k < row; k++) (x[row] as number) -= at(row, k) * (x[k] as number);
      (x[row] as number) /= at(row, row);
    }
    for (let row = size - 1; row >= 0; row--) {
      for (let k = row + 1; k < size; k++) (x[row] as number) -= at(k, row) * (x[k] as number);
      (x[row] as number) /= at(row, row);
    }
    return x;
  };
}
