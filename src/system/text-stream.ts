import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, ReflexionError, usageError } from "../core/errors.js";
import { decodeText, encodingOf, fileProblem, nameOf } from "./files.js";
import { MAX_ROW_CHARS } from "./row.js";

const NEWLINE = 0x0a;
const RETURN = 0x0d;

/** The first chunk, and all of them. */
async function peek(stream: Readable): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const chunks: AsyncIterableIterator<Buffer> = stream[Symbol.asyncIterator]();
  const first: Buffer = (await chunks.next()).value ?? Buffer.alloc(0);
  const all = async function* (): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  };
  return [first, all()];
}

/** The content as UTF-8 or Windows-1252, which can be cut at any line's end. */
async function* bytesOf(source: Readable): AsyncGenerator<Buffer> {
  let [first, chunks] = await peek(source);
  if (first[0] === 0x1f && first[1] === 0x8b) {
    const unpacked = createGunzip();
    Readable.from(chunks)
      .on("error", (error) => unpacked.destroy(error))
      .pipe(unpacked);
    [first, chunks] = await peek(unpacked);
  }
  const encoding = encodingOf(first);
  if (encoding === "utf-8") return yield* chunks;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** As `readText`, gzipped or not, in pieces of whole lines: so a file of any size takes little memory. */
export async function* textPieces(
  path: string,
  maxBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<string> {
  const name = nameOf(path);
  const source = path === "-" ? process.stdin : createReadStream(path);
  let held: Buffer[] = [];
  let [heldSize, size] = [0, 0];
  try {
    for await (const chunk of bytesOf(source)) {
      size += chunk.length;
      if (size > maxBytes)
        throw usageError(`${name} is larger than the limit of ${maxBytes / 2 ** 20} MB. Split it.`);
      // A return at the very end may be half of a CRLF.
      const end =
        Math.max(chunk.lastIndexOf(NEWLINE), chunk.subarray(0, -1).lastIndexOf(RETURN)) + 1;
      if (end > 0) {
        yield decodeText(Buffer.concat([...held, chunk.subarray(0, end)]), name);
        [held, heldSize] = [[], 0];
      }
      held.push(chunk.subarray(end));
      heldSize += chunk.length - end;
      if (heldSize > (Number.isFinite(maxBytes) ? maxBytes : MAX_ROW_CHARS)) {
        throw usageError(
          `${name} has a line of more than 16 MB. Give one row a line, and shorter ones.`,
        );
      }
    }
    if (heldSize > 0) yield decodeText(Buffer.concat(held), name);
  } catch (error) {
    if (error instanceof ReflexionError) throw error;
    if ((error as NodeJS.ErrnoException).code?.startsWith("Z_"))
      throw usageError(`${name} is a damaged gzip file (${messageOf(error)}). Get it again.`);
    throw usageError(`${name} cannot be read: ${fileProblem(error)}.`, error);
  } finally {
    source.destroy();
  }
}
