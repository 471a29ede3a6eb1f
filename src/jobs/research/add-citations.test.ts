import { expect, test } from "vitest";
import { withFoundCitations } from "./add-citations.js";

const shown = [
  { n: 2, file: "a", page: 1, text: "Net sales were $143.3 billion. Returns are free." },
  { n: 5, file: "b", page: 1, text: "The firm has 1,200 staff." },
];

test.each([
  [
    "Sales were $143.3 billion. It has 1,200 staff.",
    "Sales were $143.3 billion [2]. It has 1,200 staff [5].",
  ],
  ["Returns are free.", "Returns are free [2]."],
  ["Sales were $9 billion.", "Sales were $9 billion [2, 5]."],
  ["Sending goods back is free.", "Sending goods back is free [2]."],
  ["Nobody knows.", "Nobody knows."],
  ["Sales were $143.3 billion [5].", "Sales were $143.3 billion [5]."],
  [
    "| What | Sum |\n|---|---|\n| Staff | 1,200 |",
    "| What | Sum |\n|---|---|\n| Staff | 1,200 [5] |",
  ],
])("%j is cited as %j", (answer, cited) =>
  expect(withFoundCitations(answer, shown, shown)).toBe(cited),
);
