import { expect, onTestFinished, test } from "vitest";
import { alwaysPass, equals, lessonBook, openStore, solve } from "../../index.js";
import { saysSomething, toAdvice } from "./advice.js";

async function newStore() {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  return store;
}

const recall = async (store, task) =>
  (await solve(task, { store, actor: () => "a", critic: alwaysPass() })).lessons.map(
    ({ text }) => text,
  );

test.each([
  "The query that passed was able to find the river.",
  "In the second attempt, the state was in lower case.",
  "I forgot to filter the rows.",
  "Check your work carefully.",
  "43",
])("%s is no lesson", (text) => {
  expect(saysSomething(toAdvice(text))).toBe(false);
});

test("a rule is kept, without the retelling before it", () => {
  expect(toAdvice("The query failed on Texas. Write names in lower case.")).toBe(
    "Write names in lower case.",
  );
});

test("pinned lessons are shown to any task, beyond the limit", async () => {
  const store = await newStore();
  const book = lessonBook(store);
  const texts = [
    "Amounts are in cents.",
    "Dates are in UTC.",
    "Skip deleted rows.",
    "Names are in lower case.",
  ];
  for (const text of texts) await book.update((await book.add(text)).id, { pinned: true });
  const { lessons } = await solve("Write a poem", { store, actor: () => "a", critic: equals("a") });
  expect(lessons.map(({ text }) => text).sort()).toEqual(texts.sort());
});

test.each([
  [
    "Teile den Betrag der Rechnung in der Abfrage durch hundert.",
    "Summiere den Betrag jeder Rechnung.",
    "Schreibe ein Gedicht über den Mond in der Nacht.",
  ],
  [
    "Divise le montant de la facture par cent dans la requête.",
    "Calcule le montant de chaque facture.",
    "Écris un poème sur la lune dans le ciel de la nuit.",
  ],
  [
    "Сумма заказа хранится в копейках.",
    "Посчитай сумму всех заказов.",
    "Напиши стихи о луне в море.",
  ],
  [
    "注文の金額はセントで保存されています。",
    "注文の金額を合計してください。",
    "月についての詩を書いてください。",
  ],
])("%s is recalled by its subject, and not by small words", async (lesson, like, unlike) => {
  const store = await newStore();
  await lessonBook(store).add(lesson);
  expect([await recall(store, like), await recall(store, unlike)]).toEqual([[lesson], []]);
});
