import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { textDecoder } from "../system/encoding.js";
import type { Metadata, Reading } from "./blocks.js";
import { metadataOf } from "./metadata.js";
import { type Piece, piecesOf } from "./pieces.js";
import { readMarkdown } from "./readers/markdown.js";

export interface ReadDocument {
  pages: number;
  metadata: Metadata;
  pieces: Piece[];
  unreadParts: string[];
  /** Names the encoding of a file that is not Unicode. */
  notice?: string;
}

type Reader = (bytes: Buffer, decode: (bytes: Buffer) => string) => Promise<Reading>;

const markdown: Reader = async (bytes, decode) => readMarkdown(decode(bytes));
const html: Reader = async (bytes, decode) =>
  (await import("./readers/html.js")).readHtml(decode(bytes));
const csv: Reader = async (bytes, decode) =>
  (await import("./readers/csv.js")).readCsv(decode(bytes));

export const READERS: Record<string, Reader> = {
  ".pdf": async (bytes) => (await import("./readers/pdf.js")).readPdf(bytes),
  ".docx": async (bytes) => (await import("./readers/docx.js")).readDocx(bytes),
  ".xlsx": async (bytes) => (await import("./readers/xlsx.js")).readXlsx(bytes),
  ".pptx": async (bytes) => (await import("./readers/pptx.js")).readPptx(bytes),
  ".csv": csv,
  ".tsv": csv,
  ".html": html,
  ".htm": html,
  ".md": markdown,
  ".markdown": markdown,
  ".txt": markdown,
};

export const isText = (path: string): boolean =>
  [markdown, html, csv].includes(READERS[extname(path).toLowerCase()] as Reader);

/** Throws the reason and the remedy for a file that cannot be indexed. */
export async function readDocument(path: string, encoding?: string): Promise<ReadDocument> {
  const reader = READERS[extname(path).toLowerCase()];
  if (!reader)
    throw new Error(`its kind is not read. The kinds are ${Object.keys(READERS).join(", ")}.`);
  const notices: string[] = [];
  const decode = textDecoder("it", encoding, (notice) => notices.push(notice));
  const reading = await reader(await readFile(path), decode);
  const pieces = piecesOf(reading.blocks);
  const { unreadParts = [] } = reading;
  if (pieces.length === 0) {
    const others = `, apart from what is not read: ${unreadParts.join("; ")}`;
    throw new Error(`it holds no text${unreadParts.length > 0 ? others : ""}.`);
  }
  const pages = reading.blocks.at(-1)?.page ?? 1;
  return { pages, metadata: metadataOf(path, reading), pieces, unreadParts, notice: notices[0] };
}
