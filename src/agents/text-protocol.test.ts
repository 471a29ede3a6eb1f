import { expect, test } from "vitest";
import { readTurn } from "./text-protocol.js";

test.each([
  ["Action: Answer: 37", { answer: "37" }],
  ['Action: Final Answer: {"stock": 37}', { answer: '{"stock": 37}' }],
  ["**Action:**\n**Answer:** 37", { answer: "37" }],
  ["Action: None\n\nAnswer: 37\nin stock", { answer: "37\nin stock" }],
  // An answer after a real action, or after an invented result, is a guess.
  ["Action: stock {}\nAnswer: 37", { action: "stock {}" }],
  ["Action:\nObservation: 37\nAnswer: 37", { action: "" }],
])("the turn %j", (reply, turn) =>
  expect(readTurn(`Thought: Done.\n${reply}`)).toEqual({ thought: "Done.", ...turn }),
);
