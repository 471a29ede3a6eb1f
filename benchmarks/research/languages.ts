// Is a question's paragraph in the top 5, in each language of XQuAD? languages.ts DATA.
import { openStore } from "../../src/index.js";
import { indexDocuments, search } from "../../src/research/index.js";
import { printTable } from "../support.js";
import { folderOf, xquadParagraphs } from "./corpora.js";

const QUESTIONS = 100;
const rows: unknown[][] = [];
for (const language of ["en", "ru", "zh"]) {
  const paragraphs = xquadParagraphs(language);
  const folder = folderOf(
    `xquad/${language}`,
    paragraphs.map(({ context }, n) => [`${n}.txt`, context]),
  );
  const store = await openStore(":memory:");
  await indexDocuments(store, folder);
  const all = paragraphs.flatMap(({ qas }, n) => qas.map(({ question }) => ({ question, n })));
  let hits = 0;
  for (let at = 0; at < QUESTIONS; at++) {
    const { question, n } = all[Math.floor((at * all.length) / QUESTIONS)] as (typeof all)[number];
    hits += Number((await search(store, question)).some(({ file }) => file.endsWith(`/${n}.txt`)));
  }
  rows.push([language, `${hits} of ${QUESTIONS}`]);
  await store.close();
}
printTable([["Language", "Found"], ...rows]);
