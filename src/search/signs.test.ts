import { expect, test } from "vitest";
import { seeded } from "../../benchmarks/support.js";
import { sieve } from "./signs.js";
import { unitVector } from "./vectors.js";

test.each([50, 384])("the sieve keeps the near vectors of %i values, and few others", (length) => {
  const random = seeded(length);
  const noise = () => Array.from({ length }, () => random() - 0.5);
  const centre = noise();
  const near = Array.from({ length: 20 }, () =>
    unitVector(noise().map((value, at) => value / 2 + centre[at])),
  );
  const all = [...Array.from({ length: 2000 }, () => unitVector(noise())), ...near];
  const kept = sieve(unitVector(centre), all, (vector) => vector, 100);
  expect(near.filter((vector) => !kept.includes(vector))).toEqual([]);
  expect(kept.length).toBeGreaterThanOrEqual(100);
  expect(kept.length).toBeLessThan(250);
});
