import { createReadStream, ReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { parseJson, refuseDeep, TOO_DEEP } from "../core/codec.js";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { encodingOf, iconv, textDecoder } from "./encoding.js";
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

/** The first chunk, and all of them. */
async function peek(stream: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const first: Buffer = (await chunks.next()).value ?? Buffer.alloc(0);
  const all = async function* (): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  };
  return [first, all()];
}

/** The unzipped content, with UTF-16 converted to UTF-8 so that it can be cut at a newline byte. */
async function bytesOf(source: Readable): Promise<AsyncIterable<string | Buffer>> {
  let [first, chunks] = await peek(source);
  if (first[0] === 0x1f && first[1] === 0x8b)
    [first, chunks] = await peek(pipeline(chunks, createGunzip(), () => {}));
  if (encodingOf(first) !== "UTF-16") return chunks;
  return pipeline(chunks, iconv().decodeStream("UTF-16"), iconv().encodeStream("UTF-8"), () => {});
}

/** A text file, gzipped or not, in pieces of whole lines. `-` is standard input. */
export async function* textPieces(path: string, maxBytes?: number): AsyncGenerator<string> {
  const name = nameOf(path);
  const source = path === "-" ? process.stdin : createReadStream(path);
  const decode = textDecoder(name);
  let held: Buffer[] = [];
  let [heldSize, size] = [0, 0];
  try {
    for await (const chunk of (await bytesOf(source)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (maxBytes && size > maxBytes)
        throw usageError(`${name} is larger than the limit of ${maxBytes / 2 ** 20} MB. Split it.`);
      if (
        source instanceof ReadStream &&
        size > Math.max(2 * MAX_TEXT_BYTES, MAX_EXPANSION * source.bytesRead)
      )
        throw usageError(
          `${name} expands to more than ${MAX_EXPANSION} times its size. Unpack it first.`,
        );
      // A return at the very end may be half of a CRLF.
      const end = Math.max(chunk.lastIndexOf("\n"), chunk.subarray(0, -1).lastIndexOf("\r")) + 1;
      if (end > 0) {
        yield decode(Buffer.concat([...held, chunk.subarray(0, end)]));
        [held, heldSize] = [[], 0];
      }
      held.push(chunk.subarray(end));
      heldSize += chunk.length - end;
      if (!maxBytes && heldSize > MAX_ROW_CHARS) {
        throw usageError(
          `${name} has a line of more than 16 MB. Give one row a line, and shorter ones.`,
        );
      }
    }
    if (heldSize > 0) yield decode(Buffer.concat(held));
  } catch (error) {
    if (error instanceof ReflexionError) throw error;
    if ((error as NodeJS.ErrnoException).code?.startsWith("Z_"))
      throw usageError(`${name} is a damaged gzip file (${messageOf(error)}). Get it again.`);
    throw usageError(`${name} cannot be read: ${fileProblem(error)}.`, error);
  } finally {
    source.destroy();
  }
}

/** Reads a user's text file; `-` is standard input. */
export async function readText(path: string, maxBytes: number = MAX_TEXT_BYTES): Promise<string> {
  let text = "";
  for await (const piece of textPieces(path, maxBytes)) text += piece;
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
