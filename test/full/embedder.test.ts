import { expect, test } from "vitest";
import { alwaysPass, lessonBook, openStore, solve } from "../../src/index.js";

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
