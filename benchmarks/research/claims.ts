// How often does the check flag a false claim, and a true one? Claims are made from the filings' tables.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Passage, verify } from "reflexion-ts/research";
import { readDocument } from "../../src/documents/read.js";
import { cellsOf } from "../../src/documents/readers/markdown.js";
import { dataPath } from "../data.js";
import { printTable, seeded } from "../support.js";

const EACH_KIND = 200;
const random = seeded(Number(process.argv[3] ?? 2024));
const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T;

const folder = dataPath("finance/tutorial");
const tables: Passage[] = [];
for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".pdf"))
  .sort()) {
  const { pieces, metadata } = await readDocument(join(folder, name));
  for (const { page, text } of pieces)
    if (/in millions[\s\S]*\n\| ---/i.test(text)) tables.push({ file: name, page, text, metadata });
}

/** An amount in millions, with a label and a dated column. */
interface Cell {
  passage: Passage;
  row: string;
  period: string;
  millions: number;
}

const cells = tables.flatMap((passage) => {
  const [header = [], , ...rows] = passage.text
    .split("\n")
    .filter((line) => line.startsWith("|"))
    .map(cellsOf);
  return rows.flatMap(([row = "", ...values]) =>
    values.flatMap((value, column): Cell[] => {
      const period = header[column + 1] ?? "";
      const usable =
        /^\$?\(?\d{1,3}(,\d{3})+\)?$/.test(value) &&
        /20\d\d/.test(period) &&
        /^[A-Za-z][^\d]+$/.test(row) &&
        !/share|basic|diluted/i.test(row);
      return usable
        ? [
            {
              passage,
              row,
              period,
              millions: Number(value.replace(/\D/g, "")) * (value.includes("(") ? -1 : 1),
            },
          ]
        : [];
    }),
  );
});

/** As a model might write it: exact, or rounded to billions. */
function amount(millions: number, wrongUnit = false): string {
  const [sign, size] = [millions < 0 ? "-" : "", Math.abs(millions)];
  return pick([
    `${sign}$${size.toLocaleString("en-US")} ${wrongUnit ? pick(["billion", "thousand"]) : "million"}`,
    `${sign}$${(size / 1000).toFixed(1)} ${wrongUnit ? "million" : "billion"}`,
    `${sign}$${(size / 1000).toFixed(2)}${wrongUnit ? "M" : "B"}`,
  ]);
}

function sentence({ row, period }: Cell, stated: string): string {
  return pick([
    `${row} was ${stated} for ${period} [1].`,
    `For ${period}, the company reported ${row.toLowerCase()} of ${stated}. [1]`,
    `- **${row}** (${period}): ${stated} [1]`,
  ]);
}

const differs = (a: Cell, b: Cell): boolean => Math.abs(a.millions - b.millions) > 100;
/** A false claim that takes another cell's figure; undefined if the table has no such cell. */
const borrowing =
  (fits: (own: Cell, other: Cell) => boolean) =>
  (cell: Cell): [string, Passage] | undefined => {
    const others = cells.filter(
      (other) => other.passage === cell.passage && differs(cell, other) && fits(cell, other),
    );
    return others.length > 0
      ? [sentence(cell, amount(pick(others).millions)), cell.passage]
      : undefined;
  };

const kinds: Record<string, (cell: Cell) => [claim: string, cited: Passage] | undefined> = {
  True: (cell) => [sentence(cell, amount(cell.millions)), cell.passage],
  "Changed figure": (cell) => {
    const change =
      pick([-1, 1]) * Math.max(150, Math.round(Math.abs(cell.millions) * (0.02 + 0.2 * random())));
    return [sentence(cell, amount(cell.millions + change)), cell.passage];
  },
  "Wrong page": (cell) => {
    const printed = Math.abs(cell.millions).toLocaleString("en-US");
    const others = tables.filter(
      ({ file, page, text }) =>
        file === cell.passage.file && page !== cell.passage.page && !text.includes(printed),
    );
    return others.length > 0 ? [sentence(cell, amount(cell.millions)), pick(others)] : undefined;
  },
  "Wrong unit": (cell) => [sentence(cell, amount(cell.millions, true)), cell.passage],
  "Wrong period": borrowing((own, other) => own.row === other.row && own.period !== other.period),
  "Wrong row": borrowing((own, other) => own.row !== other.row && own.period === other.period),
};

const rows = Object.entries(kinds).map(([kind, make]) => {
  let flagged = 0;
  for (let made = 0; made < EACH_KIND; ) {
    const [claim, cited] = make(pick(cells)) ?? [];
    if (!claim || !cited) continue;
    made++;
    const { unsupported } = verify(claim, [{ ...cited, n: 1 }]);
    flagged += Number(unsupported.length > 0);
    if (process.env.SHOW === kind && unsupported.length > 0 === (kind === "True"))
      console.log(claim, unsupported);
  }
  return [kind, `${flagged} of ${EACH_KIND}`, `${((100 * flagged) / EACH_KIND).toFixed(1)}%`];
});
printTable([["Claims", "Flagged", "Share"], ...rows]);
