import { readFileSync } from "node:fs";
import { dataPath, rowsOf } from "../data.js";
import { type Item, type TaskSet, taskSet } from "./task-set.js";

const plain = (label: string): string => label.toLowerCase().replace(/^\W+|\W+$/g, "");

async function itemsOf(split: string): Promise<Item[]> {
  const rows = await rowsOf<{ text: string; category: string }>(`banking77/${split}.csv`);
  return rows.map(({ text, category }, index) => ({
    id: `${split}-${index}`,
    task: text.trim(),
    answer: category,
    isRight: (output) => plain(output) === plain(category),
  }));
}

export async function banking77(tests?: number): Promise<TaskSet> {
  const labels: string[] = JSON.parse(readFileSync(dataPath("banking77/categories.json"), "utf8"));
  const instructions = `Each task is a message from a bank's customer. Reply with the one of these labels that fits it best: ${labels.join(", ")}`;
  // The longest label has 12 tokens.
  const options = { instructions, maxOutputTokens: 16 };
  return {
    ...taskSet(options, await itemsOf("train"), await itemsOf("test"), 300, tests),
    embedder: "local",
  };
}
