import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { messageOf, usageError } from "../core/errors.js";

/** For a task, rubric, schema, draft or context file: more than any model's window. */
const MAX_TEXT_BYTES = 16 * 1024 * 1024;

const WHY: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "permission is denied. Check its mode and owner",
};

export const nameOf = (path: string): string => (path === "-" ? "Standard input" : path);

export function fileProblem(error: unknown): string {
  return WHY[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}

export function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // Without a mark, UTF-16 shows by the zero half of each Latin letter.
  const start = bytes.subarray(0, 2000);
  const zeros = (side: number): number => start.filter((b, i) => b === 0 && i % 2 === side).length;
  if (zeros(1) > start.length / 4 && zeros(0) === 0) return "utf-16le";
  return zeros(0) > start.length / 4 && zeros(1) === 0 ? "utf-16be" : "utf-8";
}

/** Bytes 0x80 to 0x9f of Windows-1252, which Node 20's decoder reads as control characters. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** Text as editors save it (UTF-8, UTF-16 or Windows-1252; any line ending) as plain `\n` text. */
export function decodeText(bytes: Buffer, name: string): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    text = bytes
      .toString("latin1")
      .replace(/[\x80-\x9f]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
  }
  if (text.includes("\0") || text.startsWith("%PDF-")) {
    throw usageError(`${name} is not a text file. Save it as plain text.`);
  }
  return text.replace(/\r\n?/g, "\n");
}

/** Reads a stream to its end, and refuses it as soon as it passes `maxBytes`. */
export async function readBytes(stream: Readable, name: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw usageError(`${name} cannot be read: ${fileProblem(error)}.`, error);
  }
  if (size <= maxBytes) return Buffer.concat(chunks);
  throw usageError(
    `${name} is larger than the limit of ${maxBytes / 2 ** 20} MB. Give a part of it.`,
  );
}

/** Reads a user's text file; `-` is standard input. */
export async function readText(path: string, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  const name = nameOf(path);
  const stream = path === "-" ? process.stdin : createReadStream(path);
  return decodeText(await readBytes(stream, name, maxBytes), name);
}

/** Reads a user's JSON file, which may have comments and trailing commas. */
export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch {
    const { parse, printParseErrorCode } = await import("jsonc-parser");
    const errors: { error: number; offset: number; length: number }[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) return value;
    const lines = text.slice(0, first.offset).split("\n");
    const what = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    const where = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw usageError(`${path} is not JSON: ${what} at ${where}. Correct it there.`);
  }
}
