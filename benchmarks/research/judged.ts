// Both error rates on claims that people labelled: judged.ts DATA SPLIT SIZE [SET], with ../memory/serve.ts running.
import { readFileSync } from "node:fs";
import { solve } from "../../src/index.js";
import { citations } from "../../src/research/index.js";
import { dataPath, rowsOf } from "../data.js";
import { SERVED } from "../memory/model.js";
import { printTable, seeded } from "../support.js";

interface Labelled {
  answer: string;
  passage: string;
  isTrue: boolean;
}

const [split = "test", size = "100", only = ""] = process.argv.slice(3);

function summEdits(): Labelled[] {
  type Row = { doc: string; summary: string; label: number; split: string };
  return ["ectsum", "scitldr"]
    .flatMap((name): Row[] =>
      JSON.parse(readFileSync(dataPath(`claims/summedits_${name}.json`), "utf8")),
    )
    .filter((row) => (row.split === "test") === (split === "test"))
    .map(({ doc, summary, label }) => ({
      answer: summary,
      passage: doc,
      isTrue: Number(label) === 1,
    }));
}

async function wice(): Promise<Labelled[]> {
  type Row = { claim: string; evidence: string[]; label: string; meta: { id: string } };
  const rows = await rowsOf<Row>("claims/wice_claim_test_oracle_chunks.jsonl");
  return [...new Map(rows.toReversed().map((row) => [row.meta.id, row])).values()]
    .filter((_, index) => index % 5 > 0 === (split === "test"))
    .map(({ claim, evidence, label }) => ({
      answer: claim,
      passage: evidence.join("\n"),
      isTrue: label === "supported",
    }));
}

const table: unknown[][] = [
  ["Data", "Judge", "False ones caught", "True ones flagged", "Passed as partial"],
];
for (const [name, all] of Object.entries({ SummEdits: summEdits(), WiCE: await wice() })) {
  if (!name.includes(only)) continue;
  const random = seeded(1);
  const shuffled = all
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
  const sample = [false, true]
    .flatMap((label) =>
      shuffled.filter(({ isTrue }) => isTrue === label).slice(0, Number(size) / 2),
    )
    // A local model need not read a passage again for the next claim.
    .sort((a, b) => a.passage.localeCompare(b.passage));
  const flaggedByCode = new Set<Labelled>();
  for (const judge of ["none", "model"] as const) {
    const flagged = [0, 0];
    let partial = 0;
    for (const item of sample) {
      const { answer, passage, isTrue } = item;
      const critic = citations({
        sources: [{ n: 1, file: "source", page: 1, text: passage }],
        judge,
      });
      // A judge never overrules code, so it need not be asked about those.
      const { status, basis } = flaggedByCode.has(item)
        ? { status: "failed", basis: null }
        : await solve("Summarise.", {
            ...SERVED,
            draft: `${answer} [1]`,
            critic,
            strategy: "single",
          });
      if (status === "failed" && judge === "none") flaggedByCode.add(item);
      flagged[Number(isTrue)] = (flagged[Number(isTrue)] ?? 0) + Number(status === "failed");
      partial += Number(basis === "partial");
    }
    table.push([
      name,
      judge,
      ...flagged.map((count) => `${count} of ${sample.length / 2}`),
      partial,
    ]);
    console.error(table.at(-1));
  }
}
printTable(table);
