// How many sentences of PDFs set in columns are whole in one passage: columns.ts DATA.
// The sentences are those of each page's text in the order in which the file has it.
import { readFileSync } from "node:fs";
import { extractText } from "unpdf";
import { readDocument } from "../../src/documents/read.js";
import { dataPath } from "../data.js";
import { printTable } from "../support.js";

const letters = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z]/g, "");
const rows: unknown[][] = [];
for (const name of ["federal-register-2020-17221.pdf", "P14-1059.pdf"]) {
  const path = dataPath(`documents/${name}`);
  const { text: pages } = await extractText(new Uint8Array(readFileSync(path)));
  // A page's first and last run into its header and footer.
  const sentences = pages
    .flatMap((page) =>
      page
        .replace(/\s+/g, " ")
        .split(/(?<=[.:]\d{0,2}) (?=[A-Z\d•])/)
        .slice(1, -1),
    )
    .filter((sentence) => /^[A-Z]\S*( \S+){7,59}\.$/.test(sentence));
  const passages = (await readDocument(path)).pieces.map(({ text }) => letters(text));
  const broken = sentences.filter(
    (sentence) => !passages.some((text) => text.includes(letters(sentence))),
  );
  if (process.env.SHOW) console.error(broken.join("\n"));
  rows.push([name, `${sentences.length - broken.length} of ${sentences.length}`]);
}
printTable([["File", "Sentences that are whole"], ...rows]);
