import { createReadStream, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Document, FileDocument } from "../core/brief.js";
import { checkSize, mediaTypeOf } from "../prompts/attachments.js";
import { readText } from "../system/files.js";

/** A text, a picture or a PDF. */
export async function readDocument(path: string): Promise<Document | FileDocument> {
  const name = basename(path);
  // A pipe can be read only once, so only a plain file is looked into first.
  const size = statSync(path, { throwIfNoEntry: false })?.isFile() ? statSync(path).size : 0;
  const start =
    size > 0 ? await buffer(createReadStream(path, { end: 31 })).catch(() => undefined) : undefined;
  const mediaType = start && mediaTypeOf(start);
  if (!mediaType) return { name, text: (await readText(path)).trimEnd() };
  checkSize(path, size);
  return { name, mediaType, data: new Uint8Array(await readFile(path)) };
}
