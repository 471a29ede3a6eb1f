// Finds text that is set in columns, so that each is read to its end before the next.
import { isFigure, linesOf, type Run } from "./pdf-lines.js";

const MIN_LINES = 3;
/** In points. */
const MIN_WIDTH = 100;
const MIN_GUTTER = 5;

export interface Region {
  runs: Run[];
  isColumn: boolean;
}

const isSentencePart = ({ text, left, right }: Run): boolean =>
  right - left >= 0.8 * MIN_WIDTH &&
  /(\p{L}\S* +(\S+ +)?){3}|[\p{sc=Han}\p{sc=Hiragana}]{6}/u.test(text);

/** Whether most of the text is in lines of running words, as no table's is. */
function isProse(runs: readonly Run[]): boolean {
  const cells = linesOf([...runs]).flatMap((line) => line.cells);
  const size = (some: Run[]): number => some.reduce((sum, { text }) => sum + text.length, 0);
  const parts = cells.filter(isSentencePart);
  // The cells of a table of words each start with a capital, and lines of a paragraph do not.
  const goOn = parts.filter(({ text }) => !/^[\p{Lu}•]/u.test(text));
  return (
    parts.length >= MIN_LINES && size(parts) >= 0.5 * size(cells) && goOn.length >= parts.length / 3
  );
}

/** The stretches of the page, from the top, in which nothing crosses a gutter that ends at `edge`. */
function bandsAt(edge: number, rows: readonly Run[][]): [start: number, end: number][] {
  const isAcross = (row: readonly Run[]): boolean => {
    if (row.some(({ left, right }) => left < edge - 1 && right > edge - MIN_GUTTER)) return true;
    // A row of a table as wide as the page has a gap there too.
    const [before, after] = [
      row.filter(({ left }) => left < edge - 1),
      row.filter(({ left }) => left >= edge - 1),
    ];
    const [a, b] = [before, after].map((side) => linesOf(side).flatMap(({ cells }) => cells));
    return Boolean(
      a?.length &&
        b &&
        b.filter(isFigure).length >= 2 &&
        ![...a, ...b].some(isSentencePart) &&
        a.some(isFigure),
    );
  };
  const bands: [number, number][] = [];
  let start = 0;
  for (let index = 0; index <= rows.length; index++) {
    const row = rows[index];
    if (row && !isAcross(row)) continue;
    if (index - start >= MIN_LINES) bands.push([start, index]);
    start = index + 1;
  }
  return bands;
}

function rowsOf(runs: readonly Run[]): Run[][] {
  const rows: Run[][] = [];
  for (const run of runs.toSorted((a, b) => a.y - b.y)) {
    const row = rows.at(-1);
    if (row?.[0] && run.y - row[0].y < 0.3 * run.size) row.push(run);
    else rows.push([run]);
  }
  return rows;
}

/** A page's text in the order of reading. */
export function regionsOf(runs: readonly Run[], isColumn = false): Region[] {
  if (runs.length === 0) return [];
  const margin = runs.reduce((least, { left }) => Math.min(least, left), Number.POSITIVE_INFINITY);
  const starts = new Map<number, number>();
  for (const run of runs) {
    const left = Math.floor(run.left);
    if (left > margin + MIN_WIDTH && !isFigure(run)) starts.set(left, (starts.get(left) ?? 0) + 1);
  }
  const edges = [...starts.keys()].filter(
    (left) => (starts.get(left) ?? 0) + (starts.get(left + 1) ?? 0) >= MIN_LINES,
  );
  const rows = edges.length > 0 ? rowsOf(runs) : [];
  let best: { size: number; parts: Run[][] } | undefined;
  for (const edge of edges.sort((a, b) => a - b)) {
    for (const [start, end] of bandsAt(edge, rows)) {
      const band = rows.slice(start, end).flat();
      const sides = [
        band.filter(({ left }) => left < edge - 1),
        band.filter(({ left }) => left >= edge - 1),
      ];
      if (band.length > (best?.size ?? 0) && sides.every(isProse))
        best = {
          size: band.length,
          parts: [rows.slice(0, start).flat(), ...sides, rows.slice(end).flat()],
        };
    }
  }
  return best
    ? best.parts.flatMap((part, index) => regionsOf(part, isColumn || index === 1 || index === 2))
    : [{ runs: [...runs], isColumn }];
}
