import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { decodeText } from "../system/files.js";
import type { Metadata, Reading } from "./blocks.js";
import { metadataOf } from "./metadata.js";
import { type Piece, piecesOf } from "./pieces.js";
import { readMarkdown } from "./readers/markdown.js";

export interface ReadDocument {
  pages: number;
  metadata: Metadata;
  pieces: Piece[];
}

const fromHtml = async (html: string): Promise<Reading> =>
  (await import("./readers/html.js")).readHtml(html);
const markdown = async (bytes: Buffer): Promise<Reading> => readMarkdown(decodeText(bytes, "it"));
const html = (bytes: Buffer): Promise<Reading> => fromHtml(decodeText(bytes, "it"));

async function docx(buffer: Buffer): Promise<Reading> {
  const { default: mammoth } = await import("mammoth");
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value } = await mammoth.convertToHtml({ buffer }, { convertImage }).catch(() => {
    // A locked DOCX is not a zip file, but a compound file around one.
    throw new Error(
      buffer[0] === 0xd0
        ? "it is locked with a password, or is an old .doc. Save it as a plain DOCX."
        : "it is not a sound DOCX. Save it again.",
    );
  });
  return fromHtml(value);
}

export const READERS: Record<string, (bytes: Buffer) => Promise<Reading>> = {
  ".pdf": async (bytes) => (await import("./readers/pdf.js")).readPdf(bytes),
  ".docx": docx,
  ".html": html,
  ".htm": html,
  ".md": markdown,
  ".markdown": markdown,
  ".txt": markdown,
};

/** Throws the reason, with the mend, for a file that cannot be indexed. */
export async function readDocument(path: string): Promise<ReadDocument> {
  const reader = READERS[extname(path).toLowerCase()];
  if (!reader)
    throw new Error(`its kind is not read. The kinds are ${Object.keys(READERS).join(", ")}.`);
  const reading = await reader(await readFile(path));
  const pieces = piecesOf(reading.blocks);
  if (pieces.length === 0) throw new Error("it holds no text.");
  return { pages: reading.blocks.at(-1)?.page ?? 1, metadata: metadataOf(path, reading), pieces };
}
