// Recall among 100,000 lessons in one scope, beside a plain FTS5 query. See docs/benchmarks.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import {
  alwaysPass,
  type Embedder,
  lessonBook,
  lessonMemory,
  openStore,
  solve,
} from "reflexion-ts";
import { resolveEmbedder } from "../../src/search/embedder.js";
import { median, printTable, seeded, timed } from "../support.js";

const LESSONS = 100_000;
const QUERIES = 100;

const random = seeded(7);
/** From 30,000 words with Zipf's frequencies, so that the commonest is in most lessons. */
const word = (): string =>
  `w${Math.floor(30_000 ** random()).toString(26)}x`.replace(/\d/g, (digit) =>
    "qrstuvwxyz".charAt(Number(digit)),
  );
const words = (count: number): string => Array.from({ length: count }, word).join(" ");
const lessons = Array.from({ length: LESSONS }, () => ({ text: words(14), task: words(20) }));
// Each query is part of one lesson's task, and some other words.
const queries = lessons.slice(0, QUERIES).map(({ text, task }) => ({
  wanted: text,
  query: `${task.split(" ").slice(0, 14).join(" ")} ${words(6)}`,
}));

const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
const store = await openStore(join(folder, "store.db"));
await lessonBook(store).import(lessons.map((lesson) => JSON.stringify(lesson)).join("\n"));

const plain = new DatabaseSync(join(folder, "plain.db"));
plain.exec("CREATE VIRTUAL TABLE lessons USING fts5(text, task, tokenize = porter); BEGIN");
const insert = plain.prepare("INSERT INTO lessons VALUES (?, ?)");
for (const { text, task } of lessons) insert.run(text, task);
plain.exec("COMMIT");
const select = plain.prepare(
  "SELECT text FROM lessons WHERE lessons MATCH ? ORDER BY rank LIMIT 3",
);

// Queries go through the real model. Lessons get random vectors, which take as long to scan.
const minilm = resolveEmbedder("local") as Embedder;
const embedder: Embedder = {
  id: "benchmark",
  embed: async (texts, controls) =>
    texts[0]?.includes("\n")
      ? texts.map(() => Float32Array.from({ length: 384 }, () => random() - 0.5))
      : minilm.embed(texts, controls),
};

/** Times a whole run, of which recall is all but a fraction of a millisecond. */
const through =
  (options: { embedder?: Embedder }) =>
  async (query: string): Promise<unknown[]> => {
    const memory = lessonMemory(store, { ...options, learn: false });
    const result = await solve(query, { actor: () => "", critic: alwaysPass(), lessons: memory });
    return result.lessons.map(({ text }) => text);
  };
const ways = {
  "Plain FTS5": async (query: string) =>
    select.all(query.replaceAll(" ", " OR ")).map(({ text }) => text),
  "Full text": through({}),
  Fused: through({ embedder }),
};

const rows: unknown[][] = [];
let baseline = 0;
for (const [name, recall] of Object.entries(ways)) {
  const first = await timed(() => recall(words(20)));
  const times: number[] = [];
  let found = 0;
  for (const { query, wanted } of queries) {
    times.push(
      await timed(async () => {
        found += Number((await recall(query)).includes(wanted));
      }),
    );
  }
  baseline ||= median(times);
  rows.push([
    name,
    median(times).toFixed(1),
    (median(times) / baseline).toFixed(2),
    found,
    (first / 1000).toFixed(1),
  ]);
}
printTable([
  ["Recall", "Median, ms", "Against FTS5", `Source found, of ${QUERIES}`, "First query, s"],
  ...rows,
]);
plain.close();
await store.close();
rmSync(folder, { recursive: true });
