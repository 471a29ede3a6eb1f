// Is the evidence among the top 5? No chat model takes part.
import { basename } from "node:path";
import { openStore, type Store } from "reflexion-ts";
import { indexDocuments, type SearchOptions, search } from "reflexion-ts/research";
import { dataPath, rowsOf } from "../data.js";
import { printTable } from "../support.js";
import { hotpot } from "./corpora.js";

interface Question {
  question: string;
  isFound(found: { file: string; page: number }[]): boolean;
}

async function indexed(folder: string): Promise<Store> {
  const store = await openStore(":memory:");
  await indexDocuments(store, folder);
  return store;
}

async function financeBench(): Promise<[Store, Question[]]> {
  type Row = { question: string; evidence: { doc_name: string; evidence_page_num: number }[] };
  const rows = await rowsOf<Row>("finance/financebench/data/financebench_open_source.jsonl");
  const questions = rows.map(
    ({ question, evidence }): Question => ({
      question,
      // Its pages count from 0.
      isFound: (found) =>
        found.some(({ file, page }) =>
          evidence.some(
            (each) =>
              basename(file, ".pdf") === each.doc_name && page === each.evidence_page_num + 1,
          ),
        ),
    }),
  );
  return [await indexed(dataPath("finance/financebench/pdfs")), questions];
}

async function hotpotQa(): Promise<[Store, Question[]]> {
  const { rows, folder, filesOf } = await hotpot();
  const questions = rows.map(
    (row): Question => ({
      question: row.question,
      isFound: (found) => filesOf(row).every((each) => found.some(({ file }) => file === each)),
    }),
  );
  return [await indexed(folder), questions];
}

const ways: Record<string, SearchOptions> = {
  Default: {},
  "Full text alone": { embedder: "none" },
  "No inferred filters": { infer: false },
};
const table: unknown[][] = [["Data", ...Object.keys(ways)]];
for (const [name, load] of Object.entries({ FinanceBench: financeBench, HotpotQA: hotpotQa })) {
  const [store, questions] = await load();
  const row = [name];
  for (const options of Object.values(ways)) {
    let hits = 0;
    for (const { question, isFound } of questions)
      hits += Number(isFound(await search(store, question, options)));
    row.push(`${hits} of ${questions.length}`);
  }
  table.push(row);
  await store.close();
}
printTable(table);
