// What the viewer says of runs that change, and of every job's outcome, on both kinds of store.
import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bench } from "../../src/bench/index.js";
import { approval, openStore, review, solve } from "../../src/index.js";
import { learn } from "../../src/learn/index.js";
import { verifyAnswer } from "../../src/research/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { FIXED, NODE_PROJECT, put, repository } from "../support/repository.js";
import { chatServer, HANG } from "../support/server.js";
import { useViewer } from "../support/viewer.js";

const open = useViewer();
let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const PASS = { actor: () => "a", critic: () => true };

describe.each(["SQLite", "Postgres"])("on %s", (kind) => {
  const viewer = async () =>
    open(undefined, kind === "Postgres" ? await postgres.database() : undefined);

  test("a patch's page says first what became of it", async () => {
    const { page, url, sees, store } = await viewer();
    const { fix, agent, path } = repository(NODE_PROJECT, { REFLEXION_STORE: store });
    const check = ["--check", "node --test test/sum.test.js", "--no-lessons"];
    const work = put("sum.js", FIXED) + put("sum.js.bak", "old") + put("test/sum.test.js", "");
    await fix(check, agent(work), "--run-id", "dry", "--dry-run", "--holdout", "true");
    await fix(
      check,
      agent(work + put(path("sum.js"), "exports.sum = null;\n")),
      "--run-id",
      "conflict",
    );
    await fix(check, agent(put("sum.js", FIXED)), "--run-id", "applied");
    for (const [id, words] of [
      ["applied", "Applied"],
      ["conflict", "In conflict"],
      ["dry", "Dry run"],
    ]) {
      await page.goto(`${url}#/run?id=${id}`);
      await page.locator(".card").first().getByText(words, { exact: false }).first().waitFor();
    }
    await page.goto(`${url}#/run?id=conflict`);
    await page
      .getByRole("heading", { name: /^in conflict The patch passed, but conflicts/ })
      .waitFor();
    await page.goto(`${url}#/run?id=dry`);
    await sees("Dry run");
    const rows = await page.locator("table.checks tbody tr").allInnerTexts();
    expect(rows).toEqual([
      expect.stringMatching(/exit 1.*1 passed, 1 failed.*exit 0.*2 passed/s),
      expect.stringMatching(/Holdout: true.*exit 0/s),
    ]);
    for (const text of [/sum\.js \+1 −1/, "(leftover)", "Protected files that were restored"])
      await sees(text);
  });

  test("an interrupted run says how to go on, and its page follows; the clock runs during a call", async () => {
    const { page, url, sees, click, reflexion } = await viewer();
    const server = await chatServer({ actor: ["1", HANG, "2", "3", "4", "5"] });
    const flags = ["--check", "grep -q 5", "--strategy", "retry", "--no-lessons", "--run-id", "r"];
    const running = reflexion(["run", "Count up", flags, server.flags]);
    await page.goto(`${url}#/run?id=r`);
    await sees("Trial 2");
    const time = page.locator(".facts div", { hasText: "Time" });
    await expect.poll(() => time.innerText(), { timeout: 5000 }).not.toBe(await time.innerText());
    running.child.kill("SIGTERM");
    await running;
    await sees("reflexion resume r");
    await click("link", "Runs");
    await click("button", "Failed");
    await sees("No run matches");
    await click("button", "Interrupted");
    await page.getByRole("row", { name: "interrupted Count up" }).getByRole("link").click();
    await sees("Interrupted before its end");
    await reflexion(["resume", "r", "--max-trials", "6"]);
    for (const text of ["Passed on trial 5", "5 of 6"]) await sees(text);
    expect(await page.title()).toBe("Count up (passed) · Reflexion");
  });

  test("a waiting run shows its draft, and a store that is made again is followed", async () => {
    const { page, url, sees, click, store } = await viewer();
    const options = { store, runId: "w", actor: () => "The draft", critic: approval() };
    await solve("Old task", options);
    await page.goto(`${url}#/run?id=w`);
    for (const text of ["The draft", /reflexion review w --trial 1 .*--accept/]) await sees(text);
    await review("w", { ...options, accept: true });
    await sees("A person accepted it");
    await click("link", "Lessons");
    await page.goto("about:blank");
    if (kind === "SQLite") rmSync(store, { recursive: true });
    else await query(store, "DROP SCHEMA reflexion CASCADE");
    await solve("New task", { ...PASS, store });
    await page.goto(url);
    await sees("New task");
    expect(await page.getByText("Old task").count()).toBe(0);
  });

  test("a bench agrees with its own table, lists every task, tells a false pass, and keeps its page when extended", async () => {
    const { page, url, sees, store } = await viewer();
    const rows = Array.from({ length: 210 }, (_, n) => ({
      id: `t${n}`,
      task: `Say ${n % 3}`,
      expected: n === 2 ? "other" : "ok",
    }));
    const model = scriptedModel(({ messages }) =>
      /Say [02]|Feedback/.test(messages[0].content) ? "ok" : "no",
    );
    const options = {
      store,
      model,
      runId: "b",
      check: "grep -q ok",
      strategies: ["last-attempt"],
      value: 1,
      roundCost: 0.25,
    };
    const { strategies } = await bench(rows.slice(0, 6), options);
    await page.goto(`${url}#/bench?id=b`);
    await sees(`Net value peaks at round ${strategies[0].economics.peak}:`);
    expect(await page.getByLabel("Dollars: cost per round").inputValue()).toBe("0.25");
    await page.getByLabel("Dollars: cost per round").fill("1.75");
    await sees("Net value peaks at round 1:");
    const { benchId } = await bench(rows, options);
    await page.reload();
    await sees("t5");
    expect(await page.getByText("t209").count()).toBe(0);
    await page.goto(`${url}#/bench?id=${encodeURIComponent(benchId)}`);
    await sees("t209");
    await page.getByRole("link", { name: "not solved" }).click();
    await sees("It passed the checks that the run could see, and is wrong.");
  });

  test("a citation marks only what bears out the claim that was clicked", async () => {
    const { page, url, sees, store } = await viewer();
    const text =
      "(in millions)\n\n| | 2024 |\n|---|---|\n| Net sales | $143,313 |\n| Goodwill | $143,290 |\n| Net income | $10,431 |\n| Inventories | $31,147 |";
    const answer =
      "Net sales were $143.3 billion [1]. Net income was $10,431 million [1]. Net income was $31,147 million [1].";
    await verifyAnswer(answer, {
      store,
      runId: "v",
      judge: "none",
      retriever: () => [{ file: "q1.pdf", page: 4, text }],
    });
    await page.goto(`${url}#/run?id=v`);
    for (const words of ["confirmed by code", "contradicted"]) await sees(words);
    const marks = [];
    for (const claim of await page.locator(".claim .cite").all()) {
      await claim.click();
      await page.locator("dialog table").waitFor();
      marks.push(await page.locator("dialog mark").allTextContents());
      await page.keyboard.press("Escape");
      await page.locator("dialog").waitFor({ state: "detached" });
    }
    expect(marks).toEqual([["$143,313"], ["$10,431"], []]);
  });

  test("search reads the whole task in any case, and Back finds the page, filter and place", async () => {
    const { page, url, sees, click, store: location } = await viewer();
    const store = await openStore(location);
    await solve(`Long ${"filler ".repeat(300)} ÜBER Straße`, { ...PASS, store });
    for (let n = 0; n < 100; n++) await solve(`Task number ${n}.`, { ...PASS, store });
    await store.close();
    await page.goto(url);
    await page.getByRole("searchbox").fill("über STRASSE");
    await sees("Long filler");
    await page.getByRole("searchbox").fill("number");
    await click("button", "Passed");
    await sees("Task number 99.");
    await click("button", "Older");
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(0);
    const link = page.getByRole("link", { name: "Task number 7." });
    await link.scrollIntoViewIfNeeded();
    const top = await page.evaluate(() => scrollY);
    await link.click();
    await sees("Passed on trial 1");
    await page.goBack();
    await link.waitFor();
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(top);
    expect([top > 0, await page.getByRole("searchbox").inputValue(), await page.title()]).toEqual([
      true,
      "number",
      "Runs · Reflexion",
    ]);
    await page.getByRole("button", { name: "Passed", pressed: true }).waitFor();
  });

  test("it shows what learn tried, why auto moved, and each scope's curve", async () => {
    const { page, url, sees, click, store, path } = await viewer();
    const model = scriptedModel(({ messages }) =>
      messages.at(-1).content.includes("Answer: ok") ? "ok" : "no",
    );
    const rows = Array.from({ length: 24 }, (_, n) => ({ task: `Label item ${n}`, answer: "ok" }));
    await learn(rows, {
      store,
      model,
      methods: ["examples"],
      heldOut: 12,
      file: path("memory.jsonl"),
    });
    for (let n = 0; n < 10; n++) {
      const critic = ({ trials }) => n >= 5 || trials.length > 0;
      const varying = scriptedModel((_, call) => `Answer ${call}`);
      await solve(`Task ${n}`, {
        store,
        runId: `r${n}`,
        model: varying,
        critic,
        lessons: { scope: "billing" },
      });
    }
    await page.goto(`${url}#/learning`);
    await page.getByRole("img", { name: "First trials that passed: 0%, 100%" }).waitFor();
    expect(await page.locator("section h2").allTextContents()).toEqual(["billing"]);
    await click("link", "Reports");
    await click("link", "Learn ·");
    await page.getByRole("row", { name: "examples chosen 12 of 12" }).waitFor();
    const opened = await openStore(store);
    const { move } = (await opened.runs.get("r0")).events.findLast(
      ({ type }) => type === "trial-start",
    );
    await opened.close();
    await page.goto(`${url}#/run?id=r0`);
    await sees(move.reason);
  });
});
