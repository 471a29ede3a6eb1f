import { createReadStream } from "node:fs";
import { gunzipSync } from "node:zlib";
import { isRecord } from "../core/codec.js";
import { messageOf, usageError } from "../core/errors.js";
import { csvRows, looksLikeCsv } from "./csv.js";
import { decodeText, readBytes } from "./files.js";
import type { Row } from "./row.js";

export type { Row };

const MAX_BYTES = 256 * 1024 * 1024;

/** Gives `Hidden check` or `hidden_check` the name `hiddenCheck`, if that is among `names`. */
export function withNames(fields: Row["fields"], names: readonly string[]): Row["fields"] {
  const bare = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      names.find((name) => bare(name) === bare(key) && !(name in fields)) ?? key,
      value,
    ]),
  );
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

/** The objects in a file of JSON Lines, CSV or a JSON array, gzipped or not. `-` is standard input. */
export async function readRows(path: string): Promise<Row[]> {
  const name = path === "-" ? "Standard input" : path;
  const bytes = await readBytes(
    path === "-" ? process.stdin : createReadStream(path),
    name,
    MAX_BYTES,
  );
  const text = decodeText(gunzipped(bytes, name), name);
  if (looksLikeCsv(path, text)) {
    const rows: Row[] = [];
    for await (const row of csvRows([text], name)) {
      if ("problem" in row) throw usageError(row.problem);
      rows.push(row);
    }
    if (rows.length === 0) throw usageError(`${name} has a heading and no rows.`);
    return rows;
  }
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
      : [isRecord(whole) && Array.isArray(whole.tasks) ? whole.tasks : whole]
          .flat()
          .map((value, index) => [value, `item ${index + 1}`]);
  if (values.length === 0) throw usageError(`${name} is empty.`);
  return values.map(([fields, place]) => {
    const where = `${name}, ${place}`;
    if (isRecord(fields)) return { fields, where };
    throw usageError(`${where} is not a JSON object. Correct or remove it.`);
  });
}
