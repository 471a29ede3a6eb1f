import { expect, test } from "vitest";
import { explainRefusal, forEngine, placeReached } from "./alfworld-commands.js";

const MOVE = "move THING to PLACE";
const PUT = "put THING in/on PLACE";
const refused = (command, put = MOVE) => explainRefusal("Nothing happens.", command, put);

test.each([
  ["take saltshaker 1", "take THING from PLACE"],
  ["pick up the mug", "take THING from PLACE"],
  ["put mug 12 down", MOVE],
  ["go to the fridge", "go to PLACE"],
])("the refusal of %s gives its form", (command, form) => {
  expect(refused(command)).toContain(`Its form is "${form}"`);
});

test("a refused command of the right form is told what it needs", () => {
  expect(refused("take mug 12 from countertop 3")).toMatch(/empty hands\.$/);
  expect(refused("cool egg 1 with fridge 2")).toMatch(/must hold the thing/);
  expect(refused("put egg 1 in/on fridge 1", PUT)).toMatch(/open it if it is closed\.$/);
});

test("a refused action that is like no command is sent to the rules", () => {
  expect(refused("look for knife")).toMatch(/one of the forms in the rules/);
});

test("any other observation stays as it is", () => {
  expect(explainRefusal("You open the safe 1.", "open safe 1", MOVE)).toBe("You open the safe 1.");
});

test.each([
  ["put plate 1 on countertop 3", PUT, "put plate 1 in/on countertop 3"],
  ["Move egg 2 to fridge 1", PUT, "put egg 2 in/on fridge 1"],
  ["put egg 2 in/on fridge 1", MOVE, "move egg 2 to fridge 1"],
  ["move to fridge 1", MOVE, "move to fridge 1"],
  ["Take EGG 2 from fridge 1", PUT, "take egg 2 from fridge 1"],
  ["Go to the sofa 1.", PUT, "go to sofa 1"],
  ["**open safe 1** (it is closed)", PUT, "open safe 1"],
  ["`put an apple 2 in the armchair 1`", MOVE, "move apple 2 to armchair 1"],
  ["pick up the pen 3 from desk 1!", PUT, "take pen 3 from desk 1"],
  ["go to bed 1 and take pillow 2", PUT, "go to bed 1 and take pillow 2"],
])("%s reaches a game that says %s as %s", (action, put, command) => {
  expect(forEngine(action, put)).toBe(command);
});

test("a thing is taken from where the agent is, unless a place is named", () => {
  expect(forEngine("take pen 3", PUT, "desk 1")).toBe("take pen 3 from desk 1");
  expect(forEngine("take pen 3 from shelf 2", PUT, "desk 1")).toBe("take pen 3 from shelf 2");
  expect(forEngine("take pen 3", PUT)).toBe("take pen 3");
});

test("only a go to that worked moves the agent", () => {
  expect(placeReached("You arrive at loc 4.", "go to desk 1")).toBe("desk 1");
  expect(placeReached("Nothing happens.", "go to desk 9")).toBeUndefined();
  expect(placeReached("You open the safe 1.", "open safe 1")).toBeUndefined();
});
