// Public questions, each set with a folder of the documents that it is asked of.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dataPath, rowsOf } from "../data.js";

interface Paragraph {
  context: string;
  qas: { id: string; question: string; answers: { text: string }[] }[];
}

export function xquadParagraphs(language: string): Paragraph[] {
  const { data } = JSON.parse(readFileSync(dataPath(`claims/xquad.${language}.json`), "utf8")) as {
    data: { paragraphs: Paragraph[] }[];
  };
  return data.flatMap((article) => article.paragraphs);
}

/** Writes each text to a file of that name, in a folder under .cache/. */
export function folderOf(name: string, files: [name: string, text: string][]): string {
  const folder = `.cache/${name}`;
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of files) writeFileSync(`${folder}/${file}`, text);
  return folder;
}

interface HotpotRow {
  _id: string;
  question: string;
  answer: string;
  context: [string, string[]][];
  supporting_facts: [string, number][];
}

/** Every question's paragraphs go into one pool, each as a file with its title as the heading. */
export async function hotpot(): Promise<{
  rows: HotpotRow[];
  folder: string;
  /** The files that hold a question's evidence. */
  filesOf(row: HotpotRow): string[];
}> {
  const rows = await rowsOf<HotpotRow>("qa/hotpot_distractor_sample100.json");
  const paragraphs = [...new Map(rows.flatMap(({ context }) => context))];
  const folder = folderOf(
    "hotpot",
    paragraphs.map(([title, sentences], n) => [`${n}.md`, `# ${title}\n\n${sentences.join("")}\n`]),
  );
  const fileOf = (title: string): string =>
    `${folder}/${paragraphs.findIndex(([each]) => each === title)}.md`;
  const filesOf = (row: HotpotRow): string[] => [
    ...new Set(row.supporting_facts.map(([title]) => fileOf(title))),
  ];
  return { rows, folder, filesOf };
}
