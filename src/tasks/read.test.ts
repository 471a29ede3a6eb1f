import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { folderWith } from "../../test/support/cli.js";
import { csvLine } from "../system/csv-line.js";
import { allRows } from "./read.js";

async function read(text, options = {}, files = {}) {
  const notices = [];
  const path = join(folderWith({ "in/rows.csv": text, ...files }), "in/rows.csv");
  return {
    rows: await allRows(path, { ...options, onNotice: (notice) => notices.push(notice) }),
    notices,
  };
}

test("columns are the inputs and the answer's fields, read as their schemas say", async () => {
  const { rows, notices } = await read("Order ID,count,Is paid,zip,agent\n007,2,TRUE,01234,Ada\n", {
    inputSchema: z.object({ orderId: z.string(), count: z.number() }),
    schema: z.object({ zip: z.string(), isPaid: z.boolean(), note: z.string() }),
  });
  expect(rows).toMatchObject([
    {
      id: 1,
      task: { orderId: "007", count: 2 },
      answer: { zip: "01234", isPaid: true },
      knownFields: ["zip", "isPaid"],
    },
  ]);
  expect(notices).toEqual([expect.stringMatching(/no model is shown agent\./)]);
});

test("columns can be named, or put in a template", async () => {
  const text = "text,label,language\nHi,greeting,French\n";
  expect((await read(text, { taskColumn: "text", answerColumn: "label" })).rows).toMatchObject([
    { task: "Hi", answer: "greeting" },
  ]);
  expect((await read(text, { template: "{{text}} in {{ language }}" })).rows[0].task).toEqual({
    text: "Hi",
    language: "French",
  });
  await expect(read(text)).rejects.toThrow(/line 2 has no "task".*--task-column/);
  await expect(read(text, { taskColumn: "text", answerColumn: "lable" })).rejects.toThrow(
    /no column "lable"/,
  );
  await expect(read(text, { template: "{{txt}}" })).rejects.toThrow(/Correct \{\{txt\}\}/);
});

test("a file's column is a command only if the user says so", async () => {
  const text = "task,check\nPay,exit 0\n";
  const { rows, notices } = await read(text);
  expect([rows[0].check, notices]).toEqual([undefined, [expect.stringContaining("--run-checks")]]);
  expect((await read(text, { runChecks: true })).rows[0].check).toEqual(["exit 0"]);
});

test("a row's document is its text, or a file within the rows' folder", async () => {
  const files = { "in/docs/a.txt": "Total 12", "secret.txt": "private" };
  const { rows } = await read("task,document,draft\nSum,docs/a.txt,11\nSum,Total 5,\n", {}, files);
  expect(rows).toMatchObject([
    { documents: [{ name: "a.txt", text: "Total 12" }], draft: "11" },
    { documents: [{ text: "Total 5" }], draft: undefined },
  ]);
  await expect(read("task,document\nSum,../secret.txt\n", {}, files)).rejects.toThrow(/not within/);
});

test("whatever we write as CSV is read back as the same tasks and answers", async () => {
  let state = 7;
  const draw = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  const pieces = ["a", "=1+1", "-5", '"', ",", ";", "\n", "é", "日本", "@x", " b", "{}"];
  const cell = () =>
    `${Array.from({ length: draw(4) }, () => pieces[draw(pieces.length)])
      .join("")
      .trimStart()}z`;
  for (let round = 0; round < 30; round++) {
    const given = Array.from({ length: 1 + draw(6) }, () => [cell(), cell()]);
    const { rows } = await read([["task", "answer"], ...given].map(csvLine).join(""));
    expect(rows.map(({ task, answer }) => [task, answer])).toEqual(given);
  }
});

const TYPED = {
  inputSchema: z.object({ item: z.string().optional() }),
  schema: z.object({ total: z.number().nullable(), paid: z.boolean().optional() }),
};

test.each([
  ["12,5", 12.5],
  ["1.234,50 €", 1234.5],
  ["$1,234.50", 1234.5],
  ["１２", 12],
  ["", null],
])("the cell %j is the number %s", async (cell, total) => {
  expect((await read(`item;total\nlamp;${cell}\n`, TYPED)).rows[0].answer).toEqual({ total });
});

test.each([
  ["item,total\nlamp,#DIV/0!", /line 2 has the spreadsheet's error #DIV\/0! in "total"/],
  ["item,total\n#N/A,1", /error #N\/A in "item"/],
  ["item,total\nlamp,n/a", /"n\/a" where the schema wants a number/],
  ["item,total,paid\nlamp,1,yes", /"yes" where the schema wants true or false/],
  ["item,total\n,1", /empty task/],
  ["name,total\nlamp,1", /no "item".*a column for each input/],
])("%j is refused, with its cause", async (text, message) => {
  await expect(read(text, TYPED)).rejects.toThrow(message);
});
