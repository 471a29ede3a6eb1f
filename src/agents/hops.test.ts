import { expect, test } from "vitest";
import { encyclopedia } from "../bench/datasets/encyclopedia.js";
import { solve } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { hops } from "./hops.js";

const BOOK = encyclopedia([
  ["Tarn Mill", ["Tarn Mill is a mill that Ada Roe built."]],
  ["Ada Roe", ["Ada Roe was a builder from Eastwick. She trained at Oak School."]],
  ["Oak School (Kent)", ["Oak School opened in 1802. It closed in 1911."]],
  ["Wind power", ["A mill can be turned by wind."]],
  ["Water power", ["A mill can be turned by a river."]],
]);
const promptOf = ({ messages }) => messages.at(-1).content;
const pagesOf = ({ trace }) => trace.map(({ action }) => action.slice("read ".length));
const ask = (question, answer, replies, strategy = "reflexion") => {
  const model = scriptedModel(replies);
  const critic = ({ output }) => output === answer;
  return solve(question, { model, actor: hops(BOOK, 6), critic, strategy }).then((result) => ({
    ...result,
    model,
  }));
};
const QUESTION = "In what year did the place open where the builder of Tarn Mill trained?";

test("named pages are read with no call, and a reflection adds the hop that is missing", async () => {
  const { trials, model } = await ask(QUESTION, "1802", ["1700", "1802"]);
  expect(trials.map(pagesOf)).toEqual([
    ["Tarn Mill", "Ada Roe"],
    ["Tarn Mill", "Ada Roe", "Oak School (Kent)"],
  ]);
  expect(trials[0].reflection).toMatch(
    /No page that was read has: .*open.*\nNext time: Read "Oak School/,
  );
  expect(promptOf(model.calls[1])).toContain("opened in 1802");
});

test("a retry knows nothing of the trial before", async () => {
  const { trials } = await ask(QUESTION, "1802", ["1700", "1802"], "retry");
  expect(pagesOf(trials[1])).toEqual(pagesOf(trials[0]));
});

test("where nothing is named, the model chooses among the titles that the search gave", async () => {
  const { trials, model } = await ask("What can a mill be turned by?", "wind", [
    "Wind power",
    "Water power",
    "wind",
  ]);
  expect(model.calls[0].schema.enum).toContain("Water power");
  expect(pagesOf(trials[0])).toEqual(["Wind power", "Water power"]);
});

test("a wrong answer that comes again gives way to another of the pages", async () => {
  const { output, model } = await ask(QUESTION, "1802", ["1911", "1911"]);
  expect([output, model.calls.length]).toEqual(["1802", 2]);
});

test("of yes and no, the one that was wrong is not given again", async () => {
  expect((await ask("Was Ada Roe the builder of Tarn Mill?", "yes", ["no"])).output).toBe("yes");
});

test("a sentence is cut down to what the question asks for", async () => {
  const { trials } = await ask(QUESTION, "1802", [
    "The place where the builder of Tarn Mill trained opened in 1802.",
  ]);
  expect(trials.map(({ output }) => output)).toEqual(["1802"]);
});

test("an answer that a further page does not change is cut down", async () => {
  const replies = ["Eastwick in Kent", "Eastwick in Kent", "Eastwick"];
  const { output, model } = await ask(
    "Where was the builder of Tarn Mill from?",
    "Eastwick",
    replies,
  );
  expect([output, model.calls[2].schema.enum]).toEqual(["Eastwick", ["Eastwick", "Kent"]]);
});
