import { type Block, UNITS } from "./blocks.js";

/** Roughly an embedder's input limit. A table may be longer, as its figures are not embedded. */
const TEXT_CHARS = 1000;
const TABLE_CHARS = 2400;

/** What is indexed, found and cited: some paragraphs of one page, or some rows of one table. */
export interface Piece {
  page: number;
  /** The heading or caption that `text` starts with. */
  title: string;
  text: string;
}

const toRow = (cells: readonly string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

/** Joins neighbours while they stay within `size` characters. */
function packed(parts: readonly string[], size: number, glue: string): string[] {
  const packs: string[] = [];
  for (const part of parts) {
    const last = packs.at(-1);
    if (last !== undefined && last.length + part.length < size)
      packs[packs.length - 1] = last + glue + part;
    else packs.push(part);
  }
  return packs;
}

function split(paragraph: string): string[] {
  if (paragraph.length <= TEXT_CHARS) return [paragraph];
  const within = new RegExp(`[\\s\\S]{1,${TEXT_CHARS}}(?=\\s|$)|[\\s\\S]{${TEXT_CHARS}}`, "gu");
  const sentences = paragraph
    .split(/(?<=[.!?])\s+(?!\p{Ll})|(?<=[。！？])\s*/u)
    .flatMap((sentence) => sentence.match(within) ?? []);
  return packed(sentences, TEXT_CHARS, " ");
}

function tablePieces(
  { page, caption, header, rows }: Block & { kind: "table" },
  pageUnits: string | undefined,
): Piece[] {
  const title = [caption, !UNITS.test(`${caption} ${header}`) && pageUnits]
    .filter(Boolean)
    .join("\n");
  const top = `${title ? `${title}\n` : ""}${toRow(header)}\n${toRow(header.map(() => "---"))}`;
  const lines = rows.map(toRow);
  // Pieces of even size, rather than a full one and a stub.
  const length = lines.reduce((sum, line) => sum + line.length, 0);
  const size = Math.min(TABLE_CHARS, (length / Math.ceil(length / TABLE_CHARS || 1)) * 1.15 + 100);
  return packed(lines.length > 0 ? lines : [""], size, "\n").map((body) => ({
    page,
    title,
    text: `${top}\n${body}`.trim(),
  }));
}

export function piecesOf(blocks: readonly Block[]): Piece[] {
  const pieces: Piece[] = [];
  let title = "";
  let paragraphs: string[] = [];
  let page = 1;
  let units: string | undefined;
  const flush = (): void => {
    for (const body of packed(paragraphs, TEXT_CHARS, "\n")) {
      const text = title && !body.startsWith(title) ? `${title}\n${body}` : body;
      pieces.push({ page, title, text });
    }
    paragraphs = [];
  };

  for (const block of blocks) {
    if (block.page !== page) {
      flush();
      page = block.page;
      units = undefined;
    }
    if (block.kind === "table") {
      // Drop paragraphs that only repeat the caption: the table's pieces already have it.
      if (paragraphs.every((paragraph) => block.caption.includes(paragraph))) paragraphs = [];
      flush();
      for (const piece of tablePieces(block, units)) pieces.push(piece);
      title = "";
    } else {
      // A short section stays with the next.
      if (block.kind === "heading" && paragraphs.join("").length > TEXT_CHARS / 4) flush();
      if (block.kind === "heading" && paragraphs.length === 0) title = block.text;
      for (const part of split(block.text)) paragraphs.push(part);
    }
    const stated = /\([^()]{0,40}\bin (thousands|millions|billions)\b[^()]{0,120}\)/i.exec(
      block.kind === "table" ? `${block.caption} ${block.header}` : block.text,
    );
    units = stated?.[0] ?? units;
  }
  flush();
  return pieces;
}

/** The text to embed. A table's figures are removed, as they would crowd out its labels. */
export function meaningOf(text: string): string {
  return text
    .replace(/\| *(-{3}|[$€£(—–-]*(?!(19|20)\d\d )[\d,.]*[)%]*) *(?=\|)/g, "")
    .replaceAll("|", "")
    .slice(0, 1400);
}
