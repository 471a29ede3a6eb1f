import { createReadStream } from "node:fs";
import { gunzipSync } from "node:zlib";
import { isRecord } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import { decodeText, readBytes } from "../system/files.js";

const MAX_BYTES = 256 * 1024 * 1024;

export interface Row {
  fields: Record<string, unknown>;
  /** For messages: `samples.jsonl, line 3`. */
  where: string;
}

function gunzipped(bytes: Buffer, name: string): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    if (error instanceof RangeError)
      throw usageError(`${name} unpacks to more than the limit of 256 MB. Split it.`);
    throw usageError(`${name} is a damaged gzip file (${messageOf(error)}). Get it again.`);
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The objects in a file of JSON Lines or a JSON array, gzipped or not. `-` is standard input. */
export async function readRows(path: string): Promise<Row[]> {
  const name = path === "-" ? "Standard input" : path;
  const bytes = await readBytes(
    path === "-" ? process.stdin : createReadStream(path),
    name,
    MAX_BYTES,
  );
  const text = decodeText(gunzipped(bytes, name), name);
  const whole = /^\s*(\[|\{\s*\n)/.test(text) ? parsed(text) : undefined;
  if (whole === undefined && /^\s*\[/.test(text))
    throw usageError(
      `${name} starts as a JSON array, but is not JSON. Check its commas and its end.`,
    );
  const values: [unknown, string][] =
    whole === undefined
      ? text
          .split("\n")
          .flatMap((line, index) =>
            line.trim() && !/^\s*(#|\/\/)/.test(line)
              ? [[parsed(line), `line ${index + 1}`] as [unknown, string]]
              : [],
          )
      : [whole].flat().map((value, index) => [value, `item ${index + 1}`]);
  if (values.length === 0) throw usageError(`${name} is empty.`);
  return values.map(([fields, place]) => {
    const where = `${name}, ${place}`;
    if (isRecord(fields)) return { fields, where };
    throw usageError(`${where} is not a JSON object. Correct or remove it.`);
  });
}
