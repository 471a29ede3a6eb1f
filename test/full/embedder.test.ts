import { expect, onTestFinished, test, vi } from "vitest";
import { alwaysPass, lessonBook, openStore, solve } from "../../src/index.js";
import { indexDocuments, search } from "../../src/research/index.js";
import { folderWith } from "../support/cli.js";

test("the local embedder recalls by meaning, and gives an unrelated task nothing", async () => {
  const store = await openStore(":memory:");
  const money = "Prices are stored in cents, so divide by 100.";
  for (const text of [
    money,
    "Timestamps are in UTC.",
    "Emails to customers end with our address.",
  ]) {
    await lessonBook(store).add(text);
  }
  const recall = async (task, embedder) =>
    (await solve(task, { store, lessons: { embedder }, actor: () => "a", critic: alwaysPass() }))
      .lessons;
  expect(await recall("What does the lamp cost in dollars?", "none")).toEqual([]);
  expect(await recall("What does the lamp cost in dollars?", "local")).toMatchObject([
    { text: money },
  ]);
  expect(await recall("Compose a limerick about an otter", "local")).toEqual([]);
  await store.close();
});

test("a search embeds its matches, and all other passages only if none has its words", async () => {
  const notes = Array.from({ length: 180 }, (_, at) => [`${at}.txt`, `Invoice ${at} was paid.`]);
  const folder = folderWith({ ...Object.fromEntries(notes), "pet.txt": "The kitten purrs." });
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  const unembedded = async () => (await indexDocuments(store, folder)).unembedded;
  const onNotice = vi.fn();
  const find = async (query) => (await search(store, query, { onNotice }))[0].text;
  expect(await unembedded()).toBe(181);

  expect(await Promise.all([find("invoice 77"), find("invoice 77")])).toEqual(
    Array(2).fill("Invoice 77 was paid."),
  );
  expect([await unembedded(), onNotice.mock.calls]).toEqual([131, []]);

  expect(await find("178")).toBe("Invoice 178 was paid.");
  expect(onNotice).toHaveBeenLastCalledWith(expect.stringMatching(/--embedder local embeds them/));

  expect(await find("a small cat")).toBe("The kitten purrs.");
  expect(onNotice).toHaveBeenLastCalledWith(expect.stringMatching(/are being embedded/));
  expect(await unembedded()).toBe(0);
});
