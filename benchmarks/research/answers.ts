// How many of GPT-4's FinanceBench answers code flags: answers.ts DATA [development|test]. Alternate rows make the splits.
import { verify } from "../../src/research/index.js";
import { rowsOf } from "../data.js";
import { printTable, seeded } from "../support.js";

interface Row {
  id: string;
  question: string;
  answer: string;
  label: string;
  pages: string[];
}

const split = process.argv[3];
const rows = (await rowsOf<Row>("claims/financebench_gpt4.jsonl")).filter(
  (_, index) => !split || (index % 2 === 0) === (split === "development"),
);

/** The answers cite nothing, so each line is held to all of its pages. */
function faultsOf({ question, pages }: Row, answer: string): string[] {
  const sources = pages.map((text, index) => ({ n: index + 1, file: "filing", page: 1, text }));
  const cited = answer.replace(/\S(?=[ \t]*$)/gm, `$& [${sources.map(({ n }) => n)}]`);
  return verify(cited, sources, { question }).unsupported;
}

const random = seeded(1);
/** With one of its amounts changed by 5 to 25%, wherever it stands. */
function spoiled({ answer, question }: Row): string | undefined {
  const AMOUNT = /(?<![\w.,])(\d{1,3}(,\d{3})+|\d+\.\d\d+|\d\d+\.\d)(?![\d,]|\.\d)/g;
  const amounts = [...new Set(answer.match(AMOUNT))].filter((each) => !question.includes(each));
  const amount = amounts[Math.floor(random() * amounts.length)];
  if (!amount) return undefined;
  const digits = amount.split(".")[1]?.length ?? 0;
  const value = Number(amount.replaceAll(",", "")) * (1.05 + 0.2 * random());
  const other = value.toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return other === amount
    ? undefined
    : answer.replace(AMOUNT, (each) => (each === amount ? other : each));
}

const tally = new Map<string, [flagged: number, total: number]>();
function count(kind: string, row: Row, answer: string): boolean {
  const faults = faultsOf(row, answer);
  const [flagged = 0, total = 0] = tally.get(kind) ?? [];
  tally.set(kind, [flagged + Number(faults.length > 0), total + 1]);
  if (process.env.SHOW === kind && faults.length > 0)
    console.error(`\n### ${row.id} ${row.question}\n${answer}\n--> ${faults.join("\n--> ")}`);
  return faults.length > 0;
}
for (const row of rows) {
  if (count(row.label, row, row.answer) || !row.label.startsWith("Correct")) continue;
  for (let round = 0; round < 5; round++) {
    const answer = spoiled(row);
    if (answer) count("With one amount changed", row, answer);
  }
}
printTable([
  ["Answers", "Flagged", "Share"],
  ...Array.from(tally, ([kind, [flagged, total]]) => [
    kind,
    `${flagged} of ${total}`,
    `${Math.round((100 * flagged) / total)}%`,
  ]),
]);
