// A PDF has no tables, only text at positions. Columns are rebuilt from where the figures stand.
import { UNITS } from "../blocks.js";
import { isFigure, type Line, type Run, textOf } from "./pdf-lines.js";

const MAX_HEADER_LINES = 7;
/** Section titles and wrapped labels between two rows of figures. */
const MAX_LABEL_LINES = 4;

type Span = Pick<Run, "left" | "right">;

interface FoundTable {
  /** The lines that it takes, `end` excluded. */
  start: number;
  end: number;
  header: string[];
  rows: string[][];
}

const centre = ({ left, right }: Span): number => (left + right) / 2;
const isYear = ({ text }: Run): boolean => /^(19|20)\d\d(\s?\(\w\))?$/.test(text);

function isDataRow({ cells }: Line): boolean {
  return cells.length > 1 && cells.slice(1).some((cell) => isFigure(cell) && !isYear(cell));
}

/** The stretches that figures cover, left to right. Other cells add a column where there is none. */
function columnsOf(rows: readonly Line[], margin: number): Span[] {
  const columns: Span[] = [];
  const cells = rows.flatMap(({ cells: all }) =>
    all.filter((cell, index) => index > 0 || (cell.left > margin && isFigure(cell))),
  );
  for (const cell of cells.filter(isFigure).sort((a, b) => a.left - b.left)) {
    const last = columns.at(-1);
    if (last && cell.left < last.right - 1) last.right = Math.max(last.right, cell.right);
    else columns.push({ left: cell.left, right: cell.right });
  }
  for (const { left, right } of cells) {
    if (!columns.some((column) => left < column.right && right > column.left))
      columns.push({ left, right });
  }
  return columns.sort((a, b) => a.left - b.left);
}

function nearest(spans: readonly Span[], to: Span): number {
  const distances = spans.map(
    (span) =>
      Math.max(0, span.left - to.right, to.left - span.right) * 10 +
      Math.abs(centre(span) - centre(to)),
  );
  return distances.indexOf(Math.min(...distances));
}

/** Each column gets the words above it, those that span several columns included. */
function headerOf(lines: readonly Line[], columns: readonly Span[]): string[] {
  const header: string[][] = [[], ...columns.map(() => [])];
  const first = columns[0] as Span;
  const pitch =
    columns.length > 1
      ? (centre(columns.at(-1) as Span) - centre(first)) / (columns.length - 1)
      : 60;
  for (const [level, { cells }] of lines.entries()) {
    const over = cells.filter(
      (cell) => cell.right > first.left - pitch / 2 && cell.left > first.left - 2 * pitch,
    );
    for (const cell of cells) if (!over.includes(cell)) header[0]?.push(cell.text);
    // Over a line that names every column, a few headings that each stand over an equal group span them.
    const width = columns.length / over.length;
    const isOverGroup = (cell: Run, index: number): boolean =>
      centre(cell) > (columns[index * width] as Span).left &&
      centre(cell) < (columns[(index + 1) * width - 1] as Span).right + pitch / 4;
    const hasLabelsBelow = lines
      .slice(level + 1)
      .some((line) => line.cells.length >= columns.length);
    if (
      over.length > 1 &&
      width > 1 &&
      Number.isInteger(width) &&
      hasLabelsBelow &&
      over.every(isOverGroup)
    ) {
      for (const index of columns.keys())
        header[index + 1]?.push((over[Math.floor(index / width)] as Run).text);
      continue;
    }
    const spans = (cell: Run): boolean => {
      const own = columns[nearest(columns, cell)] as Span;
      const offset = Math.min(
        Math.abs(centre(own) - centre(cell)),
        Math.abs(own.right - cell.right),
      );
      return (
        (over.length <= columns.length / 2 &&
          /\b(ended|ending|as of|months|weeks|fiscal years?|quarter)\b|^[A-Z][a-z]+ \d\d?,$/i.test(
            cell.text,
          )) ||
        offset > pitch / 3
      );
    };
    const spanning = over.length < columns.length ? over.filter(spans) : [];
    for (const cell of over)
      if (!spanning.includes(cell)) header[nearest(columns, cell) + 1]?.push(cell.text);
    const taken = over
      .filter((cell) => !spanning.includes(cell))
      .map((cell) => nearest(columns, cell));
    for (const [index, column] of spanning.length > 0 ? columns.entries() : []) {
      const distances = spanning.map((cell) => Math.abs(centre(cell) - centre(column)));
      const cell = spanning[distances.indexOf(Math.min(...distances))] as Run;
      const [least = 0, second = Number.POSITIVE_INFINITY] = distances.toSorted((a, b) => a - b);
      const isInDoubt = second - least < pitch / 4;
      // A heading is centred on its columns, so the nearer edge of the table limits its span.
      const reach =
        Math.min(centre(cell) - centre(first), centre(columns.at(-1) as Span) - centre(cell)) +
        pitch * 0.75;
      if (!taken.includes(index) && Math.abs(centre(cell) - centre(column)) <= reach)
        header[index + 1]?.push(isInDoubt ? `${cell.text} (?)` : cell.text);
    }
  }
  return header.map((words) => words.join(" "));
}

function rowsOf(lines: readonly Line[], columns: readonly Span[]): string[][] {
  const rows: string[][] = [];
  const edge = (columns[0] as Span).left;
  for (const { cells } of lines) {
    const row = ["", ...columns.map(() => "")];
    for (const [index, cell] of cells.entries()) {
      const column =
        index === 0 && cell.left < edge - 1 && (!isFigure(cell) || cell.right < edge)
          ? 0
          : nearest(columns, cell) + 1;
      row[column] = `${row[column]} ${cell.text}`.trim();
    }
    const above = rows.at(-1);
    const wraps =
      above?.slice(1).every((cell) => !cell) &&
      !above[0]?.endsWith(":") &&
      (/^[a-z(\d$]|^$/.test(row[0] ?? "") || /(,|\b(and|of|to|for|by|in))$/.test(above[0] ?? ""));
    if (wraps) row[0] = `${rows.pop()?.[0]} ${row[0]}`.trim();
    rows.push(row);
  }
  return rows;
}

/** Figures with a currency sign may be set apart from the rest of their column, and take its heading with them. */
function rejoined(header: string[], rows: string[][]): Pick<FoundTable, "header" | "rows"> {
  const isRest = (at: number): boolean =>
    at > 1 &&
    !header[at] &&
    Boolean(header[at - 1]) &&
    rows.every((row) => !row[at - 1] || (!row[at] && /^[$€£]/.test(row[at - 1] as string)));
  const rests = new Set([...header.keys()].filter(isRest));
  const join = (row: string[]): string[] =>
    row.flatMap((cell, at) =>
      rests.has(at) ? [] : rests.has(at + 1) ? cell || (row[at + 1] as string) : cell,
    );
  return { header: join(header), rows: rows.map(join) };
}

export function findTables(lines: readonly Line[]): FoundTable[] {
  const tables: FoundTable[] = [];
  for (let first = 0; first < lines.length; first++) {
    const opening = lines[first] as Line;
    if (!isDataRow(opening)) continue;
    const figures = opening.cells.slice(1).filter(isFigure);
    const edge = Math.min(...figures.map(({ left }) => left));
    const isLabel = ({ cells }: Line): boolean =>
      cells.length === 1 &&
      (cells[0] as Run).right < edge + 5 &&
      !/[a-z]\.$/.test(cells[0]?.text ?? "");
    let end = first + 1;
    for (let next = end; next < lines.length && next - end <= MAX_LABEL_LINES; next++) {
      const line = lines[next] as Line;
      if (isDataRow(line)) end = next + 1;
      else if (!isLabel(line)) break;
    }
    const data = lines.slice(first, end).filter(isDataRow);
    const margin = Math.min(...data.map(({ cells }) => (cells[0] as Run).left)) + 60;
    const columns = columnsOf(data, margin);

    // Walk up from the first data row: over any section titles, then over the header.
    const floor = tables.at(-1)?.end ?? 0;
    const close = (index: number): boolean =>
      index > floor && (lines[index] as Line).y - (lines[index - 1] as Line).y < 3.2 * opening.size;
    let body = first;
    while (
      close(body) &&
      first - body < MAX_LABEL_LINES &&
      isLabel(lines[body - 1] as Line) &&
      !UNITS.test(textOf(lines[body - 1] as Line))
    )
      body--;
    let start = body;
    const left = (columns[0] as Span).left;
    const right = Math.max(...lines.map(({ cells }) => (cells.at(-1) as Run).right));
    const isHeader = (line: Line, index: number): boolean => {
      const [cell, ...others] = line.cells as [Run, ...Run[]];
      if (others.length > 0) return (others.at(-1) as Run).right > left - 20;
      if (cell.right < left)
        return index === body - 1
          ? UNITS.test(cell.text)
          : (lines[index - 1]?.cells.length ?? 0) > 1 && cell.text.length < 60;
      const centred = Math.abs(centre(cell) - (margin - 60 + right) / 2) < 12;
      return cell.left > left - 40 && !(centred && !/\b(ended|as of)\b/i.test(cell.text));
    };
    while (
      close(start) &&
      body - start < MAX_HEADER_LINES &&
      isHeader(lines[start - 1] as Line, start - 1)
    )
      start--;
    if (start === body) {
      if (data.length < 2) continue;
      start = first;
      body = first;
    }
    const header = headerOf(lines.slice(start, body), columns);
    tables.push({ start, end, ...rejoined(header, rowsOf(lines.slice(body, end), columns)) });
    first = end - 1;
  }
  return tables;
}
