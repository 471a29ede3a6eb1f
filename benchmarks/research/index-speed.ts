// `reflexion index` beside `pdftotext -layout`, and at ten times the corpus. Needs poppler and GNU time.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dataPath } from "../data.js";
import { printTable } from "../support.js";

const corpus = dataPath("finance/financebench/pdfs");
const folder = mkdtempSync(join(tmpdir(), "reflexion-"));
for (let copy = 0; copy < 10; copy++)
  cpSync(corpus, join(folder, "tenfold", `${copy}`), { recursive: true });

function measured(...command: string[]): { seconds: number; megabytes: number; stdout: string } {
  const { stdout, stderr, status } = spawnSync("time", ["-f", "%e %M", ...command], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  const [seconds = 0, kilobytes = 0] = (stderr.trim().split("\n").at(-1) ?? "")
    .split(" ")
    .map(Number);
  return { seconds, megabytes: Math.round(kilobytes / 1024), stdout };
}

const index = (path: string, store: string, embedder: string): ReturnType<typeof measured> =>
  measured(
    process.execPath,
    "dist/cli/main.js",
    "index",
    path,
    "--store",
    join(folder, store),
    "--embedder",
    embedder,
    "--json",
  );
const files = readdirSync(corpus).map((name) => join(corpus, name));
const plain = index(corpus, "plain.db", "none");
const { pages } = JSON.parse(plain.stdout);
const runs = {
  "pdftotext -layout, one core": [
    measured("sh", "-c", 'for f; do pdftotext -layout "$f" /dev/null; done', "sh", ...files),
    pages,
  ],
  "index, full text": [plain, pages],
  "index, full text, ten times the corpus": [
    index(join(folder, "tenfold"), "tenfold.db", "none"),
    10 * pages,
  ],
  "index again, nothing changed": [index(corpus, "plain.db", "none"), pages],
  "index --embedder local": [index(corpus, "embedded.db", "local"), pages],
} as const;
printTable([
  ["", "Pages", "Seconds", "Pages a second", "Peak MB"],
  ...Object.entries(runs).map(([name, [{ seconds, megabytes }, count]]) => [
    name,
    count,
    seconds,
    Math.round(count / seconds),
    megabytes,
  ]),
]);
rmSync(folder, { recursive: true, force: true });
