// What can be chosen of a passage: a sentence, or a table's cell with its whole heading.
import { isTableRule } from "../../documents/readers/markdown.js";
import { type Cell, cellsByLine, headingOf } from "./cells.js";
import { sentencesOf } from "./claims.js";
import type { Source } from "./evidence.js";
import { type Fact, factsIn } from "./facts.js";
import { hasDecimalComma } from "./figures.js";

export interface Line {
  /** Its passage's number. */
  n: number;
  /** Its place among the passage's lines. */
  at: number;
  text: string;
  /** Set for a cell that holds one figure. */
  cell?: Cell;
  /** That figure, with its sign, currency and scale. */
  amount?: string;
}

const SCALES = new Map([
  [1e3, " thousand"],
  [1e6, " million"],
  [1e9, " billion"],
]);

/** As "-$1,234 million", for "(1,234)" in a table of millions of dollars. */
function amountOf({ text, sign, scale, scales, currency, isPercent, cell }: Fact): string {
  const isCount = /\bshares\b/i.test(`${cell?.section} ${cell?.row}`);
  const mark = currency && !isPercent && !isCount && /^[\d.]/.test(text) ? currency : "";
  const size = scale || isPercent ? "" : SCALES.get(scales.at(isCount ? -1 : 0) ?? 1);
  return `${sign === "brackets" ? "-" : ""}${mark}${text}${size ?? ""}`;
}

export function linesOf({ n, text }: Source): Line[] {
  const texts = text.split("\n");
  const rows = cellsByLine(texts);
  const byLine = new Map<string, Fact[]>();
  for (const fact of factsIn(text, hasDecimalComma(text) ?? false))
    byLine.set(fact.line, [...(byLine.get(fact.line) ?? []), fact]);
  const lines = texts.flatMap((line, at): Omit<Line, "at">[] => {
    const cells = rows[at] ?? [];
    if (isTableRule(line) || isTableRule(texts[at + 1]) || !line.trim()) return [];
    if (!line.startsWith("|")) return sentencesOf(line).map((sentence) => ({ n, text: sentence }));
    return cells.slice(1).flatMap((cell): Omit<Line, "at">[] => {
      // A row may stand twice in a passage, so its facts are told by their heading too.
      const [fact, other] = (byLine.get(line) ?? []).filter(
        (each) => each.cell?.position === cell.position && each.cell.section === cell.section,
      );
      const amount = fact && !other && !/\p{L}{3}/u.test(cell.text) ? amountOf(fact) : undefined;
      if (!cell.text) return [];
      return [{ n, text: `${headingOf(cell)}: ${amount ?? cell.text}`, cell, amount }];
    });
  });
  return lines.map((line, at) => ({ ...line, at }));
}
