import { parse } from "csv-parse/sync";
import papa from "papaparse";
import type { Reading } from "../blocks.js";
import { tablesIn } from "./grid.js";

export function readCsv(source: string): Reading {
  const [line = "", stated] = /^"?sep=(.)"?\n/i.exec(source) ?? [];
  const text = source.slice(line.length);
  // A title has no separator, so the guess sees only lines that have one.
  const sample = text
    .slice(0, 20_000)
    .split("\n")
    .filter((each) => /[,;\t|]/.test(each))
    .slice(0, 20)
    .join("\n");
  const delimiter =
    stated ?? papa.parse(sample, { delimitersToGuess: [",", ";", "\t", "|"] }).meta.delimiter;
  try {
    return {
      blocks: tablesIn(parse(text, { delimiter, relax_column_count: true, relax_quotes: true }), 1),
      metadata: {},
    };
  } catch (error) {
    throw new Error(
      `it is not sound CSV (${(error as Error).message.slice(0, 200)}). Check its quotes.`,
    );
  }
}
