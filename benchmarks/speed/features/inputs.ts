// The files and stores that the features work on, made from public data.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import JSZip from "jszip";
import { dataPath, rowsOf } from "../../data.js";
import { seeded } from "../../support.js";

/** The folder of one measurement, and the ways to fill it. `root` outlasts it. */
export interface Place {
  folder: string;
  root: string;
  command(...args: string[]): Promise<unknown>;
  library(...args: string[]): Promise<unknown>;
}

export type Prepare = (place: Place, count: number) => unknown;

const FILING = "finance/tutorial/amazon/amazon 10-q q1 2024.pdf";
const banking = await rowsOf<{ text: string; category: string }>("banking77/train.csv");

export function put({ folder }: Place, name: string, content: string | Buffer): void {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

export const putLines = (place: Place, name: string, rows: readonly object[]): void =>
  put(place, name, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));

/** Banking77's messages in a seeded order, each with a reference that makes it another task. */
export function messages(count: number, seed = 1): { task: string; answer: string }[] {
  const random = seeded(seed);
  return Array.from({ length: count }, (_, at) => {
    const { text, category } = banking[
      Math.floor(random() * banking.length)
    ] as (typeof banking)[0];
    return { task: `${text.trim()} (ref. ${seed}${at})`, answer: category };
  });
}

export const rows: Prepare = (place, count) => putLines(place, "rows.jsonl", messages(count));

export const tasks: Prepare = (place, count) =>
  putLines(
    place,
    "rows.jsonl",
    messages(count).map(({ task }) => ({ task })),
  );

export const exampleFile: Prepare = (place, count) =>
  putLines(
    place,
    "examples.jsonl",
    messages(count, 2).map(({ task, answer }) => ({ task, output: answer })),
  );

export const memoryFile: Prepare = (place, count) =>
  putLines(place, "reflexion.memory.jsonl", [
    { kind: "settings", examples: 6 },
    ...messages(count, 2).map(({ task, answer }) => ({ kind: "example", task, output: answer })),
  ]);

/** A store that is made once for each size, and then copied. */
function stored(name: string, fill: Prepare): Prepare {
  return async (place, count) => {
    const [kept, store] = [join(place.root, `${name}-${count}`), join(place.folder, ".reflexion")];
    if (existsSync(kept)) return cpSync(kept, store, { recursive: true });
    await fill(place, count);
    cpSync(store, kept, { recursive: true });
  };
}

export const examples = stored("examples", async (place, count) => {
  exampleFile(place, count);
  await place.command("examples", "import", "examples.jsonl");
});

export const lessonFile: Prepare = (place, count) =>
  putLines(
    place,
    "lessons.jsonl",
    messages(count, 2).map(({ task, answer }, at) => ({
      text: `Say ${answer.replaceAll("_", " ")}, as for case ${at}.`,
      task,
    })),
  );

export const lessons = stored("lessons", async (place, count) => {
  lessonFile(place, count);
  await place.command("lessons", "import", "lessons.jsonl");
});

export const runs = stored("runs", async (place, count) => {
  rows(place, count);
  await place.library("history");
});

/** Copies of one quarterly report. */
export const filings: Prepare = ({ folder }, count) => {
  for (let copy = 0; copy < count; copy++)
    cpSync(dataPath(FILING), join(folder, "filings", `${copy}.pdf`));
};

export const index = stored("index", async (place, count) => {
  // The index holds the files' paths, so they must outlast this measurement.
  const folder = join(place.root, `filings-${count}`);
  filings({ ...place, folder }, count);
  await place.command("index", folder, "--embedder", "none");
});

export const samples: Prepare = async (place, count) => {
  cpSync(dataPath("code/HumanEval.jsonl.gz"), join(place.folder, "HumanEval.jsonl.gz"));
  const problems = await rowsOf<Record<string, string>>("code/HumanEval.jsonl.gz");
  const lines = Array.from({ length: count }, (_, at) => problems[at % problems.length] ?? {});
  putLines(
    place,
    "samples.jsonl",
    lines.map(({ task_id, canonical_solution }) => ({ task_id, completion: canonical_solution })),
  );
};

/** Three columns of text and seven of numbers. */
export const workbook: Prepare = async (place, count) => {
  const kept = join(place.root, `${count}.xlsx`);
  if (!existsSync(kept)) {
    const strings = new Map<string, number>();
    const cell = (value: string | number, x: number, y: number): string => {
      const address = `r="${"ABCDEFGHIJ"[x]}${y + 1}"`;
      if (typeof value === "number") return `<c ${address}><v>${value}</v></c>`;
      if (!strings.has(value)) strings.set(value, strings.size);
      return `<c ${address} t="s"><v>${strings.get(value)}</v></c>`;
    };
    const sheet = [
      ["id", "task", "answer", ..."defghij"],
      ...messages(count).map(({ task, answer }, y) => [
        ...[`ticket-${y}`, task, answer],
        ...[2, 3, 5, 7, 11, 13, 17].map((factor) => ((y * factor) % 9973) / 4),
      ]),
    ].map((row, y) => `<row r="${y + 1}">${row.map((each, x) => cell(each, x, y)).join("")}</row>`);
    const escaped = (words: string): string =>
      words.replace(/[&<]/g, (c) => `&#${c.charCodeAt(0)};`);
    const shared = Array.from(strings.keys(), (words) => `<si><t>${escaped(words)}</t></si>`);
    const zip = new JSZip()
      .file("xl/workbook.xml", '<workbook><sheets><sheet name="S" r:id="s"/></sheets></workbook>')
      .file("xl/_rels/workbook.xml.rels", '<r><Relationship Id="s" Target="sheet.xml"/></r>')
      .file("xl/sharedStrings.xml", Buffer.from(`<sst>${shared.join("")}</sst>`))
      .file(
        "xl/sheet.xml",
        Buffer.from(`<worksheet><sheetData>${sheet.join("")}</sheetData></worksheet>`),
      );
    const packing = { compression: "DEFLATE", compressionOptions: { level: 1 } } as const;
    writeFileSync(kept, await zip.generateAsync({ type: "nodebuffer", ...packing }));
  }
  cpSync(kept, join(place.folder, "rows.xlsx"));
};

/** A repository whose `add` subtracts, among that many other files. */
export const repository: Prepare = (place, count) => {
  put(place, "add.js", "exports.add = (a, b) => a - b;\n");
  put(place, "add.test.js", 'require("assert").equal(require("./add.js").add(2, 3), 5);\n');
  for (const [at, { task }] of messages(count).entries())
    put(place, `lib/${at % 50}/${at}.js`, `exports.text = ${JSON.stringify(task)};\n`.repeat(20));
  const commit = "git -c user.name=a -c user.email=a@example.com commit -qm first";
  execFileSync("sh", ["-c", `git init -q && git add . && ${commit}`], { cwd: place.folder });
};
