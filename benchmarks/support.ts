export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** In milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function printTable(rows: readonly (readonly unknown[])[]): void {
  const [head = [], ...body] = rows;
  for (const row of [head, head.map(() => "---"), ...body]) console.log(`| ${row.join(" | ")} |`);
  console.log();
}

/** Repeatable draws from 0 up to 1. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
