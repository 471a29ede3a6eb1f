import { expect, test } from "vitest";
import { difference, pairedDifference, proportion } from "./statistics.js";

const ends = ({ low, high }) => [low, high].map((end) => Number(end.toFixed(4)));

// The expected ends are from statsmodels: proportion_confint and confint_proportions_2indep.
test("intervals agree with a reference", () => {
  expect(ends(proportion(81, 263))).toEqual([0.2553, 0.3662]);
  expect(ends(proportion(0, 20))).toEqual([0, 0.1611]);
  expect(ends(difference(proportion(56, 70), proportion(48, 80)))).toEqual([0.0524, 0.3339]);
});

test("pairing narrows an interval when the outcomes go together", () => {
  const first = (hits) => Array.from({ length: 50 }, (_, index) => index < hits);
  const paired = pairedDifference(first(35), first(25));
  expect(paired.value).toBeCloseTo(0.2);
  expect(paired.low).toBeGreaterThan(difference(proportion(35, 50), proportion(25, 50)).low);
});
