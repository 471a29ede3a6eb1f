import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../test/support/cli.js";
import { hash } from "../core/hash.js";
import { equals, openStore, review, solve } from "../index.js";
import { scriptedModel } from "../testing/index.js";
import { learn } from "./index.js";

const rows = (count) =>
  Array.from({ length: count }, (_, at) => ({
    task: `Name the table for region r${at}`,
    answer: `r${at} archive`,
  }));
const promptOf = ({ messages }) => messages.at(-1).content;
const regionIn = (prompt) => /Task:\n"""\n.* (r\d+)/.exec(prompt)?.[1];

/** A simulated model, which is right only when its prompt matches `cue`. */
const modelNeeding = (cue) =>
  scriptedModel((request) => {
    const prompt = promptOf(request);
    if (/general lesson/.test(prompt)) return "End each table name with the word archive.";
    if (/instruction that was missing/.test(prompt)) return "Use plain spelling for tables.";
    return `${regionIn(prompt)}${cue.test(prompt) ? " archive" : ""}`;
  });

const newFile = () => join(folderWith(), "reflexion.memory.jsonl");
const linesOf = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("it adopts examples, and a run with no store passes by the file", async () => {
  const [file, model] = [newFile(), modelNeeding(/Answer: r/)];
  const report = await learn(rows(40), { model, file });
  expect(report).toMatchObject({
    adopted: true,
    chosen: "examples",
    heldOut: 13,
    baseline: { passes: 0 },
  });
  expect(linesOf(file)).toMatchObject({ 0: { kind: "settings", examples: 6 }, length: 41 });
  const result = await solve("Name the table for region r99", {
    model,
    critic: equals("r99 archive"),
    lessons: { file },
  });
  expect(result).toMatchObject({ status: "passed", bestTrial: 1 });

  const again = newFile();
  await learn(rows(40).reverse(), { model, file: again });
  expect(readFileSync(again, "utf8")).toBe(readFileSync(file, "utf8"));
});

test("it adopts a lesson that proves itself, and leaves other scopes' lines alone", async () => {
  const file = newFile();
  const other = { kind: "lesson", scope: "other", text: "Dates are in UTC." };
  writeFileSync(file, `${JSON.stringify(other)}\n`);
  const report = await learn(rows(40), { model: modelNeeding(/the word archive/), file });
  expect(report.candidates.map(({ name }) => name)).toEqual([
    "examples",
    "lessons",
    "instruction",
    "union",
  ]);
  expect(linesOf(file)).toEqual([
    other,
    { kind: "lesson", text: "End each table name with the word archive." },
  ]);
});

test("no held-out answer reaches a prompt, and a task that comes twice is not on both sides", async () => {
  const model = modelNeeding(/Answer: r/);
  const twice = [...rows(30), ...rows(30).map((row) => ({ ...row, task: row.task.toUpperCase() }))];
  const report = await learn(twice, { model, file: newFile(), methods: ["examples"] });
  expect(report.training + report.heldOut).toBe(30);
  const prompts = model.calls.map(promptOf);
  for (const region of prompts.map(regionIn))
    expect(prompts.join()).not.toContain(`${region} archive`);
});

test("with right or wrong alone, its own passes are the examples", async () => {
  const [file, model] = [newFile(), modelNeeding(/Answer: r|region r\d*[05]\n/)];
  const tasks = rows(60).map(({ task, answer }) => ({ task, expected: answer }));
  expect(
    await learn(tasks, { model, file, methods: ["examples"], strategy: "single" }),
  ).toMatchObject({ chosen: "examples" });
  expect(model.calls.map(promptOf).join()).not.toMatch(/expected/i);
});

test("it says that nothing helped, and writes nothing", async () => {
  const file = newFile();
  const report = await learn(rows(30), { model: modelNeeding(/never/), file });
  expect(report).toMatchObject({
    adopted: false,
    message: expect.stringMatching(/^Nothing helped/),
  });
  expect(existsSync(file)).toBe(false);
});

test("on a simulated model whose answers are noise, it adopts something in at most 5% of seeds", async () => {
  const file = newFile();
  let [adopted, tried] = [0, 0];
  for (let seed = 0; seed < 40; seed++) {
    const model = scriptedModel((request) => {
      const prompt = promptOf(request);
      const draw = Number.parseInt(hash([seed, prompt]).slice(0, 2), 16);
      return regionIn(prompt)
        ? `${regionIn(prompt)}${draw % 2 ? " archive" : ""}`
        : `Prefer spelling ${draw} for tables.`;
    });
    const report = await learn(rows(32), { model, file, seed, heldOut: 24 });
    adopted += Number(report.adopted);
    tried += report.candidates.length;
  }
  expect(tried).toBeGreaterThan(120);
  expect(adopted).toBeLessThanOrEqual(2);
}, 60_000);

test("a spent budget stops it, and the same call goes on with no call repeated", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const [file, model] = [newFile(), modelNeeding(/Answer: r/)];
  const options = { model, file, store, methods: ["examples"], concurrency: 1 };
  expect(await learn(rows(30), { ...options, budget: { tokens: 150 } })).toMatchObject({
    stopReason: "budget",
    adopted: false,
  });
  expect(await learn(rows(30), options)).toMatchObject({ adopted: true, usage: { calls: 20 } });
  expect(model.calls).toHaveLength(20);
});

test("from the journal it takes corrections and confirmed passes, and no rejected one", async () => {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const [file, model] = [newFile(), modelNeeding(/Answer: r/)];
  await expect(learn({ journal: store }, { model, file })).rejects.toThrow(/no task of the scope/);
  for (const [at, { task, answer }] of rows(31).entries()) {
    const output = at % 2 ? answer : "wrong";
    const { runId } = await solve(task, { store, actor: () => output, critic: equals(output) });
    if (at % 2 === 0)
      await review(runId, { store, ...(at === 30 ? { reject: "no" } : { correct: answer }) });
  }
  expect(await learn({ journal: store }, { model, file, store })).toMatchObject({
    adopted: true,
    training: 20,
  });
  expect(readFileSync(file, "utf8")).not.toContain("wrong");
  expect((await learn({ journal: store }, { model, file, store })).training).toBe(20);
});

test.each([
  [rows(5), /12 are needed/],
  [[...rows(20), { task: "Unjudged" }], /Task 21 has nothing to judge it by/],
  [["text"], /must be an object/],
])("tasks that cannot be used are refused before any call", async (tasks, message) => {
  await expect(learn(tasks, { model: scriptedModel([]), file: newFile() })).rejects.toThrow(
    message,
  );
});

test("a candidate must beat the memory in use, whose lines and comments stay", async () => {
  const file = newFile();
  const text =
    '# Agreed with legal\n{"kind":"lesson","text":"End each table name with the word archive."}\n';
  writeFileSync(file, text);
  const options = { file, methods: ["examples"] };
  const idle = await learn(rows(40), {
    ...options,
    model: modelNeeding(/the word archive|Answer: r/),
  });
  expect([idle.adopted, idle.baseline.passes, readFileSync(file, "utf8")]).toEqual([
    false,
    idle.heldOut,
    text,
  ]);
  expect((await learn(rows(40), { ...options, model: modelNeeding(/Answer: r/) })).adopted).toBe(
    true,
  );
  expect(readFileSync(file, "utf8").startsWith(text)).toBe(true);
});

test("a second learn has a report and a budget of its own, and gets no credit for the first one's examples", async () => {
  const store = await openStore(":memory:");
  const options = {
    store,
    file: newFile(),
    methods: ["examples"],
    model: modelNeeding(/Answer: r/),
  };
  const first = await learn(rows(40), options);
  const budget = { tokens: first.usage.inputTokens + first.usage.outputTokens + 100 };
  options.model.calls.length = 0;
  const second = await learn(rows(41), { ...options, budget });
  expect([first.adopted, second.adopted, second.stopReason]).toEqual([true, false, undefined]);
  for (const prompt of options.model.calls.map(promptOf))
    expect(prompt).not.toContain(`Answer: ${regionIn(prompt)} archive`);
  expect([await store.benches.get(first.learnId), await store.benches.get(second.learnId)]).toEqual(
    [first, second],
  );
  await store.close();
});

test("tasks that only a model would judge are refused before anything is spent", async () => {
  const model = modelNeeding(/./);
  const tasks = rows(20).map(({ task }) => ({ task }));
  await expect(learn(tasks, { model, file: newFile(), rubric: "Good" })).rejects.toThrow(
    /opinion teaches nothing/,
  );
  expect(model.calls).toEqual([]);
});

test("with a check alone, it solves no task that it cannot keep", async () => {
  const model = modelNeeding(/./);
  const long = rows(30).map(({ task }) => ({ task: `${task}0000\n${"and so on ".repeat(2100)}` }));
  const tasks = [...rows(90).map(({ task }) => ({ task })), ...long];
  const solved = [];
  const report = await learn(tasks, {
    model,
    file: newFile(),
    methods: ["examples"],
    heldOut: 10,
    cap: 25,
    critic: ({ output }) => output.endsWith("archive"),
    onProgress: ({ stage, done }) => stage.startsWith("Solving") && done > 0 && solved.push(stage),
  });
  expect([report.learned.examples, solved.length]).toEqual([25, 25]);
});
