import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { folderWith } from "../../test/support/cli.js";
import { approval, exampleBook, lessonBook, openStore, program, review, solve } from "../index.js";
import { scriptedModel } from "../testing/index.js";

async function newStore() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  return store;
}
const passing = { actor: () => "ok", critic: () => true };
const shown = ({ examples = [] }) => examples.map(({ task }) => task);

test("an input is checked and may be given as text, and the instruction comes before it", async () => {
  const model = scriptedModel(() => '{"team":"a"}');
  const triage = program({
    name: "triage",
    instruction: "Name the team.",
    input: z.object({ message: z.string().min(3) }),
    output: z.object({ team: z.string() }),
    model,
  });
  expect((await triage.run({ message: "Late parcel" })).output).toEqual({ team: "a" });
  await triage.stream("Late parcel").result;
  expect(model.calls[1].messages).toEqual(model.calls[0].messages);
  expect(model.calls[0].messages.map(({ content }) => content)).toEqual([
    "Name the team.",
    expect.stringMatching(/^Answer with JSON.*Late parcel"\s*\}\n"""$/s),
  ]);
  await expect(triage.run({ message: "x" })).rejects.toThrow(/input schema.*message/s);
  expect(() => program({ name: "a", instructions: "x" })).toThrow(/instructions/);
  expect(() => program({})).toThrow(/needs a `name`/);
});

test("memory is kept by name and scope, and outlasts an edit of the instruction", async () => {
  const shared = { ...passing, store: await newStore(), lessons: { examples: 2 } };
  const run = (name, instruction, task, scope) =>
    program({ ...shared, name, instruction }).run(task, { scope });
  await run("a", "Label it.", "My card is late");
  expect(shown(await run("a", "Label it well.", "My card is lost"))).toEqual(["My card is late"]);
  expect(shown(await run("b", "Label it.", "My card is lost"))).toEqual([]);
  expect(shown(await run("a", "Label it.", "My card is lost", "acme"))).toEqual([]);
  expect(shown(await solve("My card is lost", shared))).toEqual([]);
});

test("without a name, an example of one instruction is no answer to another", async () => {
  const shared = { ...passing, store: await newStore(), lessons: { examples: 2 } };
  const run = (instructions, task) => solve(task, { ...shared, instructions });
  await run("Translate it into French.", "My card is late");
  expect(shown(await run("Translate it into German.", "My card is late"))).toEqual([]);
  expect(shown(await run("Translate it into French.", "My card is lost"))).toEqual([
    "My card is late",
  ]);
});

test("recall goes by the inputs, and not by a template's words or a shared document", async () => {
  const lookup = program({
    ...passing,
    name: "lookup",
    store: await newStore(),
    lessons: { examples: 2 },
    documents: ["The handbook of the warehouse, with all its shelves and rules."],
  });
  await lookup.run({ question: "copper kettle" });
  expect(shown(await lookup.run({ question: "woollen blanket" }))).toEqual([]);
  expect(shown(await lookup.run({ question: "steel kettle" }))).toEqual([
    '{"question":"copper kettle"}',
  ]);

  const options = {
    ...passing,
    store: await newStore(),
    lessons: { examples: 2 },
    template: "Find the warehouse shelf of {{item}}",
  };
  await solve({ item: "copper kettle" }, options);
  expect(shown(await solve({ item: "woollen blanket" }, options))).toEqual([]);
});

test("of a long document, a like one is shown the part that bears on the correction", async () => {
  const store = await newStore();
  const terms = Array.from(
    { length: 200 },
    (_, at) => `Clause ${at} holds until further notice.\n`,
  );
  const invoice = (vendor, total) =>
    [`${vendor}\nInvoice\nPage 1\n`, ...terms.toSpliced(120, 0, `Payable: ${total} euros\n`)].join(
      "",
    );
  const extract = program({ ...passing, name: "invoice", store, lessons: { examples: 1 } });
  const run = (...given) => extract.run("Extract the total", { documents: [invoice(...given)] });
  for (const [vendor, total] of [
    ["Acme Tools", 4711],
    ["Birch Catering", 815],
  ])
    await review((await run(vendor, total)).runId, { store, correct: `${total} euros` });
  const [task] = shown(await run("Acme Tools", 90));
  expect(task).toMatch(/^Acme Tools.*Payable: 4711/s);
  expect(task.length).toBeLessThan(2200);
});

test("a program within another shares its run, and keeps its own memory", async () => {
  const store = await newStore();
  const model = scriptedModel(() => "inner");
  const inner = program({ name: "inner", model, critic: () => true, lessons: { examples: 1 } });
  const outer = program({
    name: "outer",
    store,
    scope: "acme",
    lessons: { examples: 1 },
    actor: async ({ task }) =>
      (await inner.run(`${task} first`)).output + (await inner.run("Quite another")).output,
    critic: () => true,
  });
  expect(await outer.run("Do it")).toMatchObject({ output: "innerinner", usage: { calls: 2 } });
  const [{ runId }, ...others] = await store.runs.list();
  expect(others).toEqual([]);
  // So that removing the run with what it taught finds them all.
  expect((await exampleBook(store).list()).map((example) => example.runId)).toEqual([
    runId,
    runId,
    runId,
  ]);
  const kept = (await exampleBook(store).list()).map(({ scope, program, task }) => [
    scope,
    program,
    task,
  ]);
  expect(kept.sort()).toEqual([
    ["acme", "inner", "Do it first"],
    ["acme", "inner", "Quite another"],
    ["acme", "outer", "Do it"],
  ]);
});

test("another definition of the name goes on with a run, under the instruction that it began with", async () => {
  const store = await newStore();
  const model = scriptedModel(["one", "two"]);
  const define = (instruction, name = "reply") =>
    program({
      name,
      instruction,
      input: z.object({ to: z.string() }),
      model,
      critic: approval(),
      strategy: "last-attempt",
      store,
    });
  const { runId, stopReason } = await define("Be brief.").run({ to: "Ada" }, { scope: "acme" });
  expect(stopReason).toBe("waiting");
  await define("Be kind.").review(runId, { reject: "Too short" });
  expect(await define("Be kind.").resume(runId)).toMatchObject({
    output: "two",
    stopReason: "waiting",
  });
  expect(model.calls.map(({ messages }) => messages[0].content)).toEqual([
    "Be brief.",
    "Be brief.",
  ]);
  await expect(define("Be brief.", "other").resume(runId)).rejects.toThrow(
    /no run .* of the program other/,
  );
});

const WORDS =
  "amber birch cedar dune elm fern grove heath iris juniper kelp larch moss nettle oak pine quince reed sage thyme umber vine willow yew".split(
    " ",
  );

test("records are learned as standing examples: the same turns for every task, within the window", async () => {
  const file = join(folderWith(), "memory.jsonl");
  const model = scriptedModel(({ messages }) => {
    const [, item] = /Order (\w+)/.exec(messages.at(-1).content);
    return JSON.stringify({ item, ...(messages.length > 2 && { unit: "crate" }) });
  });
  const output = z.object({ item: z.string(), unit: z.string().optional() });
  const orders = program({ name: "orders", output, model, lessons: { file } });
  const rows = WORDS.map((item) => ({ task: `Order ${item}`, item, unit: "crate" }));
  expect(await orders.learn(rows, { methods: ["examples"] })).toMatchObject({
    adopted: true,
    heldOut: 10,
  });
  for (const { messages } of model.calls)
    expect(messages.slice(0, -1).map(({ content }) => content)).not.toContain(
      messages.at(-1).content,
    );
  expect(JSON.parse(readFileSync(file, "utf8").split("\n")[0])).toMatchObject({
    program: "orders",
    standing: 24,
  });

  const promptFor = async (task, options) => {
    await orders.run(task, options);
    return model.calls.at(-1).messages;
  };
  const [first, second] = [await promptFor("Order oak planks"), await promptFor("Order tea")];
  expect(first).toHaveLength(2 + 2 * 24);
  expect(first.slice(0, -1)).toEqual(second.slice(0, -1));
  const narrow = await promptFor("Order tea", {
    model: { ...model, contextWindow: async () => 700 },
    maxOutputTokens: 200,
  });
  expect(narrow.length).toBeLessThan(first.length);
  expect(narrow.slice(1)).toEqual(second.slice(1 - narrow.length));
  expect(narrow[1].role).toBe("user");
  expect((await orders.evaluate(rows.slice(0, 3))).remembered).toBe(3);
});

test("an export is a memory file, and a memory file can be imported", async () => {
  const [store, other, file] = [
    await newStore(),
    await newStore(),
    join(folderWith(), "memory.jsonl"),
  ];
  const whose = { program: "labels" };
  await exampleBook(store, whose).add("My card is late", "card_arrival");
  await lessonBook(store, whose).add("A late card is card_arrival.");
  writeFileSync(
    file,
    `{"kind":"settings","program":"labels","examples":1}\n${await exampleBook(store).export()}${await lessonBook(store).export()}`,
  );
  expect(
    await program({ ...passing, name: "labels", lessons: { file } }).run("The card is so late"),
  ).toMatchObject({
    examples: [{ output: "card_arrival" }],
    lessons: [{ text: "A late card is card_arrival." }],
  });
  expect(await exampleBook(other).import(readFileSync(file, "utf8"))).toMatchObject({
    added: 1,
    others: 1,
  });
  expect(await exampleBook(other).export()).toBe(await exampleBook(store).export());
});
