// `maxError` through the library. test/support/confidence-suite.ts has what depends on the store.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { reviewRows } from "../src/batch/index.js";
import {
  approval,
  exampleBook,
  lessonBook,
  openStore,
  program,
  review,
  reviewReport,
  rubric,
  solve,
  waiting,
} from "../src/index.js";
import { scriptedCritic, scriptedModel } from "../src/testing/index.js";
import { folderWith } from "./support/cli.js";
import {
  answerAll,
  earn,
  runAll,
  TEAMS,
  taskIn,
  teamOf,
  tickets,
  triage,
  triageModel,
} from "./support/tickets.js";

async function newStore() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  return store;
}
const passesIn = (results) => results.filter(({ status }) => status === "passed");
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");
const labelled = (count, seed) =>
  tickets(count, seed).map(({ task }) => ({ task, answer: teamOf(task) }));

describe("a run that waits", () => {
  test("says how many reviews are needed, and a review ends it", async () => {
    const options = triage(await newStore());
    const first = await solve("My parcel is late", options);
    expect(first).toMatchObject({
      status: "unjudged",
      stopReason: "waiting",
      output: "shipping",
      confidence: 0.5,
    });
    expect(first.message).toMatch(/no reviews yet.* at most 10% takes at least 3\d more reviews/);
    const { result, example } = await review(first.runId, {
      store: options.store,
      correct: "billing",
    });
    expect(result).toMatchObject({ status: "passed", basis: "human", output: "billing" });
    expect(example).toMatchObject({ output: "billing", source: "human", mistake: "shipping" });
    expect(await solve("My parcel is late", { ...options, runId: first.runId })).toEqual(result);
    await expect(
      solve("My parcel is late", { ...options, maxError: undefined, runId: first.runId }),
    ).rejects.toThrow(/maxError/);
  });

  test("after a rejection, its next draft waits too, and only the first counts as a review", async () => {
    const model = scriptedModel(["shipping", "Try billing.", "billing"]);
    const options = triage(await newStore(), { model, strategy: "reflexion" });
    const { runId } = await solve("My parcel is late", options);
    const { result } = await review(runId, { ...options, reject: "It is about money." });
    expect(result).toMatchObject({ stopReason: "waiting", output: "billing" });
    await expect(review(runId, { ...options, accept: true, trial: 1 })).rejects.toThrow(
      /rejected already/,
    );
    expect((await review(runId, { ...options, accept: true })).result.status).toBe("passed");
    expect(await reviewReport({ store: options.store })).toMatchObject([
      { reviews: 1, waiting: 0 },
    ]);
  });

  test("passes when its batch is run again, if reviews of others have earned that, and calls nothing", async () => {
    const options = triage(await newStore(), { runId: "week" });
    const rows = tickets(120);
    expect(passesIn(await runAll(rows, options))).toEqual([]);
    await answerAll(options.store, teamOf, 60);
    const again = await runAll(rows, options);
    expect(options.model.calls).toHaveLength(120);
    expect(again.filter(({ basis }) => basis === "human")).toHaveLength(60);
    expect(again.filter(({ basis }) => basis === "confidence").length).toBeGreaterThan(30);
    // An audit is not drawn again.
    const audits = (await waiting({ store: options.store })).filter(({ why }) => /audit/.test(why));
    const third = await runAll(rows, options);
    expect(audits.length).toBeGreaterThan(5);
    for (const { runId } of audits)
      expect(third.find((each) => each.runId === runId).stopReason).toBe("waiting");
  });

  test("within another run, makes that wait, and teaches when it goes on", async () => {
    const store = await newStore();
    const inner = program({
      name: "inner",
      model: triageModel(),
      output: z.enum(TEAMS),
      maxError: 0.1,
      lessons: { embedder: "none" },
    });
    const outer = {
      store,
      runId: "outer",
      critic: () => true,
      actor: async (_, parent) => `To ${(await inner.run("A lost parcel", { parent })).output}`,
    };
    expect((await solve("Route it", outer)).stopReason).toBe("waiting");
    expect(await waiting({ store })).toMatchObject([
      { runId: "outer", program: "inner", task: "A lost parcel", output: "shipping" },
    ]);
    await reviewRows([{ runId: "outer", answer: "billing" }], { store });
    expect(await waiting({ store })).toEqual([]);
    expect(await reviewReport({ store })).toMatchObject([
      { program: "inner", reviews: 1, waiting: 0 },
    ]);
    expect((await solve("Route it", outer)).output).toBe("To billing");
    expect(await exampleBook(store, { program: "inner" }).list()).toMatchObject([
      { output: "billing", source: "human" },
    ]);
  });

  test("one that fails its critics is listed for a person too", async () => {
    const options = triage(await newStore(), { model: triageModel(() => "no idea") });
    const { runId, status } = await solve("My parcel", options);
    expect(status).toBe("failed");
    expect(await waiting({ store: options.store })).toMatchObject([{ runId }]);
    expect(await answerAll(options.store)).toMatchObject({ corrected: 1, problems: [] });
    expect(await waiting({ store: options.store })).toEqual([]);
  });

  test.each([
    [{ store: undefined }, /Pass a `store`/],
    [{ maxError: 5 }, /such as 0.05 for 5%/],
    [{ critic: approval() }, /Leave out one of them/],
  ])("bad options are refused: %o", async (more, message) => {
    await expect(solve("A parcel", triage(await newStore(), more))).rejects.toThrow(message);
  });
});

describe("the promise", () => {
  test.each([
    ["model", { model: triageModel(teamOf, "scripted:other") }],
    ["instruction", { instructions: "Name the right team." }],
    ["schema", { schema: { enum: [...TEAMS, "legal"] } }],
  ])("is withdrawn by another %s, and earned again", async (_, change) => {
    const options = triage(await newStore(), { program: "triage" });
    await earn(options);
    expect(passesIn(await runAll(tickets(20), { ...options, ...change }))).toEqual([]);
    await earn({ ...options, ...change }, 2);
    expect(
      passesIn(await runAll(tickets(20, 5), { ...options, ...change })).length,
    ).toBeGreaterThan(8);
  });

  test("is withdrawn when audits fail", async () => {
    const options = triage(await newStore());
    await earn(options);
    expect(passesIn(await runAll(tickets(40), options)).length).toBeGreaterThan(20);
    await answerAll(options.store, (task) => TEAMS[(TEAMS.indexOf(teamOf(task)) + 1) % 3]);
    const after = await runAll(tickets(20, 9), options);
    expect(passesIn(after)).toEqual([]);
    expect(after[0].message).toMatch(/since too many passes proved wrong/);
  });

  test("is withdrawn when people correct more passes than were allowed, and their accepting passes earns nothing", async () => {
    const options = triage(await newStore());
    await earn(options);
    const [{ reviews }] = await reviewReport({ store: options.store });
    const [first, ...rest] = passesIn(await runAll(tickets(40), options));
    await review(first.runId, { store: options.store, accept: true });
    expect(await reviewReport({ store: options.store })).toMatchObject([{ reviews }]);
    for (const { runId } of rest) await review(runId, { store: options.store, reject: "Wrong." });
    expect(await reviewReport({ store: options.store })).toMatchObject([{ threshold: null }]);
    expect(await lessonBook(options.store).list()).toEqual([]);
  });

  test.each([
    "Quelle heure est-il à Tokyo ?",
    "Write a poem on autumn leaves",
    "请问今天的天气怎么样",
  ])("does not cover an input unlike any seen: %s", async (task) => {
    const options = triage(await newStore());
    await earn(options);
    expect(await solve(task, options)).toMatchObject({
      stopReason: "waiting",
      message: expect.stringMatching(/unlike any/),
    });
  });

  test("is never earned by a model that is often wrong where nothing tells when", async () => {
    const options = triage(await newStore());
    const truth = (task) => (/[012]$/.test(task) ? "billing" : teamOf(task));
    for (let round = 1; round <= 5; round++) {
      const rows = tickets(60, round).map(({ task }) => ({
        task: task.replace(/\d+$/, (n) => n.replace(/\d(?=\d)/g, "x")),
      }));
      const passed = passesIn(await runAll(rows, options));
      const wrong = passed.filter(({ output, id }) => output !== truth(rows[id - 1].task));
      expect(wrong.length).toBeLessThanOrEqual(Math.max(2, 0.1 * passed.length));
      await answerAll(options.store, truth);
    }
  });

  test("with no probabilities and no set of outputs, samples that agree and values that stand in the input pass", async () => {
    const store = await newStore();
    const orderOf = (task) => ({ order: /\d+$/.exec(task)[0] });
    const model = scriptedModel(({ messages }, call) => {
      const task = taskIn(messages.at(-1).content);
      return JSON.stringify(/[01]$/.test(task) ? { order: `${call}x` } : orderOf(task));
    });
    const options = triage(store, { model, schema: z.object({ order: z.string() }) });
    for (const seed of [1, 2, 3]) {
      await runAll(tickets(50, 10 * seed), options);
      await answerAll(store, orderOf);
    }
    const rows = tickets(60, 77);
    const passed = passesIn(await runAll(rows, options));
    expect(passed.length).toBeGreaterThan(25);
    expect(
      passed.filter(({ output, id }) => output.order !== orderOf(rows[id - 1].task).order),
    ).toEqual([]);
    // A second sample is no longer paid for where the first is sure.
    expect(passed.filter(({ usage }) => usage.calls === 1).length).toBeGreaterThan(20);
  });

  test("a further sample that differs leaves the draft as it was, and is not judged", async () => {
    const critic = scriptedCritic([true]);
    const model = scriptedModel(["First.", "Second."]);
    const result = await solve(
      "Say it",
      triage(await newStore(), { model, critic, schema: undefined }),
    );
    expect(result).toMatchObject({ stopReason: "waiting", output: "First.", usage: { calls: 2 } });
    critic.assertDone();
  });

  test("a doubtful output goes to the stronger model, whose answer may pass", async () => {
    const store = await newStore();
    const escalateTo = triageModel(teamOf, "scripted:strong");
    const options = triage(store, {
      model: triageModel(() => "billing"),
      escalateTo,
      lessons: false,
    });
    await earn(options);
    const rows = tickets(30);
    const passed = passesIn(await runAll(rows, options));
    expect(passed.filter(({ output }) => output !== "billing").length).toBeGreaterThan(8);
    for (const { output, id } of passed) expect(output).toBe(teamOf(rows[id - 1].task));
  });
});

describe("memory", () => {
  test("narrows a long list when it is unsure, and takes a right answer from outside that", async () => {
    const store = await newStore();
    const labels = [...TEAMS, "legal", "press", "sales", "jobs"];
    for (const { task, answer } of labelled(60)) await exampleBook(store).add(task, answer);
    const model = scriptedModel(["legal"]);
    const result = await solve(
      "Please check my invoice and parcel, order 7",
      triage(store, { model, schema: { enum: labels } }),
    );
    expect(model.calls[0].schema.enum.toSorted()).toEqual(TEAMS.toSorted());
    expect(promptOf(model.calls[0])).toMatch(/Answer: billing/);
    expect(promptOf(model.calls[0])).toMatch(/Answer: shipping/);
    expect(promptOf(model.calls[0])).not.toMatch(/press/);
    expect(result.output).toBe("legal");
  });

  test.each([
    ["no schema", undefined, (team) => team],
    ["a record", z.object({ team: z.enum(TEAMS) }), (team) => ({ team })],
  ])("answers where outputs recur, with %s", async (_, schema, shape) => {
    const store = await newStore();
    const model = triageModel((task) =>
      schema ? JSON.stringify(shape(teamOf(task))) : teamOf(task),
    );
    const options = triage(store, { schema, model });
    for (const seed of [1, 2, 3, 4]) {
      await runAll(tickets(40, 10 * seed), options);
      await answerAll(store, (task) => shape(teamOf(task)));
    }
    const rows = tickets(20, 7);
    const free = passesIn(await runAll(rows, options)).filter(({ usage }) => usage.calls === 0);
    expect(free.length).toBeGreaterThan(8);
    for (const { output, id } of free) expect(output).toEqual(shape(teamOf(rows[id - 1].task)));
  });

  const defined = (more) => {
    const file = join(folderWith(), "memory.jsonl");
    const model = triageModel((task) => (task.includes("order") ? "billing" : "account"));
    return {
      file,
      model,
      made: program({
        name: "triage",
        output: z.enum(TEAMS),
        model,
        lessons: { file, embedder: "none" },
        ...more,
      }),
    };
  };

  test("`learn` lets it answer, and `learn` and `eval` give its score alone", async () => {
    const { file, made } = defined();
    const report = await made.learn(labelled(150), { methods: ["examples"], heldOut: 30 });
    expect(report).toMatchObject({ adopted: true, memoryAlone: 30, learned: { sure: 0 } });
    expect(JSON.parse(readFileSync(file, "utf8").split("\n")[0])).toMatchObject({
      kind: "settings",
      sure: 0,
    });
    expect(await made.evaluate(labelled(20, 5))).toMatchObject({
      right: 20,
      memoryAlone: { right: 20 },
      usage: { calls: 0 },
    });
    expect(await made.run("Write a poem on autumn leaves")).toMatchObject({
      output: "account",
      usage: { calls: 1 },
    });
  });

  test.each([
    ["mends", true],
    ["spoils", false],
  ])(
    "`learn` tries the model where memory is unsure, and finds that it %s",
    async (_, isBetter) => {
      // Only an order's last digit tells these apart.
      const truth = (task, isRight = true) =>
        /[02468]$/.test(task) === isRight ? "billing" : "shipping";
      const mixed = tickets(70, 3).map(({ task }) =>
        task.replace(/.*,/, "An invoice for a parcel,"),
      );
      const model = scriptedModel(({ messages }) => {
        const prompt = messages.at(-1).content;
        return prompt.includes("Answer:") ? truth(taskIn(prompt), isBetter) : "account";
      });
      const { learned } = await defined({ model }).made.learn(
        [...labelled(200), ...mixed.map((task) => ({ task, answer: truth(task) }))],
        { methods: ["examples"], heldOut: 30 },
      );
      expect(learned.sure > 0).toBe(isBetter);
      const shown = model.calls.map(promptOf).filter((prompt) => prompt.includes("Answer:"));
      // About eight of the held-out tasks are such.
      expect(shown.length).toBeGreaterThan(16);
      // No task was shown its own answer.
      for (const prompt of shown) expect(prompt.split(`${taskIn(prompt)}\n`)).toHaveLength(2);
    },
  );

  test("examples that are both in the file and in the store make no new task unfamiliar", async () => {
    const { made } = defined({ store: await newStore() });
    await made.learn(labelled(90), { methods: ["examples"], heldOut: 30, maxError: 0.1 });
    const { output, usage } = await made.run("Please check my parcel and courier, order 51234");
    expect([output, usage.calls]).toEqual(["shipping", 0]);
  });

  test("a program's answer column is not needed in a batch", async () => {
    const { made } = defined({ answerColumn: "team" });
    const file = join(folderWith({ "inbox.csv": "task\nA parcel" }), "inbox.csv");
    for await (const { status } of made.batch(file)) expect(status).toBe("passed");
    await expect(made.evaluate(file)).rejects.toThrow(/"team"/);
  });

  test("labelled rows supply the reviews, once each, and `eval` asks no person", async () => {
    const store = await newStore();
    const { made } = defined({ store, maxError: 0.1 });
    const learn = () => made.learn(labelled(150), { methods: ["examples"], heldOut: 30 });
    expect((await learn()).reviews).toMatchObject({ reviews: 150, needed: 0, waiting: 0 });
    expect((await learn()).reviews).toMatchObject({ reviews: 150 });
    const report = await made.evaluate([
      ...labelled(20, 5),
      { task: "Write a poem on autumn leaves", answer: "billing" },
    ]);
    expect(report).toMatchObject({ wrongPasses: 0, memoryAlone: { total: 21 } });
    expect(report.passes).toBeGreaterThan(15);
    expect(await waiting({ store })).toEqual([]);
    expect(await reviewReport({ store })).toMatchObject([{ total: { tasks: 150 } }]);
  });
});

describe("a judge", () => {
  /** It passes whatever is not rude, and likes an apology best. People want one. */
  const judge = () =>
    scriptedModel((request) => {
      const output = /Output:\n"""\n(.*)/.exec(promptOf(request))[1];
      return JSON.stringify({
        issues: [],
        score: /Go away/.test(output) ? 1 : /Sorry/.test(output) ? 10 : 8,
      });
    });
  const drafts = (count, seed) =>
    tickets(count, seed).map(({ task }, at) => {
      const draft = ["Sorry, we will look.", "Sorry about that.", "We will look.", "Go away."][
        at % 4
      ];
      return { task, draft, verdict: at % 4 < 2 ? "yes" : "No" };
    });
  const replies = (more) =>
    program({
      name: "replies",
      critic: rubric("It is kind."),
      budget: { trials: 1 },
      lessons: { embedder: "none", file: join(folderWith(), "m.jsonl") },
      seed: 1,
      ...more,
    });

  test("is scored against people's verdicts", async () => {
    const report = await replies({ model: judge() }).evaluate(drafts(20));
    expect(report).toMatchObject({
      right: 15,
      passes: 15,
      wrongPasses: 5,
      judging: { accepted: 10, wrongFails: 0, constant: { right: 10 } },
    });
    expect(report.message).toMatch(/^15 of 20 verdicts agree/);
    await expect(
      replies({ model: judge() }).evaluate([{ task: "a", draft: "b", verdict: "so-so" }]),
    ).rejects.toThrow(/yes or no/);
  });

  test("is shown people's verdicts on like outputs, and its passes are held to the threshold", async () => {
    const [store, model] = [await newStore(), judge()];
    const made = replies({ model, store, maxError: 0.1 });
    expect((await made.learn(drafts(120))).reviews.threshold).not.toBeNull();
    const report = await made.evaluate(drafts(40, 9));
    expect(report.wrongPasses).toBe(0);
    expect(report.passes).toBeGreaterThan(15);
    expect(promptOf(model.calls.at(-2))).toMatch(
      /How people judged[\s\S]*Output: We will look\.\nVerdict: Rejected/,
    );
    expect(await exampleBook(store, { program: "replies:judge" }).list()).toHaveLength(120);
  });
});

describe("rows of decisions", () => {
  test("a bad one is named, the rest go on, and the same rows may be given again", async () => {
    const options = triage(await newStore());
    const [a, b, c, d, e, f, g] = (
      await runAll(
        Array.from("abcdefg", (id) => ({ task: `A parcel ${id}` })),
        options,
      )
    ).map(({ runId }) => ({ runId }));
    const rows = [
      { ...a, answer: " Shipping " },
      { ...b, answer: "billing", trial: "1" },
      { ...c, accept: "x", output: "shipping" },
      { ...d, reject: true },
      { ...e, accept: "", answer: "" },
      { ...f, answer: "legal" },
      { ...f, accept: "yes", answer: "billing" },
      { ...f, accept: "billing" },
      { ...f, accept: true, trial: 2 },
      { ...f, answer: "#N/A" },
      { ...g, output: "billing" },
      { runId: "1.2E+11", accept: true },
      { accept: true },
    ];
    const done = await reviewRows(rows, { store: options.store });
    expect(done).toMatchObject({ accepted: 2, corrected: 1, rejected: 1, skipped: 1, toResume: 1 });
    const causes = [
      /^Row 6: .*schema/,
      /also rejects or changes/,
      /neither yes nor no/,
      /not at that draft/,
      /#N\/A/,
      /not the draft that waits/,
      /for a number/,
      /no runId/,
    ];
    expect(done.problems).toEqual(causes.map((cause) => expect.stringMatching(cause)));
    expect(await reviewRows(rows.slice(0, 5), { store: options.store })).toMatchObject({
      skipped: 5,
      problems: [],
    });
    const changed = [
      { ...a, answer: "billing" },
      { ...b, answer: "shipping" },
    ];
    expect((await reviewRows(changed, { store: options.store })).problems).toHaveLength(2);
  });

  test("the fields of a record can be corrected one by one", async () => {
    const schema = z.object({ order: z.string(), total: z.number() });
    const options = triage(await newStore(), {
      schema,
      model: triageModel(() => '{"order":"007","total":1}'),
    });
    const { runId } = await solve("Order 007 cost 1,234.50", options);
    await reviewRows([{ runId, "answer.order": "", "answer.total": "1,234.50" }], {
      store: options.store,
    });
    expect((await solve("Order 007 cost 1,234.50", { ...options, runId })).output).toEqual({
      order: "007",
      total: 1234.5,
    });
  });
});
