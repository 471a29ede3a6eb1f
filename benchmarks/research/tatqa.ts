// The calculator on TAT-QA's derivations: tatqa.ts DATA [development|test]. Each half of the reports is one split.
import { readFileSync } from "node:fs";
import { verify } from "../../src/research/index.js";
import { dataPath } from "../data.js";
import { printTable } from "../support.js";

interface Report {
  table: { table: string[][] };
  paragraphs: { text: string }[];
  questions: {
    question: string;
    answer_type: string;
    derivation: string;
    answer: number;
    scale: string;
  }[];
}

const reports: Report[] = JSON.parse(
  readFileSync(dataPath("claims/tatqa_dataset_dev.json"), "utf8"),
);
const half = reports.length / 2;
const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function passageOf({ table: { table }, paragraphs }: Report): string {
  const firstData = table.findIndex((cells) =>
    cells.slice(1).some((cell) => /^[$(\s-]*(?!(19|20)\d\d\b)\d[\d,.]*[)%\s]*$/.test(cell)),
  );
  const top = table.slice(0, Math.max(1, firstData));
  const header = (table[0] ?? []).map((_, x) =>
    top
      .map((cells) => cells[x])
      .join(" ")
      .trim(),
  );
  const lines = [header, header.map(() => "---"), ...table.slice(top.length)].map(row);
  return [...paragraphs.map(({ text }) => text), ...lines].join("\n");
}

const tally = new Map<string, [flagged: number, total: number]>();
for (const report of process.argv[3] === "development"
  ? reports.slice(0, half)
  : reports.slice(half)) {
  const sources = [{ n: 1, file: "report", page: 1, text: passageOf(report) }];
  for (const { question, answer_type, derivation, answer, scale } of report.questions) {
    if (answer_type !== "arithmetic") continue;
    const subject = /\b(change|increase|growth|decrease)/i.test(question)
      ? "The change"
      : "The result";
    const check = (kind: string, formula: string, value: number): void => {
      const claim = `${subject} is ${formula.trim()} = ${value}${scale === "percent" ? "%" : scale && ` ${scale}`} [1].`;
      const { unsupported } = verify(claim, sources);
      const [flagged = 0, total = 0] = tally.get(kind) ?? [];
      tally.set(kind, [flagged + Number(unsupported.length > 0), total + 1]);
      if (process.env.SHOW && unsupported.length > 0 === (kind === "True"))
        console.error(kind, unsupported[0] ?? claim);
    };
    check("True", derivation, answer);
    if (answer !== 0) check("Sign reversed", derivation, -answer);
    const [, now = "", old = ""] =
      /^\s*\(\s*\$?([\d,.]+)\s*-\s*\$?([\d,.]+)\s*\)\s*\/\s*\$?\2\s*$/.exec(derivation) ?? [];
    const [a = 0, b = 0] = [now, old].map((text) => Number(text.replaceAll(",", "")));
    const wrong = Number(((100 * (a - b)) / a).toFixed(2));
    if (scale !== "percent" || subject !== "The change" || !a || Math.abs(wrong - answer) < 0.011)
      continue;
    check("Wrong base, in the result", derivation, wrong);
    check("Wrong base, in the formula too", `(${now} - ${old}) / ${now}`, wrong);
  }
}
printTable([
  ["Results", "Flagged", "Share"],
  ...Array.from(tally, ([kind, [flagged, total]]) => [
    kind,
    `${flagged} of ${total}`,
    `${((100 * flagged) / total).toFixed(1)}%`,
  ]),
]);
