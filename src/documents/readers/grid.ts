import type { Block } from "../blocks.js";

/** The tables of a sheet. Blank rows part them, and lone cells above one are its caption. */
export function tablesIn(grid: readonly string[][], page: number, title = ""): Block[] {
  const blocks: Block[] = [];
  let [captions, rows]: [string[], string[][]] = [[], []];
  const flush = (): void => {
    const used = new Set<number>();
    for (const row of rows) for (const [x, cell] of row.entries()) if (cell) used.add(x);
    if (used.size === 0) return;
    const caption = [title, ...captions.splice(-3)].filter(Boolean).join("\n");
    for (const text of captions) blocks.push({ kind: "text", page, text });
    // What starts lower down, beyond an empty column, is a table of its own.
    const groups: number[][] = [];
    for (const x of [...used].sort((a, b) => a - b)) {
      if (groups.length === 0 || (!used.has(x - 1) && !rows[0]?.slice(x).some(Boolean)))
        groups.push([]);
      groups.at(-1)?.push(x);
    }
    for (const columns of groups) {
      const [header = [], ...body] = rows
        .map((row) => columns.map((x) => row[x] ?? ""))
        .filter((row) => row.some(Boolean));
      blocks.push({ kind: "table", page, caption, header, rows: body });
    }
    [captions, rows] = [[], []];
  };
  let isAfterBlank = false;
  for (const given of grid) {
    const row = Array.from(given, (cell = "") => cell.replace(/\s+/g, " ").trim());
    const filled = row.filter(Boolean);
    // Figures after a blank row go on under the same header.
    if (
      isAfterBlank &&
      filled.length > 0 &&
      !filled.some((cell) => /^\W*(?!(19|20)\d\d$)\d[\d,.]*\W*$/.test(cell))
    )
      flush();
    isAfterBlank = filled.length === 0;
    if (filled.length === 1 && rows.length === 0) captions.push(filled[0] as string);
    else if (filled.length > 0) rows.push(row);
  }
  flush();
  return [...blocks, ...captions.map((text): Block => ({ kind: "text", page, text }))];
}
