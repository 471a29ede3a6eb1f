// Is a question's paragraph in the top 5, in each language of XQuAD? languages.ts DATA.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { openStore } from "../../src/index.js";
import { indexDocuments, search } from "../../src/research/index.js";
import { dataPath } from "../data.js";
import { printTable } from "../support.js";

const QUESTIONS = 100;
const rows: unknown[][] = [];
for (const language of ["en", "ru", "zh"]) {
  const { data } = JSON.parse(readFileSync(dataPath(`claims/xquad.${language}.json`), "utf8")) as {
    data: { paragraphs: { context: string; qas: { question: string }[] }[] }[];
  };
  const paragraphs = data.flatMap((article) => article.paragraphs);
  const folder = `.cache/xquad/${language}`;
  mkdirSync(folder, { recursive: true });
  for (const [n, { context }] of paragraphs.entries()) writeFileSync(`${folder}/${n}.txt`, context);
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
