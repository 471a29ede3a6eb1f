import { type Block, squeezed } from "../blocks.js";
import { isFigure, type Line, tableOf } from "./table.js";

/** How far below a heading the labels of its rows may start. */
const LOOK_AHEAD = 3;

/** A cell alone in its row is no title if it heads columns to the right of the rows' labels. */
function headsColumns({ cells, spans }: Line, below: readonly Line[]): boolean {
  const x = cells.findIndex(Boolean);
  const [next] = below;
  if (!next?.cells.some(Boolean)) return false;
  const hasLabels = below.some((line) => line.cells.slice(0, x).some(Boolean));
  return hasLabels && (spans?.[x + 1] !== undefined || isFigure(next.cells[x]));
}

/** The tables of a sheet. Blank rows part them, and lone cells above one are its caption. */
export function tablesIn(grid: readonly Line[], page: number, title = ""): Block[] {
  const blocks: Block[] = [];
  let [captions, lines]: [string[], Line[]] = [[], []];
  const flush = (): void => {
    const used = new Set<number>();
    for (const { cells } of lines) for (const [x, cell] of cells.entries()) if (cell) used.add(x);
    if (used.size === 0) return;
    const above = [title, ...captions.splice(-3)];
    for (const text of captions) blocks.push({ kind: "text", page, text });
    // What starts lower down, beyond an empty column, is a table of its own.
    const isApart = (x: number): boolean =>
      !used.has(x - 1) &&
      !lines[0]?.cells.slice(x).some(Boolean) &&
      !lines.some(({ spans }) => spans?.[x - 1]);
    const groups: number[][] = [];
    for (const x of [...used].sort((a, b) => a - b)) {
      if (groups.length === 0 || isApart(x)) groups.push([]);
      groups.at(-1)?.push(x);
    }
    for (const columns of groups) blocks.push(tableOf(lines, { page, above, columns, depth: 1 }));
    [captions, lines] = [[], []];
  };
  let isAfterBlank = false;
  for (const [y, { cells, spans }] of grid.entries()) {
    const line = { cells: Array.from(cells, (cell = "") => squeezed(cell)), spans };
    const filled = line.cells.filter(Boolean);
    // Figures after a blank row go on under the same header.
    if (isAfterBlank && filled.length > 0 && !filled.some(isFigure)) flush();
    isAfterBlank = filled.length === 0;
    const isLone = filled.length === 1 && lines.length === 0;
    if (isLone && !headsColumns(line, grid.slice(y + 1, y + 1 + LOOK_AHEAD)))
      captions.push(filled[0] as string);
    else if (filled.length > 0) lines.push(line);
  }
  flush();
  return [...blocks, ...captions.map((text): Block => ({ kind: "text", page, text }))];
}
