import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { batch } from "../batch/index.js";
import { NODE_HOST } from "../host.js";
import {
  allOf,
  approval,
  exampleBook,
  lessonBook,
  matchesSchema,
  openStore,
  review,
  rubric,
  solve,
} from "../index.js";
import { runJob } from "../run/run-job.js";
import { solveJob } from "../run/solve-job.js";
import { scriptedActor, scriptedModel } from "../testing/index.js";
import { learningCurves } from "../viewer/learning.js";

async function setUp() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const run = (options) =>
    solve("Total the invoice", {
      store,
      runId: "r",
      actor: () => "12.5",
      critic: () => true,
      ...options,
    });
  return { store, run, decide: (decision) => review("r", { store, ...decision }) };
}

const DECISIONS = [{ accept: true }, { reject: "Give cents." }, { correct: "1250" }];

test.for(DECISIONS.flatMap((first) => DECISIONS.map((second) => [first, second])))(
  "%j stands, and %j after it is refused, whether the run waits or has ended",
  async ([first, second]) => {
    for (const critic of [approval(), () => true]) {
      const { run, decide } = await setUp();
      const options = { critic, strategy: "single" };
      await run(options);
      await decide(first);
      await expect(decide(second)).rejects.toThrow(/first review stands/);
      const { status, output } = await run(options);
      expect([status, output]).toEqual([
        first.reject ? "failed" : "passed",
        first.correct ?? "12.5",
      ]);
      await expect(decide({ ...second, trial: 1 })).rejects.toThrow(/first review stands/);
    }
  },
);

test("of two reviews at once, one is kept and the other is refused", async () => {
  for (const critic of [approval(), () => true]) {
    const { run, decide } = await setUp();
    await run({ critic });
    const settled = await Promise.allSettled([
      decide({ reject: "Give cents." }),
      decide({ accept: true }),
    ]);
    expect(settled.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  }
});

test("a review of an earlier draft does not answer the next", async () => {
  const { run, decide } = await setUp();
  const options = { actor: scriptedActor(["one", "two"]), critic: approval() };
  await run(options);
  await decide({ ...options, trial: 1, reject: "Say more." });
  await expect(decide({ trial: 1, accept: true })).rejects.toThrow(/not at that draft/);
  expect((await decide({ ...options, trial: 2, accept: true })).result.output).toBe("two");
});

test("a rejected draft never passes later, also if its run had stopped before it was judged", async () => {
  const { run, decide } = await setUp();
  await run({ critic: () => Promise.reject(new Error("Down")) });
  await decide({ reject: "Give cents." });
  expect(await run()).toMatchObject({ status: "failed", review: "reject" });
});

test("a batch that is run again gives the reviewed results", async () => {
  const { store } = await setUp();
  const outputs = async () => {
    const results = [];
    const options = { store, runId: "b", actor: () => "12.5", critic: () => true };
    for await (const result of batch([{ task: "a" }, { task: "b" }], options)) results.push(result);
    return results;
  };
  const [a, b] = await outputs();
  await review(a.runId, { store, correct: "1250" });
  await review(b.runId, { store, reject: "Give cents." });
  expect(await outputs()).toMatchObject([
    { status: "passed", basis: "human", output: "1250" },
    { status: "failed" },
  ]);
});

test.for([
  [{ reject: "No." }, true, [1, 0, 1]],
  [{ correct: "1250" }, true, [1, 0, 1]],
  [{ accept: true }, true, [1, 1, 0]],
  [{ accept: true }, false, [1, 1, 0]],
])("%j corrects the counts of a run whose critic said %s", async ([decision, passed, counts]) => {
  const { store, run, decide } = await setUp();
  const { id } = await lessonBook(store).add("Total the invoice with its tax.");
  const example = await exampleBook(store).add("Total the invoice again", "3");
  await run({ critic: () => passed, strategy: "single", lessons: { examples: 1 } });
  await decide(decision);
  for (const { uses, passes, failures } of [
    await lessonBook(store).get(id),
    await exampleBook(store).get(example.id),
  ])
    expect([uses, passes, failures]).toEqual(counts);
  expect((await learningCurves(store))[0].points[0].firstTrialPasses.value).toBe(counts[1]);
});

test("a review whose teaching was cut short is finished by the next, which is refused", async () => {
  const { store, run, decide } = await setUp();
  await run();
  vi.spyOn(store.examples, "edit").mockRejectedValueOnce(new Error("The disk is full"));
  await expect(decide({ correct: "1250" })).rejects.toThrow(/disk/);
  await expect(decide({ accept: true })).rejects.toThrow(/first review stands/);
  expect(
    (await exampleBook(store).list()).filter(({ status }) => status === "active"),
  ).toMatchObject([{ output: "1250" }]);
});

test.for([
  [{ type: "string", enum: ["paid", "due"] }, "paid", "dew", '"due"', "due"],
  [{ type: "string", enum: ["paid", "due"] }, "paid", '"dew"', "due", "due"],
  [{ type: "string", pattern: "^\\d+$" }, "1", "1.5", "12", "12"],
  [
    z.object({ cents: z.number().int() }),
    { cents: 1 },
    '{"cents": 1.5}',
    '{"cents": 2}',
    { cents: 2 },
  ],
  [z.object({ cents: z.number().int() }), { cents: 1 }, { euros: 1 }, { cents: 2 }, { cents: 2 }],
])("a correction must fit the run's schema (%#)", async ([schema, made, bad, good, kept]) => {
  for (const critic of [approval(), undefined]) {
    const { run, decide } = await setUp();
    const options = { schema, actor: () => made, critic };
    await run(options);
    await expect(decide({ correct: bad })).rejects.toThrow(/does not match the run's schema/);
    await decide({ correct: good });
    expect((await run(options)).output).toEqual(kept);
  }
});

test("a person's words are kept as they are, and a model's secret makes no example", async () => {
  vi.stubEnv("SHOP_TOKEN", "tok-9f8e7d6c5b4a");
  onTestFinished(() => vi.unstubAllEnvs());
  const { store, run, decide } = await setUp();
  await run({ actor: () => "Send tok-9f8e7d6c5b4a", lessons: { examples: 1 } });
  expect(await exampleBook(store).list()).toEqual([]);
  expect((await decide({ correct: "Use tok-9f8e7d6c5b4a" })).example.output).toBe(
    "Use tok-9f8e7d6c5b4a",
  );
});

const SHAPE = { type: "object", required: ["cents"] };
const critique = (score) =>
  JSON.stringify({ score, issues: score < 8 ? ["Give the total in cents."] : [] });

test.for([
  ["a check", () => ({ critic: ({ output }) => output.includes("cents") }), 1],
  ["a schema and a check", () => ({ critic: allOf(matchesSchema(SHAPE), () => true) }), 1],
  ["a schema", () => ({ critic: undefined, schema: SHAPE }), 0],
  ["matchesSchema", () => ({ critic: matchesSchema(SHAPE) }), 0],
  [
    "a model",
    () => ({ critic: rubric("Good"), criticModel: scriptedModel([critique(3), critique(9)]) }),
    0,
  ],
  [
    "a schema and a model",
    () => ({
      critic: allOf(matchesSchema(SHAPE), rubric("Good")),
      criticModel: scriptedModel([critique(9)]),
    }),
    0,
  ],
])("a pass by %s teaches only if that is the truth", async ([, options, taught]) => {
  const { store, run } = await setUp();
  const { status } = await run({
    actor: scriptedActor(['{"euros": 1}', '{"cents": 100}']),
    reflector: () => "Total the invoice in whole cents.",
    strategy: "reflexion",
    lessons: { examples: 1 },
    ...options(),
  });
  const active = (await lessonBook(store).list()).filter((lesson) => lesson.status === "active");
  expect([status, active.length, (await exampleBook(store).list()).length]).toEqual([
    "passed",
    taught,
    taught,
  ]);
});

test.for([
  "Understood.",
  "Noted, thanks!",
  "OK, I will keep that in mind.",
  "I apologize for the confusion. Thank you for the feedback.",
  "Entendido, gracias.",
  "Verstanden.",
])("%j is no lesson", async (said) => {
  const { store, run } = await setUp();
  await run({
    actor: scriptedActor(["a", "b"]),
    critic: ({ output }) => output === "b",
    reflector: () => said,
    strategy: "reflexion",
  });
  expect(await lessonBook(store).list()).toEqual([]);
});

test("nothing is withheld unless that is asked for", async () => {
  const { store, run } = await setUp();
  await lessonBook(store).import(
    '{"text": "Total the invoice in cents.", "uses": 500, "passes": 250}',
  );
  for (let n = 0; n < 30; n++) expect((await run({ runId: `${n}` })).lessons).toHaveLength(1);
});

test("a coding agent's turn cannot be reviewed", async () => {
  const { store, decide } = await setUp();
  const options = { store, runId: "r", actor: () => "a patch", critic: () => true };
  await runJob({ ...solveJob, name: "hook" }, "Mend it", options, NODE_HOST);
  await expect(decide({ accept: true })).rejects.toThrow(/coding agent's turn/);
});

test("a task that is nested without end is refused by name", async () => {
  const task = JSON.parse(`${"[".repeat(5000)}${"]".repeat(5000)}`);
  await expect(solve(task, { actor: () => "a", critic: () => true })).rejects.toThrow(
    /nested more than/,
  );
});
