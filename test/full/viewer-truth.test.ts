// The viewer tells what people decided and what memory holds, on both kinds of store.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { bench } from "../../src/bench/index.js";
import {
  allOf,
  approval,
  exampleBook,
  openStore,
  program,
  review,
  solve,
} from "../../src/index.js";
import { verifyAnswer } from "../../src/research/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { picture } from "../support/pictures.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { FIXED, NODE_PROJECT, repository } from "../support/repository.js";
import { chatServer, HANG } from "../support/server.js";
import { answerAll, earn, taskIn, teamOf, tickets, triage } from "../support/tickets.js";
import { useViewer } from "../support/viewer.js";

const open = useViewer();
let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const PASS = { actor: () => "a", critic: () => true };

describe.each(["SQLite", "Postgres"])("on %s", (kind) => {
  const viewer = async (options, files) =>
    open(options, kind === "Postgres" ? await postgres.database() : undefined, files);

  test("Learning counts corrections and leaves out a bench, and a run and its example say who decided", async () => {
    const { page, url, sees, click, store } = await viewer();
    const form = {
      store,
      actor: () => "billing",
      schema: { type: "string" },
      lessons: { examples: 1 },
    };
    for (let n = 0; n < 10; n++)
      await solve(`Ticket from Zürich ${n}`, { ...form, runId: `r${n}` });
    for (const n of [6, 7, 8, 9]) await review(`r${n}`, { store, correct: "shipping" });
    const stop = new AbortController();
    const model = scriptedModel((_, call) => {
      if (call === 3) stop.abort();
      return "ok";
    });
    const rows = Array.from({ length: 8 }, (_, n) => ({ task: `Say ok ${n}`, expected: "ok" }));
    await bench(rows, {
      store,
      model,
      runId: "b",
      check: "true",
      strategies: ["auto+lessons"],
      concurrency: 1,
      signal: stop.signal,
    });
    const opened = await openStore(store);
    expect((await opened.runs.list({ batchId: "b" })).filter(({ hasMemory }) => hasMemory)).toEqual(
      [],
    );
    await opened.close();

    await page.goto(`${url}#/learning`);
    const chart = page.getByRole("img", { name: "First trials that passed: 100%, 20%" });
    for (const text of ["People corrected or rejected 4 runs", /A run cost .* at first/])
      await sees(text);
    expect((await chart.boundingBox()).width).toBeGreaterThan(450);
    await click("link", "Runs");
    await page.getByRole("searchbox").fill("zurich r9");
    await page
      .getByRole("row", { name: "corrected Ticket from Zürich 9" })
      .getByRole("link")
      .click();
    for (const text of [
      "A person corrected it",
      "failed by a person",
      "passed by a person",
      "shipping",
    ])
      await sees(text);
    await click("link", "Examples");
    await sees("Given by a person, in run r9");

    const approved = {
      ...form,
      schema: undefined,
      runId: "w",
      critic: allOf(() => true, approval()),
    };
    await solve("A notice", approved);
    await review("w", { store, reject: "Too short" });
    await page.goto(`${url}#/run?id=w`);
    for (const text of ["A person rejected it, and the run has yet to go on", "Too short"])
      await sees(text);
    const second = { ...approved, actor: () => "longer" };
    await solve("A notice", second);
    await review("w", { ...second, accept: true });
    await sees("A person accepted it");
    await click("link", "Examples");
    await sees("Given by a person, in run w");
  });

  test("Learning shows the shares with no person and no call, the audited error and the cost", async () => {
    const { page, url, sees, store: location } = await viewer();
    const store = await openStore(location);
    const options = triage(store, { program: "triage" });
    await earn(options);
    await answerAll(store);
    await store.close();
    await page.goto(`${url}#/learning`);
    for (const text of [
      "triage · default",
      "90% sure that at most 10%",
      /Error in [1-9]\d* audits/,
      "Cost of a task",
    ])
      await sees(text);
    await page.getByRole("img", { name: /^No person: \d+%, [1-9]\d%.*No call/ }).waitFor();
  });

  test("examples are paged and sorted, a file's too; one leads to the runs that saw it, and is retired", async () => {
    const line = { kind: "example", task: "The capital of Peru?", output: "Cusco" };
    const {
      page,
      url,
      sees,
      click,
      store: location,
      path,
      reflexion,
    } = await viewer(undefined, { "reflexion.memory.jsonl": JSON.stringify(line) });
    const store = await openStore(location);
    await exampleBook(store).import(
      Array.from({ length: 120 }, (_, n) =>
        JSON.stringify({ task: `Sum ${n}`, output: `${n}` }),
      ).join("\n"),
    );
    const lessons = { examples: 1, learn: false, file: path("reflexion.memory.jsonl") };
    const shown = async (runId) =>
      (await solve("The capital of Peru, please?", { ...PASS, store, runId, lessons })).examples;
    const [{ id }] = await shown("peru");
    await page.goto(`${url}#/examples`);
    await sees("1 to 50 of 121 examples");
    await click("button", "Next");
    await sees("51 to 100");
    await click("button", "Next");
    await sees("From reflexion.memory.jsonl");
    await click("button", "Oldest");
    await expect.poll(() => page.locator("article").first().innerText()).toContain("Cusco");

    await page.goto(`${url}#/run?id=peru`);
    await page.getByText("Examples shown (1)").click();
    await click("link", `Example ${id}`);
    await sees("1 to 1 of 1 example");
    await page.getByText("Runs that saw it").click();
    await page.getByRole("link", { name: "The capital of Peru, please?" }).waitFor();
    await click("button", /^Retire$/);
    await page.locator(".badge.retired").waitFor();
    expect(await shown("later")).toBeUndefined();
    await store.close();
    expect((await reflexion(["examples", "remove", id])).stdout).toMatch(
      /has it too, so it is still shown/,
    );
  });

  test("learn and eval lead to the rows won and lost, by field, and two evals are compared", async () => {
    const { page, url, sees, click, store, path, reflexion } = await viewer({
      viewport: { width: 360, height: 700 },
    });
    const orderOf = (task) => /\d+$/.exec(task)[0];
    const model = scriptedModel(({ messages }) => {
      const [prompt, task] = [
        messages.map(({ content }) => content).join(),
        taskIn(messages.at(-1).content),
      ];
      return JSON.stringify({
        order: orderOf(task),
        team: /Answer: /.test(prompt) || messages.length > 2 ? teamOf(task) : "none",
      });
    });
    const output = z.object({ order: z.string(), team: z.string() });
    const made = program({
      name: "triage",
      output,
      model,
      store,
      lessons: { file: path("memory.jsonl") },
    });
    const rows = (seed) =>
      tickets(24, seed).map(({ task }) => ({
        task,
        answer: { order: orderOf(task), team: teamOf(task) },
      }));
    await made.evaluate(rows(9), { runId: "before" });
    const { learnId } = await made.learn(rows(1), { methods: ["examples"], heldOut: 10 });
    await made.evaluate(rows(9), { runId: "after" });

    await page.goto(`${url}#/benches`);
    for (const text of ["adopted examples", "0 of 24 right", "scripted:model"]) await sees(text);
    await page.goto(`${url}#/bench?id=before`);
    await click("button", "order 0");
    await sees("Wrong rows (0)");
    await page.goto(`${url}#/bench?id=after`);
    await page.getByLabel("Compare with").selectOption("before");
    for (const text of ["won 24 and lost 0. That is more than chance", "team +24 −0"])
      await sees(text);

    await reflexion(["report", learnId, "--out", "learn.html"]);
    for (const address of [`${url}#/bench?id=${learnId}`, pathToFileURL(path("learn.html")).href]) {
      await page.goto(address);
      expect(
        (await page.getByRole("row", { name: "examples chosen" }).boundingBox()).height,
      ).toBeLessThan(50);
      await click("button", "team +10 −0");
      await sees("Won (10)");
      await click("link", "wrong none");
      await sees("Did not pass");
    }
  });

  test("a run shows its picture, a command names the store, and a killed run has its tokens", async () => {
    const { page, url, sees, click, store, reflexion } = await viewer();
    await solve("Describe it", {
      ...PASS,
      critic: approval(),
      store,
      runId: "p",
      documents: [{ name: "cat.png", data: picture(1) }],
    });
    await page.goto(`${url}#/run?id=p`);
    await expect
      .poll(() => page.getByAltText("cat.png").evaluate((image) => image.naturalWidth))
      .toBeGreaterThan(0);
    await sees(
      kind === "Postgres" ? /review p --trial 1 --store postgres:/ : "review p --trial 1 --accept",
    );
    const server = await chatServer({ actor: ["1", HANG] });
    const running = reflexion([
      "run",
      "Count up",
      "--check",
      "false",
      "--strategy",
      "retry",
      server.flags,
    ]);
    await expect.poll(() => server.requests.length, { timeout: 15_000 }).toBe(2);
    running.child.kill("SIGKILL");
    await click("link", "Runs");
    await page.getByRole("row", { name: /killed Count up .* [1-9]\d* / }).waitFor();
  });

  test("a gate's changes are in the working tree, and a turn that was sent back waits for no person", async () => {
    const { page, url, sees, click, store } = await viewer();
    const { reflexion, path, cwd } = repository(NODE_PROJECT, { REFLEXION_STORE: store });
    const write = (name, text) => writeFileSync(path(name), text);
    const check = ["--check", "node --test test/sum.test.js"];
    await reflexion(["init", "claude", check]);
    const hook = (name) =>
      reflexion(["hook", "claude"], {
        input: JSON.stringify({
          hook_event_name: name,
          session_id: "s",
          cwd,
          prompt: "Mend the sum",
        }),
      });
    await hook("UserPromptSubmit");
    write("sum.js", "exports.sum = null;\n");
    await hook("Stop");
    await page.goto(url);
    await click("button", "Waiting");
    await sees("No run matches");
    await click("button", "All");
    await page.getByRole("row", { name: "sent back" }).getByRole("link").click();
    for (const text of [
      "The agent was sent back to its work",
      "These changes are in the working tree",
    ])
      await sees(text);
    expect(await page.locator(".trial").count()).toBe(1);
    await click("link", "Review");
    await sees("Nothing waits");
    write("sum.js", FIXED);
    await reflexion(["gate", check, "--run-id", "g"]);
    await page.goto(`${url}#/run?id=g`);
    await sees("These changes are in the working tree");
  });

  test("claims are read as Markdown, mark their own sentence or row, and foreign citations are text", async () => {
    const { page, url, sees, store } = await viewer({ viewport: { width: 360, height: 500 } });
    const table =
      "| | 2024 |\n|---|---|\n| Basic earnings per share | $1.53 |\n| Diluted earnings per share | $1.53 |";
    const text = `${"Other matters are left out.\n\n".repeat(40)}The Board Approved A New Plant In Ohio.\n\n${table}`;
    const answer =
      "The board approved a new plant in Ohio [1]. **Diluted** earnings per share were $1.53 [7].";
    await verifyAnswer(answer, {
      store,
      runId: "v",
      judge: "none",
      retriever: () => [{ file: "q1.pdf", page: 4, text }],
    });
    await page.goto(`${url}#/run?id=v`);
    await sees("in Ohio [1]. Diluted");
    expect(await page.locator(".claim strong").innerText()).toBe("Diluted");
    const marked = [];
    for (const cite of await page.locator(".claim .cite").all()) {
      await cite.click();
      marked.push(await page.locator("dialog :is(tr, p):has(mark)").innerText());
      expect((await page.locator("dialog h2").boundingBox()).y).toBeGreaterThan(0);
      await page.keyboard.press("Escape");
      await page.locator("dialog").waitFor({ state: "detached" });
    }
    expect(marked).toEqual([
      expect.stringMatching(/^The Board Approved/),
      expect.stringMatching(/^Diluted/),
    ]);
  });
});

test("Economics names a value that it cannot take, and goes back to a bench's rounds", async () => {
  const { page, url, sees, click, store } = await open();
  await bench(
    [
      { task: "a", check: "true" },
      { task: "b", check: "false" },
    ],
    { store, model: scriptedModel(() => "x"), runId: "b", strategies: ["retry"] },
  );
  await page.goto(`${url}#/bench?id=b`);
  const quality = page.getByLabel("Percent: starting quality");
  for (const text of ["150", "-5"]) {
    await quality.selectText();
    await quality.pressSequentially(text);
    await quality.blur();
    await sees("Give a number from 0 to 100. Until then, 50% holds.");
  }
  await quality.fill("20");
  await click("button", "Back to the measured rounds");
  await sees("From the rounds that were measured.");
});
