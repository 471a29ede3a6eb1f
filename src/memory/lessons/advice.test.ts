import { expect, test } from "vitest";
import { toAdvice } from "./advice.js";

test.each([
  ['"Divide by 100."', "Divide by 100."],
  ['"The query returned [{"sum":1}], which is wrong. Divide by 100."', "Divide by 100."],
  ['"order" is reserved, as is "group"', '"order" is reserved, as is "group"'],
  ['"order" is reserved, so write "rank."', '"order" is reserved, so write "rank."'],
  ["Revise the task description to say when the shop opens.", ""],
  ["Clarify the prompt. Give the opening day.", "Give the opening day."],
  ["The right answers are sorted. This is tidy. The lesson is: Sort by name.", "Sort by name."],
  ["They all round.\nThe general lesson here is:\nRound to cents.", "Round to cents."],
  ["Use metres, as the right answers do, whereas the wrong answers use feet.", ""],
  ["The right ones have a unit, which the wrong ones lack. Give the unit.", "Give the unit."],
  ["Make the wrong answers of a quiz plausible.", "Make the wrong answers of a quiz plausible."],
  ["Say how long the lesson is.", "Say how long the lesson is."],
  ["Rewrite the query with a join.", "Rewrite the query with a join."],
])("the advice in %s", (reply, advice) => expect(toAdvice(reply)).toBe(advice));
