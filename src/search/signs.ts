// A first sieve for the nearest vectors: those whose values have the same signs. It takes a thirtieth of the work of a dot product.

const known = new WeakMap<Float32Array, Int32Array>();

function signsOf(vector: Float32Array): Int32Array {
  let signs = known.get(vector);
  if (signs) return signs;
  signs = new Int32Array(Math.ceil(vector.length / 32));
  for (let at = 0; at < vector.length; at++)
    if ((vector[at] as number) > 0) (signs[at >> 5] as number) |= 1 << (at & 31);
  known.set(vector, signs);
  return signs;
}

function differing(a: Int32Array, b: Int32Array): number {
  let count = 0;
  for (let at = 0; at < a.length; at++) {
    let bits = (a[at] as number) ^ (b[at] as number);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    count += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}

/** At least `count` items, in their order, among which nearly all of the nearest are. */
export function sieve<Item>(
  query: Float32Array,
  items: readonly Item[],
  vectorOf: (item: Item) => Float32Array,
  count: number,
): readonly Item[] {
  if (items.length <= count) return items;
  const own = signsOf(query);
  const tally = new Uint32Array(query.length + 1);
  const distances = items.map((item) => {
    const distance = differing(own, signsOf(vectorOf(item)));
    (tally[distance] as number)++;
    return distance;
  });
  let [limit, kept] = [-1, 0];
  while (kept < count) kept += tally[++limit] as number;
  return items.filter((_, at) => (distances[at] as number) <= limit);
}
