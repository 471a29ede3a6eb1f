// From cells that may be merged to a regular grid, in which each has its label and its whole heading.
import type { Block } from "../blocks.js";

/** A cell that may cover several places. All of them share the one object. */
export interface Span {
  text: string;
}

/** A row, by column. `cells` has a merged cell's text only at its top left. */
export interface Line {
  cells: string[];
  spans?: (Span | undefined)[];
}

/** A cell as Word and PowerPoint store it. */
export interface StoredCell {
  text: string;
  /** In columns. */
  width: number;
  /** The neighbour of which it is only a part. */
  joins?: "left" | "above";
}

const MAX_HEADING_LINES = 5;

/** Years are no figures here, as they head columns. */
export const isFigure = (cell = ""): boolean =>
  /^[^\p{L}\d]*(?!(19|20)\d\d$)\d[\d,.]*[^\p{L}\d]*$/u.test(cell);

/** Accounts set `$`, `)` and `%` in cells of their own. They are moved to their figures. */
export function joinSigns(row: string[]): void {
  for (const [x, text] of row.entries()) {
    const to = /^[$€£]$/.test(text) ? x + 1 : /^[)%]+$/.test(text) ? x - 1 : x;
    if (to === x || !row[to] || /^\p{L}/u.test(row[to])) continue;
    row[to] = to > x ? text + row[to] : row[to] + text;
    row[x] = "";
  }
}

export function linesOf(rows: readonly StoredCell[][]): Line[] {
  let above: Span[] = [];
  return rows.map((row) => {
    const texts = row.map(({ text }) => text);
    if (texts.some(isFigure)) joinSigns(texts);
    const [cells, spans]: [string[], Span[]] = [[], []];
    for (const [at, { width, joins }] of row.entries()) {
      const joined = joins && (joins === "left" ? spans.at(-1) : above[spans.length]);
      const span = joined || { text: texts[at] as string };
      for (let part = 0; part < width; part++) {
        cells.push(joined || part > 0 ? "" : span.text);
        spans.push(span);
      }
    }
    above = spans;
    return { cells, spans };
  });
}

const textAt = ({ cells, spans }: Line, x: number): string => cells[x] || (spans?.[x]?.text ?? "");

const isOneCell = ({ spans }: Line, x: number, other = -1): boolean =>
  Boolean(spans?.[x]?.text) && spans?.[x] === spans?.[other];

/** One text that is merged across all columns: a title, or the name of a section. */
const isBanner = (line: Line, columns: readonly number[]): boolean =>
  columns.length > 1 && columns.every((x) => isOneCell(line, x, columns[0]));

/** Whether a line goes on with the heading above it, as `H1` and `H2` do under `2024`. */
function isSubheading(lines: readonly Line[], y: number, columns: readonly number[]): boolean {
  const [above, line, below] = lines.slice(y - 1, y + 2);
  if (!above || !line || !below || isBanner(line, columns)) return false;
  const filled = columns.filter((x) => line.cells[x]);
  const hasLabel = filled[0] === columns[0];
  const hasFigure = filled.some((x) => isFigure(line.cells[x]));
  const under = filled.slice(Number(hasLabel)).map((x) => textAt(below, x));
  const headsFigures =
    !hasFigure && under.some(isFigure) && !under.some((text) => /^\p{L}{2}/u.test(text));
  const split = new Set(
    columns.filter((x, at) => [-1, 1].some((side) => isOneCell(above, x, columns[at + side]))),
  );
  if (!filled.some((x) => split.has(x))) return !hasLabel && headsFigures;
  const fillsGaps = filled.every((x) => split.has(x) || !textAt(above, x));
  if (!hasFigure && filled.some((x) => split.has(x) && isFigure(textAt(below, x)))) return true;
  return fillsGaps && !(hasLabel && hasFigure);
}

export interface TablePlace {
  page: number;
  /** The lines of its caption. */
  above: readonly string[];
  /** By default, all. */
  columns?: readonly number[];
  /** How many lines are known to be its heading. By default the first is, unless it has figures. */
  depth?: number;
}

export function tableOf(given: readonly Line[], place: TablePlace): Block {
  const widest = given.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const all = place.columns ?? Array.from({ length: widest }, (_, x) => x);
  const filled = given.filter(({ cells }) => all.some((x) => cells[x]));
  const titles = Math.max(
    0,
    filled.findIndex((line) => !isBanner(line, all)),
  );
  const lines = filled.slice(titles);
  // A column that only widens its neighbour's cells is there for the layout.
  const columns = all
    .filter((x) => lines.some(({ cells }) => cells[x]))
    .filter((x, at, used) =>
      lines.some((line) => textAt(line, x) && !isOneCell(line, x, used[at + 1])),
    );

  const stated = (place.depth ?? 0) - titles;
  const startsWithFigures = columns.slice(1).some((x) => isFigure(lines[0]?.cells[x]));
  let depth = stated > 0 ? stated : Number(!startsWithFigures);
  if (depth > MAX_HEADING_LINES || depth >= lines.length) depth = 1;
  while (depth > 0 && depth < MAX_HEADING_LINES && isSubheading(lines, depth, columns)) depth++;

  const heading = lines.slice(0, depth);
  const banners = filled.slice(0, titles).map((line) => textAt(line, all[0] as number));
  return {
    kind: "table",
    page: place.page,
    caption: [...place.above, ...banners].filter(Boolean).join("\n"),
    header: columns.map((x) =>
      [...new Set(heading.flatMap((line) => textAt(line, x) || []))].join(" "),
    ),
    rows: lines.slice(depth).map((line) => {
      const isSection = isBanner(line, columns);
      return columns.map((x, at) => (isSection && at > 0 ? "" : textAt(line, x)));
    }),
  };
}
