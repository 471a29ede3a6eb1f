// What CSV and XLSX share: lines of cells under a heading, and perhaps under a title.
import { usageError } from "../core/errors.js";
import { peek } from "./files.js";
import type { BadRow, Cells } from "./row.js";

export interface Line {
  cells: string[];
  where: string;
}

/** The heading is among the first 10 lines, and the rest show whether a table follows it. */
const TOP = { heading: 10, lines: 30 };
const USUAL_NAME = /^\s*(id|task|task_id|question|prompt|answer|text|label|input|message)\s*$/i;

/** A total with gaps in it, a line of units, or the fence of a Markdown block. Cells are joined by tabs. */
const NO_ROW = /^(grand )?totals?:?(?=.*\t\t)[\t\d.,-]+$|^\t[\t\p{Sc}%]+$|^```$/iu;

export const notify = (message: string): void =>
  process.emitWarning(message, "ReflexionRowsWarning");

const isBlank = (cells: readonly string[]): boolean => !cells.some((cell) => cell.trim());

/** What starts with a space is the rest of a sentence that had a comma. */
export const widthOf = (cells: readonly string[]): number =>
  cells.filter((cell) => /^\S/.test(cell)).length;

export const hasUsualName = (cells: readonly string[]): boolean =>
  cells.some((cell) => USUAL_NAME.test(cell));

/** The index of the heading: the first line with content, unless that shows itself as a title. */
export function headingIn(lines: readonly string[][]): number {
  const first = lines.findIndex((cells) => !isBlank(cells));
  if (hasUsualName(lines[first] ?? [])) return first;
  const candidates = lines.slice(first + 1, first + TOP.heading).map((cells, index) => {
    const at = first + 1 + index;
    const above = lines.slice(first, at).filter((line) => !isBlank(line));
    const below = lines.slice(at + 1, TOP.lines).filter((line) => !isBlank(line));
    const [width, widest] = [widthOf(cells), Math.max(...above.map(widthOf))];
    const isApart = isBlank(lines[at - 1] ?? []);
    const isUnderPhrase = widest <= 1 && above.every((line) => /\S\s+\S/.test(line.join("")));
    const isNamed = hasUsualName(cells) && !cells.some((cell) => /^\d+$|[.?!]$/.test(cell));
    const startsTable = 2 * below.filter((line) => widthOf(line) > 1).length > below.length;
    const isUnderComments = above.every(([cell = ""]) => /^(# |```)/.test(cell));
    const isUnderGroups = /[^\t]\t\t+[^\t]/.test(lines[at - 1]?.join("\t") ?? "");
    const areWords = cells.every((cell) => /^[\p{L}_]+$/u.test(cell));
    return {
      at,
      isNamed: isNamed && (isApart || width > widest || isUnderPhrase),
      isWider:
        width > Math.max(1, widest) &&
        (widest <= 1 ? startsTable : isUnderGroups && areWords && at === first + 1),
      isWord: width === 1 && areWords && (isUnderComments || (isApart && isUnderPhrase)),
    };
  });
  const found =
    candidates.find(({ isNamed }) => isNamed) ??
    candidates.find(({ isWider }) => isWider) ??
    candidates.find(({ isWord }) => isWord);
  return found?.at ?? first;
}

/** Names each line's cells by the heading. `remedy` is for a line with more cells than that. */
export async function* tableRows(
  source: AsyncIterable<Line | BadRow>,
  remedy: string,
): AsyncGenerator<Cells | BadRow> {
  const [top, lines] = await peek(source, ({ length }) => length === TOP.lines);
  let skipped = headingIn(top.map((line) => ("cells" in line ? line.cells : [])));
  let isTold = false;
  let heading: string[] | undefined;
  for await (const line of lines) {
    const isTitle = skipped-- > 0;
    if ("problem" in line) yield line;
    else if (isBlank(line.cells)) continue;
    else if (isTitle) notify(`${line.where} was passed over, as it stands above the heading.`);
    else if (!heading) {
      heading = line.cells.map((cell) => cell.trim());
      const twice = heading.find((title, index) => title && heading?.indexOf(title) !== index);
      if (twice) throw usageError(`${line.where} has two columns named "${twice}". Rename one.`);
    } else if (NO_ROW.test(line.cells.join("\t")))
      notify(`${line.where} was passed over, as it holds only totals or signs.`);
    else if (isBlank(line.cells.slice(heading.length))) {
      const { cells, where } = line;
      const named = Array.from(heading, (title, x) => [title, cells[x] ?? ""]);
      if (!isTold && named.some(([title, cell]) => !title && cell?.trim())) {
        notify(`${where} has a cell in a column with no name. Such columns are not read.`);
        isTold = true;
      }
      yield { where, fields: Object.fromEntries(named.filter(([title]) => title)) };
    } else {
      const counts = `${line.cells.length} cells, and the heading has ${heading.length}`;
      yield { problem: `${line.where} has ${counts}. ${remedy}` };
    }
  }
}
