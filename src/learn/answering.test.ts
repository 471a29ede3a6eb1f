import { expect, test } from "vitest";
import { isWorthAsking } from "./answering.js";

test.each([
  [0, 0, false],
  [1, 0, true],
  [4, 2, false],
  [8, 3, true],
  [2, 9, false],
])(
  "a model that mends %i of memory's answers and spoils %i is worth asking: %s",
  (wins, losses, isWorth) => {
    const withModel = [...Array(wins).fill(true), ...Array(losses).fill(false)];
    const alone = withModel.map((isRight) => ({ isRight: !isRight, lead: 0 }));
    expect(isWorthAsking([...withModel, true], [...alone, { isRight: true, lead: 1 }])).toBe(
      isWorth,
    );
  },
);
