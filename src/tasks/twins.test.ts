import { expect, test } from "vitest";
import { firstTwins } from "./twins.js";

const OTHERS = ["birch", "cedar", "dune", "elm", "fern", "grove"].map(
  (word) => `Please route the ticket about ${word}`,
);

test.each([
  ["Please route the ticket about amber.", true],
  ["PLEASE  route the ticket about Amber", true],
  ["Route the ticket about amber", true],
  ["About amber: please route the ticket", true],
  ["Please route the ticket about heath", false],
  ["Please route the ticket about amber prices in Gdansk", false],
])("%j is a twin of the ticket about amber: %s", (text, isTwin) => {
  const firsts = firstTwins(["Please route the ticket about amber", text, ...OTHERS]);
  expect(firsts).toEqual([0, isTwin ? 0 : 1, 2, 3, 4, 5, 6, 7]);
});
