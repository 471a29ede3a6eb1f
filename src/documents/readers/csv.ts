import { parse } from "csv-parse/sync";
import { dialectOf } from "../../system/csv.js";
import type { Reading } from "../blocks.js";
import { tablesIn } from "./grid.js";

export function readCsv(source: string): Reading {
  try {
    return {
      blocks: tablesIn(
        parse(source, dialectOf(source)).map((cells: string[]) => ({ cells })),
        1,
      ),
      metadata: {},
    };
  } catch (error) {
    throw new Error(
      `it is not sound CSV (${(error as Error).message.slice(0, 200)}). Check its quotes.`,
    );
  }
}
