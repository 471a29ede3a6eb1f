// Is the evidence among the top 5? No chat model takes part.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { openStore, type Store } from "reflexion-ts";
import { indexDocuments, type SearchOptions, search } from "reflexion-ts/research";
import { dataPath, rowsOf } from "../data.js";
import { printTable } from "../support.js";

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

/** Every question's paragraphs go into one pool, each as a file with its title as the heading. */
async function hotpot(): Promise<[Store, Question[]]> {
  type Row = {
    question: string;
    context: [string, string[]][];
    supporting_facts: [string, number][];
  };
  const rows = await rowsOf<Row>("qa/hotpot_distractor_sample100.json");
  const paragraphs = [...new Map(rows.flatMap(({ context }) => context))];
  const folder = ".cache/hotpot";
  mkdirSync(folder, { recursive: true });
  for (const [n, [title, sentences]] of paragraphs.entries()) {
    if (!existsSync(`${folder}/${n}.md`))
      writeFileSync(`${folder}/${n}.md`, `# ${title}\n\n${sentences.join("")}\n`);
  }
  const questions = rows.map(
    ({ question, supporting_facts }): Question => ({
      question,
      isFound: (found) =>
        supporting_facts.every(([title]) =>
          found.some(({ file }) => paragraphs[Number(basename(file, ".md"))]?.[0] === title),
        ),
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
for (const [name, load] of Object.entries({ FinanceBench: financeBench, HotpotQA: hotpot })) {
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
