import {
  allIn,
  attributeOf,
  childAt,
  childrenOf,
  type Element,
  isOn,
  linkId,
  localName,
  OfficeFile,
  type Parent,
  pathsOf,
  valueAt,
} from "../../system/office.js";
import { type Block, captionAfter, type Metadata, type Reading, squeezed } from "../blocks.js";
import { byId, numberer } from "./docx-numbers.js";
import { DELETED, isUnfilled, wordsIn } from "./docx-text.js";
import { type Canvas, captioned, drawnIn, openCanvas } from "./drawing.js";
import { linesOf, type StoredCell, tableOf } from "./table.js";
import { OBJECTS, PICTURES, Unread } from "./unread.js";

/** Word works out its pages as it shows them. */
const PAGE = 1;
/** Word's own limit. */
const MAX_COLUMNS = 63;

/** The body, a note or a margin as it is read, with what all of them share. */
interface Story {
  canvas: Canvas;
  leaveOut(what: string): void;
  stylesOf(id: string | undefined): Element[];
  numberOf(holders: Element[]): string;
  notes: Map<string, { note: Element; canvas: Canvas }>;
  /** The notes met so far, each with its mark. */
  marks: Map<string, string>;
  metadata: Metadata;
}

const textBlock = (text: string): Block => ({ kind: "text", page: PAGE, text });

const flattened = (blocks: readonly Block[]): string =>
  squeezed(
    blocks
      .flatMap((block) =>
        block.kind === "table" ? [block.header, ...block.rows].flat() : block.text,
      )
      .join(" "),
  );

/** The children with some names, also inside content controls and other wrappers. */
const within = (parent: Parent | undefined, names: RegExp): Element[] =>
  childrenOf(parent).flatMap((child) => {
    if (names.test(localName(child))) return child;
    const isPrompt = isUnfilled(child) && childAt(child, "sdtContent", "p");
    return isPrompt || /Pr$/.test(localName(child)) ? [] : within(child, names);
  });

/** Adds a drawing's or a note's blocks to `aside`, and gives its mark in the line. */
function setAside(element: Element, story: Story, aside: Block[]): string {
  const { canvas, leaveOut, notes, marks } = story;
  const kind = /^(foot|end)note/.exec(localName(element))?.[0];
  if (!kind) {
    const readOwn = (inner: Element): Block[] | undefined => {
      const name = localName(inner);
      if (name === "textpath" && inner.attribs.string) return [textBlock(inner.attribs.string)];
      return name === "txbxContent" ? blocksIn(inner, story) : undefined;
    };
    for (const block of drawnIn(element, { canvas, page: PAGE, leaveOut, readOwn }))
      aside.push(block);
    return "";
  }
  const key = `${kind} ${attributeOf(element, "id")}`;
  const found = notes.get(key);
  if (found && !marks.has(key)) {
    const mark = `[^${marks.size + 1}]`;
    marks.set(key, mark);
    const text = flattened(blocksIn(found.note, { ...story, canvas: found.canvas }));
    aside.push(textBlock(`${mark}: ${text}`));
  }
  return marks.get(key) ?? "";
}

/** A table inside a cell follows the outer one, under its row's label. */
function tableIn(table: Element, story: Story): Block[] {
  const after: Block[] = [];
  const kept = within(table, /^tr$/).filter((row) => {
    const isDeleted = childAt(row, "trPr", "del");
    if (isDeleted) story.leaveOut(DELETED);
    return !isDeleted;
  });
  // A frame around some paragraphs.
  if (kept.every((row) => within(row, /^tc$/).length <= 1))
    return kept.flatMap((row) => blocksIn(row, story));
  const columnsAt = (holder: Element, ...path: string[]): number =>
    Math.min(MAX_COLUMNS, Number(valueAt(holder, ...path)) || 0);
  const rows = kept.map((row) => {
    const cells: StoredCell[] = [{ text: "", width: columnsAt(row, "trPr", "gridBefore") }];
    for (const cell of within(row, /^tc$/)) {
      const blocks = blocksIn(cell, story, after);
      const text = flattened(blocks.filter(({ kind }) => kind !== "table"));
      const label = (cells[1]?.text ?? "").slice(0, 160);
      for (const block of blocks) if (block.kind === "table") after.push(captioned(block, label));
      const continues = (name: string): boolean =>
        Boolean(childAt(cell, "tcPr", name)) && valueAt(cell, "tcPr", name) !== "restart";
      const joins = continues("hMerge") ? "left" : continues("vMerge") ? "above" : undefined;
      cells.push({ text, width: Math.max(1, columnsAt(cell, "tcPr", "gridSpan")), joins });
    }
    return cells;
  });
  const depth = kept.findIndex((row) => !isOn(childAt(row, "trPr", "tblHeader")));
  const hasText = rows.some((cells) => cells.some(({ text }) => text));
  return hasText ? [tableOf(linesOf(rows), { page: PAGE, above: [], depth }), ...after] : after;
}

/** 1 for a title or a top heading, and 0 for what is no heading. */
function levelOf(holders: Element[]): number {
  for (const holder of holders) {
    const name = valueAt(holder, "name") ?? valueAt(holder, "pPr", "pStyle") ?? "";
    const [isNamed, level = "1"] = /^(?:title|heading ?(\d))$/i.exec(name) ?? [];
    if (isNamed) return Number(level);
    const outline = valueAt(holder, "pPr", "outlineLvl");
    if (outline) return (Number(outline) + 1) % 10;
  }
  return 0;
}

/** Notes and drawings follow their paragraph, unless `apart` is there to take them. */
function blocksIn(parent: Parent | undefined, story: Story, apart?: Block[]): Block[] {
  const blocks: Block[] = [];
  const add = (block: Block): void =>
    void blocks.push(captioned(block, block.kind === "table" ? captionAfter(blocks, PAGE) : ""));
  const elements = within(parent, /^(p|tbl|altChunk)$/);
  let carried = "";
  for (const [at, element] of elements.entries()) {
    if (localName(element) === "altChunk") story.leaveOut(OBJECTS);
    if (localName(element) === "tbl") tableIn(element, story).forEach(add);
    if (localName(element) !== "p") continue;
    const styles = story.stylesOf(valueAt(element, "pPr", "pStyle"));
    const aside: Block[] = [];
    const { stylesOf, leaveOut } = story;
    const words =
      carried +
      wordsIn(element, styles, {
        stylesOf,
        leaveOut,
        setAside: (each) => setAside(each, story, aside),
      });
    // With its end deleted, a paragraph runs on into the next, and has no number of its own.
    const end = childAt(element, "pPr", "rPr");
    const next = elements[at + 1];
    const isDeleted = childAt(end, "del") ?? childAt(end, "moveFrom");
    const isGone = (isDeleted || isOn(childAt(end, "vanish"))) && !words.trim();
    const runsOn = isDeleted && next && localName(next) === "p";
    carried = runsOn ? words : "";
    const number = runsOn || isGone ? "" : story.numberOf([element, ...styles]);
    if (!runsOn && words.trim()) {
      const [text, level] = [`${number} ${words.trim()}`, levelOf([element, ...styles])];
      if (level === 1) story.metadata.title ??= squeezed(text);
      if (level > 0) add({ kind: "heading", page: PAGE, text: squeezed(text) });
      else for (const line of text.split("\n").map(squeezed)) if (line) add(textBlock(line));
    }
    for (const block of aside) apart ? apart.push(block) : add(block);
  }
  return blocks;
}

/** The headers and footers that are shown, each once. */
async function marginsOf(file: OfficeFile, story: Story, hasEvenPages: boolean): Promise<Block[]> {
  const texts = new Set<string>();
  const { root, links } = story.canvas;
  const sections = allIn(root, "sectPr");
  const hasFirstPage = sections.some((section) => isOn(childAt(section, "titlePg")));
  for (const reference of sections.flatMap((section) => childrenOf(section))) {
    const kind = /^(header|footer)Reference$/.exec(localName(reference))?.[1];
    const type = attributeOf(reference, "type");
    if (!kind || (type === "first" && !hasFirstPage) || (type === "even" && !hasEvenPages))
      continue;
    const canvas = await openCanvas(file, links.get(linkId(reference))?.path ?? "");
    // A picture in a margin is a logo.
    const leaveOut = (what: string): void => void (what === PICTURES || story.leaveOut(what));
    const text = flattened(blocksIn(canvas.root, { ...story, canvas, leaveOut, metadata: {} }));
    if (/[\p{L}\d]/u.test(text.replace(/\b(page|of)\b/gi, ""))) texts.add(`Page ${kind}: ${text}`);
  }
  return [...texts].map(textBlock);
}

export async function readDocx(bytes: Buffer): Promise<Reading> {
  const file = await OfficeFile.open(bytes, "DOCX");
  const [main = "word/document.xml"] = pathsOf(await file.links(""), "officeDocument");
  const canvas = await openCanvas(file, main);
  const body = childAt(canvas.root, "document", "body");
  if (!body) throw new Error("it is not a sound DOCX. Save it again.");
  const pathOf = (type: string): string => pathsOf(canvas.links, type)[0] ?? `word/${type}.xml`;

  const styles = byId(allIn(await file.part(pathOf("styles")), "style"), "styleId");
  const stylesOf = (id: string | undefined): Element[] => {
    const found: Element[] = [];
    for (
      let style = id && styles.get(id);
      style && !found.includes(style);
      style = styles.get(valueAt(style, "basedOn") ?? "")
    )
      found.push(style);
    return found;
  };
  const notes: Story["notes"] = new Map();
  for (const kind of ["footnote", "endnote"]) {
    const part = await openCanvas(file, pathOf(`${kind}s`));
    for (const note of allIn(part.root, kind))
      notes.set(`${kind} ${attributeOf(note, "id")}`, { note, canvas: part });
  }
  const unread = new Unread();
  const story: Story = {
    canvas,
    stylesOf,
    numberOf: numberer(await file.part(pathOf("numbering"))),
    notes,
    marks: new Map(),
    metadata: {},
    leaveOut: (what) => unread.add(what),
  };
  const hasEvenPages = isOn(allIn(await file.part(pathOf("settings")), "evenAndOddHeaders")[0]);
  const blocks = [...blocksIn(body, story), ...(await marginsOf(file, story, hasEvenPages))];
  return { blocks, metadata: story.metadata, unreadParts: unread.list() };
}
