import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agreement, choose, solve } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { decidingExamples } from "./enum-output.js";

const promptOf = ({ messages }) => messages.map(({ content }) => content).join("\n");

describe("choose", () => {
  async function chosen(replies, question) {
    const model = scriptedModel(replies);
    const actor = (_input, context) => choose(context, "pick", { prompt: "Which?", ...question });
    const result = await solve("task", { model, actor, critic: () => true });
    return { ...result, calls: model.calls };
  }

  test("gives the option, its place and the model's probability", async () => {
    const reply = { text: '"blue"', probability: 0.7 };
    const { output, calls } = await chosen([reply], { options: ["red", "red", "blue"] });
    expect(output).toEqual({ option: "blue", index: 2, probability: 0.7 });
    expect(calls[0].schema).toEqual({ type: "string", enum: ["red", "blue"] });
    expect(promptOf(calls[0])).toContain("red\nblue");
  });

  test.each(["Blue.", "**blue**", '{"choice": "BLUE"}', "```\nblue\n```"])(
    "reads %j, which has no probability",
    async (reply) => {
      const { output } = await chosen([reply], { options: ["red", "blue"] });
      expect(output).toEqual({ option: "blue", index: 1 });
    },
  );

  test("asks again for a reply that names no option, or could name two", async () => {
    const { output } = await chosen(["not us", "Us", "US"], { options: ["us", "US"] });
    expect(output.option).toBe("US");
    const { errorCode } = await chosen(["x", "y", "z"], { options: ["a", "b"] });
    expect(errorCode).toBe("unreadable");
  });

  test("long options are chosen by number", async () => {
    const options = ["A sentence. ".repeat(10), "None of these"];
    const { output, calls } = await chosen(["2"], { options });
    expect([output.option, calls[0].schema.enum]).toEqual(["None of these", ["1", "2"]]);
  });

  test("options that the instructions show are not listed again", async () => {
    const question = { instructions: "Say red or blue.", options: ["red", "blue"], isListed: true };
    const { calls } = await chosen(["red"], question);
    expect(promptOf(calls[0]).match(/blue/g)).toHaveLength(1);
    expect(calls[0].constantLength).toBe(question.instructions.length);
  });

  test("a lone option costs no call", async () => {
    expect((await chosen([], { options: ["only"] })).output).toEqual({ option: "only", index: 0 });
  });

  test.each([[[]], [["a", " "]], [[1, 2]], ["ab"]])("%j is refused as options", async (options) => {
    expect((await chosen([], { options })).message).toMatch(/"pick" needs `options`/);
  });
});

describe("an output that is an enum", () => {
  const retry = { strategy: "retry", budget: { trials: 5 }, critic: () => false };

  test("is never offered a value that has failed, and ends when all have", async () => {
    const model = scriptedModel(["b", "a", "c"]);
    const result = await solve("task", { ...retry, model, schema: z.enum(["a", "b", "c"]) });
    expect(model.calls.map(({ schema }) => schema.enum.join(""))).toEqual(["abc", "ac", "c"]);
    expect(result).toMatchObject({ status: "failed", stopReason: "gave-up" });
  });

  test.each([
    [{ enum: [1, 2, null] }, "2", 2],
    [{ type: "boolean" }, "False", false],
    [{ enum: ["1", "2"] }, "2", "2"],
    [z.enum(["a", "b"]).transform((text) => text.toUpperCase()), "b", "B"],
  ])("keeps the type of its values: %#", async (schema, reply, output) => {
    const model = scriptedModel(({ schema }) => (model.calls.length > 1 ? schema.enum[0] : reply));
    const { trials } = await solve("task", { ...retry, model, schema, budget: { trials: 2 } });
    expect(trials[0].output).toBe(output);
    expect(model.calls[1].schema.enum).not.toContain(reply.toLowerCase());
  });

  test("keeps a value that only lacks votes", async () => {
    const model = scriptedModel(["a", "a"]);
    const result = await solve("task", { model, schema: z.enum(["a", "b"]), critic: agreement() });
    expect([result.status, model.calls[1].schema.enum]).toEqual(["passed", ["a", "b"]]);
  });

  test("the examples that decide it are the nearest of each leading option", () => {
    const examples = [..."abbbcd"].map((output, at) => ({ id: `${output}${at}`, output }));
    const ids = (...given) => decidingExamples(...given).map(({ id }) => id);
    expect(ids(examples, [])).toEqual(["b1", "a0"]);
    expect(ids(examples, ["b"])).toEqual(["a0", "c4", "d5"]);
    expect(ids([examples[0], { id: "s", output: "a", isStanding: true }], [])).toEqual(["a0", "s"]);
  });
});

test("the actor, the critic and the reflector begin with the same documents", async () => {
  const model = scriptedModel(["one", '{"score": 2}', "Mistake: no", "two", '{"score": 9}']);
  const document = "A long report. ".repeat(20);
  await solve("task", { model, documents: [document], strategy: "reflexion" });
  const starts = model.calls.map((call) => promptOf(call).split(document)[0]);
  expect([model.calls.length, new Set(starts).size]).toEqual([5, 1]);
});
