import { expect, test } from "vitest";
import { againstBest, simulate, WORLDS } from "../support/worlds.js";

test.each(Object.entries(WORLDS))(
  "where %s, auto is near the best fixed strategy within 300 tasks",
  async (_, world) => {
    const { passes, cost } = await againstBest(world, 1);
    expect(passes).toBeGreaterThanOrEqual(0.9);
    expect(cost).toBeLessThanOrEqual(1.15);
  },
);

test("where only the stronger model helps, auto is near a strategy that always turns to it", async () => {
  const always = ({ escalateTo }) => ({ show: ["feedback"], model: escalateTo });
  const [auto, fixed] = [
    await simulate(() => 0.02, "auto", { strong: 0.6 }),
    await simulate(() => 0.02, always, { strong: 0.6 }),
  ];
  expect(auto.passes / fixed.passes).toBeGreaterThanOrEqual(0.9);
  expect(auto.each / fixed.each).toBeLessThanOrEqual(1.15);
});

test("where the stronger model is no better, auto soon stops paying for it", async () => {
  const world = WORLDS["a revision pays"];
  // A few lucky escalations move one seed's cost by a fifth, so the bound is on the mean.
  const seeds = [1, 2, 3, 4, 5, 6];
  let cost = 0;
  for (const seed of seeds) {
    const auto = await simulate(world, "auto", { strong: 0.3, seed });
    const fixed = await simulate(world, "last-attempt", { seed });
    expect(auto.passes / fixed.passes).toBeGreaterThanOrEqual(0.9);
    cost += auto.each / fixed.each / seeds.length;
  }
  expect(cost).toBeLessThanOrEqual(1.15);
});
