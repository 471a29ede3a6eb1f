/** A run of text on a page. `y` grows downwards. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

/** Runs at one height, joined into cells wherever no wide gap parts them. */
export interface Line {
  cells: Run[];
  y: number;
  size: number;
}

/** In font sizes. */
const CELL_GAP = 0.9;
const WORD_GAP = 0.12;
const FIGURE =
  /^[$€£(+−–—-]*\s?([\d,.]*\d\s?\)?\s?(%|pts?|bps|x)?\)?|[—–-]\s?%?|N\/?[AM])(\s?\([a-z\d]\))?$/i;

export function isFigure({ text }: Run): boolean {
  return FIGURE.test(text);
}

function toCells(runs: Run[]): Run[] {
  const cells: Run[] = [];
  for (const run of runs.sort((a, b) => a.left - b.left)) {
    const last = cells.at(-1);
    const gap = last ? (run.left - last.right) / Math.max(run.size, last.size) : 0;
    // A currency sign stands far left of its figure, and close behind the figure before.
    const isSign = /^[$€£]/.test(run.text) && last !== undefined && isFigure(last);
    const followsSign = last !== undefined && /^[$€£(•▪●]$/.test(last.text);
    const twoFigures = last !== undefined && gap > 0.35 && isFigure(last) && isFigure(run);
    if (
      !last ||
      !(followsSign || /^[)%]+$/.test(run.text) || (gap < CELL_GAP && !isSign && !twoFigures))
    ) {
      cells.push({ ...run });
      continue;
    }
    const tight = gap < WORD_GAP || /^[$€£(]$/.test(last.text) || /^[)%]+$/.test(run.text);
    last.text += (tight ? "" : " ") + run.text;
    last.right = Math.max(last.right, run.right);
  }
  return cells;
}

export function linesOf(runs: Run[]): Line[] {
  const groups: Run[][] = [];
  for (const run of runs.sort((a, b) => a.y - b.y)) {
    const group = groups.at(-1);
    const first = group?.[0];
    if (first && run.y - first.y < 0.5 * Math.max(first.size, run.size)) group.push(run);
    else groups.push([run]);
  }
  return groups.map((group) => {
    const { y, size } = group.reduce((a, b) => (b.text.length > a.text.length ? b : a));
    return { cells: toCells(group), y, size };
  });
}

export function textOf({ cells }: Line): string {
  return cells.map(({ text }) => text).join(" ");
}
