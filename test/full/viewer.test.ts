import { EventEmitter, once } from "node:events";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { plan, tool } from "../../src/agents/index.js";
import { bench } from "../../src/bench/index.js";
import { solve } from "../../src/index.js";
import { research } from "../../src/research/index.js";
import { scriptedModel } from "../../src/testing/index.js";
import { score } from "../support/server.js";
import { useViewer } from "../support/viewer.js";

const HOSTILE =
  '</script><img src=x onerror="window.owned=1"><!-- [a](javascript:owned=1) ![b](http://127.0.0.1:1/x)';

const viewer = useViewer();

const passedOnRetry = (store) =>
  solve(`Total the invoices ${HOSTILE}`, {
    ...{
      store,
      runId: "a/b?c#d",
      model: scriptedModel([`# first ${HOSTILE}`, `# second ${HOSTILE}`]),
    },
    critic: ({ trials }) =>
      trials.length > 0 || {
        passed: false,
        issues: [{ problem: `Wrong unit ${HOSTILE}`, severity: "critical" }],
      },
    reflectorModel: scriptedModel([
      `Divide by 100. ${HOSTILE}`,
      "Invoice amounts are in cents, as in <img src=x onerror=owned=1>.",
    ]),
  });

test("empty states help; runs appear live, and are searched and filtered by keyboard", async () => {
  const { page, url, sees, click, store } = await viewer();
  await page.goto(url);
  for (const tab of ["Lessons", "Examples", "Reports", "Runs"])
    await click("link", tab).then(() => sees(`No ${tab.toLowerCase()} yet`));
  const gate = new EventEmitter();
  const slow = solve("A slow task", {
    store,
    actor: () => once(gate, "open"),
    critic: () => false,
    strategy: "single",
  });
  await passedOnRetry(store);
  await sees(HOSTILE);
  await click("button", "Running");
  await page.getByText("Total the invoices").waitFor({ state: "detached" });
  await click("button", "All");
  await sees("Total the invoices");
  await page.keyboard.press("/");
  await page.keyboard.type("slow");
  await page.getByText("Total the invoices").waitFor({ state: "detached" });
  await page.getByRole("link", { name: "A slow task" }).press("Enter");
  await page.getByRole("heading", { name: "Running" }).waitFor();
  gate.emit("open");
  await slow.then(() => sees("Did not pass"));
});

test("a run tells its story, in the dark on a narrow screen, and as a file", async () => {
  const { page, url, sees, click, store, reflexion, path } = await viewer({
    colorScheme: "dark",
    viewport: { width: 360, height: 700 },
  });
  await passedOnRetry(store);
  await reflexion(["report", "a/b?c#d", "--out", "run.html"]);
  const story = async () => {
    for (const text of [
      "Passed on trial 2, judged by a check",
      `# first ${HOSTILE}`,
      "critical",
      "Divide by 100",
      "Lesson learned",
    ])
      await sees(text);
    await page.getByRole("img", { name: "Score by trial: 0, 10" }).waitFor();
    await click("button", "Changes");
    expect([
      await page.locator("del").textContent(),
      await page.locator("ins").textContent(),
    ]).toEqual(["first", "second"]);
    await click("button", "Markdown");
    await page.getByRole("heading", { name: `first ${HOSTILE}` }).waitFor();
    await page.getByText("Prompts and replies").first().click();
    await page.getByText("actor · scripted:model").click();
    await sees("Reply with the answer to the task alone.");
  };
  await page.goto(url);
  await click("link", "Total the invoices");
  await story();
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await click("button", "Switch between light and dark");
  expect(await background()).not.toBe(dark);

  await click("link", "Lessons");
  for (const text of ["<img src=x onerror=owned=1>", "Learned by itself", "run a/b?c#d"])
    await sees(text);
  await page.getByRole("searchbox").fill("nothing like it");
  await sees("No lesson matches");
  await page.goto(pathToFileURL(path("run.html")).href);
  await story();
});

test("a run shows its examples, and they have a page", async () => {
  const { page, url, sees, click, store } = await viewer();
  const options = { store, actor: () => HOSTILE, critic: () => true, lessons: { examples: 1 } };
  for (const state of ["texas", "ohio"]) await solve(`What is the capital of ${state}?`, options);
  await page.goto(url);
  await click("link", "capital of ohio");
  await page.getByText("Examples shown (1)").click();
  await sees("capital of texas");
  await click("link", "Examples");
  for (const text of ["1 use, 1 passed", HOSTILE]) await sees(text);
});

test("a citation opens its passage with the figure marked; tool and plan steps are shown", async () => {
  const { page, url, sees, click, store } = await viewer();
  const text = `Sales (in millions) ${HOSTILE}\n\n| | 2023 | 2024 |\n|---|---|---|\n| Net sales | 127,358 | 143,313 |`;
  const reply = `**Net sales** were $143.3 billion [1].\n\n${HOSTILE}`;
  await research("Sales?", {
    store,
    runId: "research",
    model: scriptedModel(() => reply),
    retriever: () => [{ file: "q1.pdf", page: 4, text }],
  });
  await page.goto(`${url}#/run?id=research`);
  await click("button", "Passage 1");
  await sees("q1.pdf, page 4");
  expect(await page.locator("dialog td mark").allTextContents()).toEqual(["143,313"]);
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });

  const model = scriptedModel([
    JSON.stringify({ steps: [{ task: "Look it up", criterion: "Found" }] }),
    "Action: look",
    "Answer: Found it",
    score(9),
  ]);
  await plan("Find it", {
    store,
    runId: "plan",
    model,
    critic: () => true,
    tools: { look: tool({ description: "", execute: () => `Seen ${HOSTILE}` }) },
  });
  await page.goto(`${url}#/run?id=plan`);
  await sees("1. Look it up");
  await page.getByText("1 trial of: Look it up").click();
  await sees(`Seen ${HOSTILE}`);
});

test("a bench leads from a cell to its runs, and presets the explorer; also as a file", async () => {
  const { page, url, sees, click, store, reflexion, path } = await viewer();
  const rows = ["easy", "hard", "never"].map((task) => ({
    id: `${task} ${HOSTILE}`,
    task,
    check: "grep -q ok",
  }));
  const model = scriptedModel(({ messages }) =>
    /easy|hard.*Feedback/s.test(messages[0].content) ? "ok" : "no",
  );
  await bench(rows, { store, model, runId: "b", strategies: ["single", "last-attempt"] });
  await reflexion(["report", "b", "--out", "bench.html"]);
  for (const address of [`${url}#/bench?id=b`, pathToFileURL(path("bench.html")).href]) {
    await page.goto(address);
    await sees("Too few tasks to tell");
    expect(await page.getByRole("img").count()).toBe(3);
    expect(await page.getByRole("slider", { name: "Starting quality" }).inputValue()).toBe("0.33");
    await page.getByRole("slider", { name: "Value of a result" }).press("Home");
    await page.getByRole("slider", { name: "Cost per round" }).press("End");
    await sees("Net value peaks at round 1:");
    await page.getByRole("row", { name: "last-attempt 2 of 3" }).getByRole("button").nth(2).click();
    await sees("last-attempt: Wrong → right (1)");
    await page
      .getByRole("row", { name: `hard ${HOSTILE}` })
      .getByRole("link")
      .last()
      .click();
    await sees("Passed on trial 2");
  }
  await page.goto(`${url}#/benches`);
  await sees("Your tasks · 3 tasks");
  await click("link", "Economics");
  await sees("Net value peaks at round 6");
});
