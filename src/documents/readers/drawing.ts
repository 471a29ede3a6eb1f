// What all three kinds of file can have drawn in them: shapes, tables, charts, diagrams and pictures.
import {
  allIn,
  attributeOf,
  childAt,
  childrenOf,
  type Element,
  isTrue,
  type Link,
  linkId,
  localName,
  type OfficeFile,
  type Parent,
} from "../../system/office.js";
import type { Block } from "../blocks.js";
import { chartBlocks, UNREAD_CHART } from "./chart.js";
import { type LeaveOut, paragraphsIn } from "./drawing-text.js";
import { linesOf, type StoredCell, tableOf } from "./table.js";
import { PICTURES } from "./unread.js";

/** A part of a file, with the charts and diagrams that it points at. */
export interface Canvas {
  root: Parent;
  links: Map<string, Link>;
  figures: Map<string, Parent>;
}

export async function openCanvas(file: OfficeFile, path: string): Promise<Canvas> {
  const [root, links] = await Promise.all([file.part(path), file.links(path)]);
  const figures = new Map<string, Parent>();
  for (const [id, { type, path: target }] of links)
    if (type === "chart" || type === "diagramData") figures.set(id, await file.part(target));
  return { root, links, figures };
}

export interface Drawing {
  canvas: Canvas;
  page: number;
  leaveOut: LeaveOut;
  /** Reads the elements that only one kind of file has, and gives nothing for the others. */
  readOwn?(element: Element): Block[] | undefined;
}

function tableIn(table: Element, { page, leaveOut }: Drawing): Block {
  const rows = childrenOf(table, "tr").map((row) =>
    childrenOf(row, "tc").map((cell): StoredCell => {
      const { hMerge, vMerge } = cell.attribs;
      const joins = isTrue(hMerge) ? "left" : isTrue(vMerge) ? "above" : undefined;
      return { text: paragraphsIn(cell, leaveOut).join(" "), width: 1, joins };
    }),
  );
  const depth = Number(isTrue(childAt(table, "tblPr")?.attribs.firstRow));
  return tableOf(linesOf(rows), { page, above: [], depth });
}

/** In the order in which they are stored. */
export function drawnIn(parent: Parent | undefined, drawing: Drawing): Block[] {
  const { canvas, page, leaveOut, readOwn } = drawing;
  const textsIn = (holder: Parent): Block[] =>
    paragraphsIn(holder, leaveOut).map((text) => ({ kind: "text", page, text }));
  const without = (what: string): Block[] => {
    leaveOut(what);
    return [];
  };
  return childrenOf(parent).flatMap((element) => {
    const isHidden = childrenOf(element).some((child) =>
      isTrue(childAt(child, "cNvPr")?.attribs.hidden),
    );
    if (isHidden && !/Anchor$|Tree$/.test(localName(element))) return without("hidden shapes");
    const own = readOwn?.(element);
    if (own) return own;
    switch (localName(element)) {
      case "sp":
        return textsIn(element);
      case "tbl":
        return tableIn(element, drawing);
      case "chart": {
        const chart = canvas.figures.get(linkId(element));
        return chart ? chartBlocks(chart, page, leaveOut) : without(UNREAD_CHART);
      }
      case "relIds": {
        const diagram = canvas.figures.get(attributeOf(element, "dm") ?? "");
        return diagram ? allIn(diagram, "pt").flatMap(textsIn) : without("diagrams");
      }
      case "pic":
      case "imagedata":
        return without(PICTURES);
      case "contentPart":
        return without("handwriting");
      default:
        return drawnIn(element, drawing);
    }
  });
}

/** Puts some lines before the caption of a table. */
export const captioned = (block: Block, above: string): Block =>
  block.kind === "table" ? { ...block, caption: `${above}\n${block.caption}`.trim() } : block;
