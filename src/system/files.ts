import { createReadStream, ReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { parseJson, refuseDeep, TOO_DEEP } from "../core/codec.js";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { chosenEncoding, encodingOf, iconv, textDecoder } from "./encoding.js";
import { MAX_ROW_CHARS } from "./row.js";

/** The limit for a task, rubric, schema, draft or context file. It exceeds any model's window. */
const MAX_TEXT_BYTES = 16 * 1024 * 1024;
/** Rows that are much alike pack to about a hundredth. */
const MAX_EXPANSION = 300;

export interface ReadOptions {
  /** Of a text file that is not Unicode. By default it is guessed. */
  encoding?: string;
  maxBytes?: number;
}

const WHY: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "permission is denied. Check its mode and owner",
};

export const nameOf = (path: string): string => (path === "-" ? "Standard input" : path);

export function fileProblem(error: unknown): string {
  return WHY[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}

/** The first items, up to the one with which there `isEnough`, and then all of them. */
export async function peek<T>(
  source: AsyncIterable<T>,
  isEnough: (first: T[]) => boolean = () => true,
): Promise<[first: T[], all: AsyncIterable<T>]> {
  const rest = source[Symbol.asyncIterator]() as AsyncIterableIterator<T>;
  const first: T[] = [];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    first.push(next.value);
    if (isEnough(first)) break;
  }
  const all = async function* (): AsyncGenerator<T> {
    try {
      yield* first;
      yield* rest;
    } finally {
      await rest.return?.();
    }
  };
  return [first, all()];
}

/** The content of a file, gzipped or not. `-` is standard input. */
export async function* bytesOf(path: string, maxBytes = Infinity): AsyncGenerator<Buffer> {
  const name = nameOf(path);
  const source = path === "-" ? process.stdin : createReadStream(path);
  let size = 0;
  try {
    const [[first], chunks] = await peek<Buffer>(source);
    const isZipped = first?.toString("hex", 0, 2) === "1f8b";
    for await (const chunk of isZipped ? pipeline(chunks, createGunzip(), () => {}) : chunks) {
      size += chunk.length;
      if (size > maxBytes)
        throw usageError(`${name} is larger than the limit of ${maxBytes / 2 ** 20} MB. Split it.`);
      if (
        source instanceof ReadStream &&
        size > Math.max(2 * MAX_TEXT_BYTES, MAX_EXPANSION * source.bytesRead)
      )
        throw usageError(
          `${name} expands to more than ${MAX_EXPANSION} times its size. Unpack it first.`,
        );
      yield chunk;
    }
  } catch (error) {
    if (error instanceof ReflexionError) throw error;
    if ((error as NodeJS.ErrnoException).code?.startsWith("Z_"))
      throw usageError(`${name} is a damaged gzip file (${messageOf(error)}). Get it again.`);
    throw usageError(`${name} cannot be read: ${fileProblem(error)}.`, error);
  } finally {
    source.destroy();
  }
}

/** The text of a file, in pieces of whole lines. */
export async function* textPieces(
  bytes: AsyncIterable<Buffer>,
  name: string,
  { encoding, maxBytes }: ReadOptions,
): AsyncGenerator<string> {
  const chosen = chosenEncoding(encoding);
  const decode = textDecoder(name, chosen);
  let [[first], chunks] = await peek(bytes);
  // UTF-16 is converted first, as it cannot be cut at a newline byte.
  if (first?.includes(0) || first?.toString("hex", 0, 2).match(/fffe|feff/)) {
    const decoder = iconv().decodeStream(encodingOf(first, name, chosen));
    chunks = pipeline(chunks, decoder, iconv().encodeStream("UTF-8"), () => {}) as typeof chunks;
  }
  let held: Buffer[] = [];
  let heldSize = 0;
  for await (const chunk of chunks) {
    // A return at the very end may be half of a CRLF.
    const end = Math.max(chunk.lastIndexOf("\n"), chunk.subarray(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) {
      yield decode(Buffer.concat([...held, chunk.subarray(0, end)]));
      [held, heldSize] = [[], 0];
    }
    held.push(chunk.subarray(end));
    heldSize += chunk.length - end;
    if (!maxBytes && heldSize > MAX_ROW_CHARS)
      throw usageError(
        `${name} has a line of more than 16 MB. Give one row a line, and shorter ones.`,
      );
  }
  if (heldSize > 0) yield decode(Buffer.concat(held));
}

/** Reads a user's text file; `-` is standard input. */
export async function readText(
  path: string,
  maxBytes: number = MAX_TEXT_BYTES,
  encoding?: string,
): Promise<string> {
  const pieces = textPieces(bytesOf(path, maxBytes), nameOf(path), { encoding, maxBytes });
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

/** Reads a user's JSON file, which may have comments and trailing commas. */
export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  const exact = parseJson(text);
  refuseDeep(exact, path);
  if (exact !== undefined) return exact;
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: { error: number; offset: number; length: number }[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw usageError(`${path} ${TOO_DEEP}. Flatten it.`);
  }
  refuseDeep(value, path);
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split("\n");
  const what = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const where = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw usageError(`${path} is not JSON: ${what} at ${where}. Correct it there.`);
}
