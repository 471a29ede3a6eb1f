// The review page in a browser, on both kinds of store.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { exampleBook, openStore, review, solve, waiting } from "../../src/index.js";
import { picture } from "../support/pictures.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { chatServer } from "../support/server.js";
import { runAll, TEAMS, triage, triageModel } from "../support/tickets.js";
import { useViewer } from "../support/viewer.js";

const open = useViewer();
let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const HOSTILE = '<img src=x onerror="window.owned=1">';
const parcels = (count) =>
  Array.from({ length: count }, (_, at) => ({ task: `Parcel number ${at + 1}.` }));

async function withStore(location, work) {
  const store = await openStore(location);
  return work(store).finally(() => store.close());
}
const taught = (location) =>
  withStore(location, async (store) =>
    (await exampleBook(store).list())
      .map(({ task, output, status }) => `${task} ${output} ${status}`)
      .sort(),
  );
const pending = (location) =>
  withStore(location, async (store) => (await store.holds.decided()).length);
const soon = (read) => expect.poll(read, { timeout: 20_000 });

describe.each(["SQLite", "Postgres"])("on %s", (kind) => {
  const viewer = async (files) =>
    open(undefined, kind === "Postgres" ? await postgres.database() : undefined, files);

  test("labels take a key or two, and a slip is undone before it teaches", async () => {
    const { page, url, sees, store } = await viewer();
    const labels = [...TEAMS, HOSTILE, ...Array.from({ length: 20 }, (_, at) => `topic_${at}`)];
    await runAll(
      parcels(5),
      triage(store, {
        schema: { enum: labels },
        model: triageModel(() => "shipping"),
        concurrency: 1,
        budget: { trials: 1 },
      }),
    );
    await page.goto(`${url}#/review`);
    const at = (number) =>
      page.locator(".inputs pre").getByText(`Parcel number ${number}.`).waitFor();
    for (const text of ["5 waiting", "more reviews", HOSTILE]) await sees(text);
    await page.keyboard.press("2");
    await at(2);
    await sees("Corrected to billing");
    await page.keyboard.press("u");
    await at(1);
    await page.keyboard.press("Enter");
    await at(2);
    await page.keyboard.press("/");
    await page.keyboard.type("topic 17");
    await page.keyboard.press("Enter");
    await at(3);
    await page.keyboard.press("s");
    await at(4);
    await page.keyboard.press("r");
    await page.keyboard.press("Enter");
    await at(5);
    await page.keyboard.press("3");
    await sees("were skipped");
    expect(await taught(store)).toEqual([]);
    await soon(() => taught(store)).toEqual([
      "Parcel number 1. shipping active",
      "Parcel number 2. shipping retired",
      "Parcel number 2. topic_17 active",
      "Parcel number 4. shipping retired",
      "Parcel number 5. account active",
      "Parcel number 5. shipping retired",
    ]);
    await page.getByRole("button", { name: "Show the skipped ones" }).click();
    await at(3);
    await sees("Like examples");
  });

  test("a record is a form, beside its picture and PDF, and a bad correction is kept to be mended", async () => {
    const { page, url, sees, store, started } = await viewer();
    const schema = z.object({
      vendor: z.string(),
      total: z.number().max(1000),
      paid: z.boolean(),
      note: z.string().optional(),
      items: z.array(z.string()),
    });
    const draft = { vendor: "Acme", total: 12, paid: false, items: ["lamp"] };
    const documents = [
      { name: "scan.png", data: picture(1) },
      { name: "terms.pdf", data: Buffer.from("%PDF-1.4\n%%EOF\n") },
    ];
    const { runId } = await solve("Read the invoice", {
      store,
      schema,
      documents,
      maxError: 0.1,
      actor: () => draft,
      lessons: false,
    });
    await page.goto(`${url}#/review`);
    await soon(() =>
      page.getByAltText("scan.png").evaluate((image) => image.naturalWidth),
    ).toBeGreaterThan(0);
    const pdf = await fetch(new URL(await page.getByTitle("terms.pdf").getAttribute("src"), url));
    expect([pdf.headers.get("content-type"), await pdf.text()]).toEqual([
      "application/pdf",
      "%PDF-1.4\n%%EOF\n",
    ]);
    const total = page.getByLabel("total");
    for (const [text, problem] of [
      ["1,5", "total must be a number"],
      ["5000", "does not match the run's schema"],
    ]) {
      await total.fill(text);
      await total.press("Enter");
      await sees(problem);
    }
    await total.fill("120.5");
    await page.getByLabel("paid").selectOption("true");
    await page.getByRole("button", { name: "Accept" }).click();
    await sees("Nothing waits");
    page.removeAllListeners("console");
    started.child.kill();
    await started;
    const { events } = await withStore(store, ({ runs }) => runs.get(runId));
    expect(events.findLast(({ type }) => type === "run-end").result.output).toEqual({
      ...draft,
      total: 120.5,
      paid: true,
    });
  });

  test("two reviewers get different tasks, and one is told when theirs was answered elsewhere", async () => {
    const { page, another, url, sees, store } = await viewer();
    const [first] = await runAll(parcels(6), triage(store, { concurrency: 1 }));
    await page.goto(`${url}#/review`);
    await sees("Parcel number 1.");
    const second = await another();
    await second.goto(`${url}#/review`);
    for (const number of [5, 6]) {
      await second.getByText(`Parcel number ${number}.`).waitFor();
      await second.keyboard.press("Enter");
    }
    await second.getByText("4 tasks are with other reviewers").waitFor();
    await review(first.runId, { store, accept: true });
    for (const text of ["was answered or taken elsewhere", "Parcel number 2."]) await sees(text);
    await page.getByRole("link", { name: "Runs" }).click();
    await second.getByText("Parcel number 2.").waitFor();
  });

  test("decisions outlast a server that is killed, and one that cannot be reached", async () => {
    const { page, url, sees, store, started, serve } = await viewer();
    await runAll(parcels(3), triage(store, { concurrency: 1 }));
    await page.goto(`${url}#/review`);
    await sees("Parcel number 1.");
    await page.keyboard.press("Enter");
    await soon(() => pending(store)).toBe(1);
    page.removeAllListeners("console");
    started.child.kill("SIGKILL");
    await started;
    await page.keyboard.press("1");
    await sees("This browser keeps 1 decision");
    const again = await serve(new URL(url).port);
    expect(again.url).not.toBe(url);
    await page.goto(`${again.url}#/review`);
    await soon(async () => (await waiting({ store })).map(({ task }) => task)).toEqual([
      "Parcel number 3.",
    ]);
    await soon(() => taught(store)).toContain("Parcel number 2. billing active");
  });

  test("a named program goes on from a rejection", async () => {
    const server = await chatServer({
      actor: (prompt) => (/sorry/i.test(prompt) ? "We are sorry." : "No."),
    });
    const reply = {
      instruction: "Answer the customer.",
      model: "compat:actor",
      approval: true,
      strategy: "last-attempt",
    };
    const config = { baseUrl: server.options.baseUrl, programs: { reply } };
    const { page, url, sees, reflexion } = await viewer({
      "reflexion.config.json": JSON.stringify(config),
    });
    await reflexion(["run", "Where is my lamp?", "--program", "reply", "--run-id", "lamp"]);
    await page.goto(`${url}#/review`);
    await sees("Where is my lamp?");
    await page.keyboard.press("r");
    await page.keyboard.type("Say sorry / be kind");
    await page.keyboard.press("Enter");
    await sees("Nothing waits");
    await soon(() => page.getByLabel("Draft").inputValue()).toBe("We are sorry.");
    await page.keyboard.press("Enter");
    await soon(
      async () => (await reflexion(["runs", "show", "lamp", "--json"])).json().status,
    ).toBe("passed");
  });
});
