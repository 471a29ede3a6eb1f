import { DomUtils } from "htmlparser2";
import { parseMarkup } from "../../system/markup.js";
import { type Block, captionAfter, type Metadata, type Reading, squeezed } from "../blocks.js";
import { joinSigns } from "./table.js";

type Node = ReturnType<typeof parseMarkup>["children"][number];
type Element = NonNullable<ReturnType<typeof DomUtils.findOne>>;

const HIDDEN = /^(script|style|head|template|noscript|svg|nav)$/;
const INLINE =
  /^(a|abbr|b|bdi|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|time|u|ix:\w+)$/;
const MAX_SPAN = 50;

const isHidden = ({ name, attribs }: Element): boolean =>
  HIDDEN.test(name) || /display:\s*none/.test(attribs.style ?? "");

function textIn(node: Node): string {
  if (DomUtils.isText(node)) return node.data;
  if (!DomUtils.isTag(node) || isHidden(node)) return "";
  const inner = node.children.map(textIn).join("");
  // Spaces around it, so that a footnote's number does not become a digit of the figure before it.
  return INLINE.test(node.name) && node.name !== "sup" ? inner : ` ${inner} `;
}

function childrenNamed(element: Element, names: RegExp): Element[] {
  return element.children.filter(DomUtils.isTag).flatMap((child) => {
    if (names.test(child.name)) return [child];
    return /^t(head|body|foot)$/.test(child.name) ? childrenNamed(child, names) : [];
  });
}

/** Spanning headers are repeated over their columns. Signs in cells of their own join their figures. */
function gridOf(table: Element): { header: string[]; rows: string[][] } {
  const lines = childrenNamed(table, /^tr$/).map((row) => childrenNamed(row, /^t[dh]$/));
  const hasFigure = (cells: Element[]): boolean =>
    cells
      .slice(1)
      .some(
        (cell) =>
          cell.name === "td" &&
          /^[$€£(-]*(?!(19|20)\d\d$)\d[\d,.]*[)%]*$/.test(squeezed(textIn(cell))),
      );
  const firstData = lines.findIndex(hasFigure);
  const headerLines = firstData < 0 || firstData > 5 ? 1 : firstData;
  const grid: string[][] = lines.map(() => []);
  for (const [y, cells] of lines.entries()) {
    let x = 0;
    for (const cell of cells) {
      while (grid[y]?.[x] !== undefined) x++;
      const text = squeezed(textIn(cell));
      const [wide, tall] = [cell.attribs.colspan, cell.attribs.rowspan].map((span) =>
        Math.min(MAX_SPAN, Number(span) || 1),
      ) as [number, number];
      for (const row of grid.slice(y, y + tall)) {
        for (let offset = 0; offset < wide; offset++)
          row[x + offset] = y < headerLines || offset === (x > 0 ? wide - 1 : 0) ? text : "";
      }
      x += wide;
    }
  }

  const rows = grid.slice(headerLines).filter((row) => row.some(Boolean));
  for (const row of rows) joinSigns(row);
  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  const all = Array.from({ length: width }, (_, x) => x);
  const used = rows.length > 0 ? all.filter((x) => x === 0 || rows.some((row) => row[x])) : all;
  return {
    header: used.map((x) =>
      [...new Set(grid.slice(0, headerLines).flatMap((row) => row[x] || []))].join(" "),
    ),
    rows: rows.map((row) => used.map((x) => row[x] ?? "")),
  };
}

/** A CSS page break, as in filings, starts a new page. */
export function readHtml(source: string): Reading {
  const root = parseMarkup(source);
  const blocks: Block[] = [];
  let page = 1;
  let pending = "";
  const flush = (): void => {
    if (pending.trim()) blocks.push({ kind: "text", page, text: squeezed(pending) });
    pending = "";
  };
  const visit = (node: Node): void => {
    if (DomUtils.isText(node)) pending += node.data;
    if (!DomUtils.isTag(node) || isHidden(node)) return;
    if (
      INLINE.test(node.name) &&
      !DomUtils.findOne(({ name }) => !INLINE.test(name), node.children)
    ) {
      pending += textIn(node);
      return;
    }
    flush();
    const [, breaks] = /break-(before|after):\s*(always|page)/.exec(node.attribs.style ?? "") ?? [];
    if (breaks === "before" && blocks.length > 0) page++;
    if (/^h[1-6]$/.test(node.name))
      blocks.push({ kind: "heading", page, text: squeezed(textIn(node)) });
    else if (
      node.name === "table" &&
      !DomUtils.findOne(({ name }) => name === "table", node.children)
    ) {
      const own = childrenNamed(node, /^caption$/).map((caption) => squeezed(textIn(caption)));
      const caption = [captionAfter(blocks, page), ...own].join("\n").trim();
      blocks.push({ kind: "table", page, caption, ...gridOf(node) });
    } else node.children.forEach(visit);
    flush();
    if (breaks === "after") page++;
  };
  root.children.forEach(visit);
  flush();

  const named = DomUtils.findOne(({ name }) => name === "title" || name === "h1", root.children);
  const metadata: Metadata = named ? { title: squeezed(DomUtils.textContent(named)) } : {};
  return { blocks, metadata };
}
