import { expect, test } from "vitest";
import { END, pick } from "./choose.js";

/** A model that knows the chances of the tokens after each start, and notes what it is asked. */
function predictor(chances) {
  const asked = [];
  const predict = async (written, next) => {
    asked.push(written.join(" "));
    return next.map((token) => chances[written.join(" ")][token] ?? 0);
  };
  return { asked, predict };
}

test("the model is asked only where the options part, and only their tokens count", async () => {
  const { asked, predict } = predictor({ "1 2": { 3: 0.03, 4: 0.01, 99: 0.96 } });
  const picked = await pick(
    [
      [1, 2, 3, 7, 8],
      [1, 2, 4],
    ],
    predict,
  );
  expect([picked, asked]).toEqual([{ index: 0, probability: 0.75 }, ["1 2"]]);
});

test("the likeliest option wins, though another's start is likelier", async () => {
  const { predict } = predictor({ "": { 1: 0.6, 2: 0.4 }, 1: { 3: 0.5, 4: 0.5 } });
  expect(await pick([[1, 3], [1, 4], [2]], predict)).toEqual({ index: 2, probability: 0.4 });
});

test("an option may be the start of another", async () => {
  const options = [[1, 2], [1]];
  expect((await pick(options, predictor({ 1: { 2: 0.2, [END]: 0.8 } }).predict)).index).toBe(1);
  expect((await pick(options, predictor({ 1: { 2: 0.8, [END]: 0.2 } }).predict)).index).toBe(0);
});

test("options that the model gives no chance share it equally", async () => {
  expect((await pick([[1], [2]], predictor({ "": {} }).predict)).probability).toBe(0.5);
});

test("above a temperature of 0 it draws by the chances, and a seed repeats its draw", async () => {
  const { predict } = predictor({ "": { 1: 0.8, 2: 0.2 } });
  const draws = () =>
    Promise.all(Array.from({ length: 500 }, (_, seed) => pick([[1], [2]], predict, 1, seed)));
  const first = await draws();
  expect(first.filter(({ index }) => index === 1).length / 500).toBeCloseTo(0.2, 1);
  expect(await draws()).toEqual(first);
});
